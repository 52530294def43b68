// A matrix and its names in the page's address. The reference page on widgets gives the format.

import { LARGEST } from "../../maths/resize.js";
import { claimName, followAddress } from "../address.js";
import { button, copyButton } from "../controls.js";
import { html } from "../dom.js";
import { MAX_CLASSES, Refusal } from "./entries.js";

/** @import { Editor } from "./editor.js" */
/** @import { Block } from "./spreadsheet.js" */

const VERSION = "1";

/** @param {number[][]} matrix */
export function writeMatrix(matrix) {
  return matrix.map((row) => row.join("_")).join("x");
}

/**
 * The matrix that `writeMatrix` wrote, or undefined if the text is not a square of valid entries.
 * @param {string} text
 */
export function readMatrix(text) {
  const rows = text.split("x").map((row) => row.split("_").map((it) => (it.trim() ? +it : NaN)));
  const good = (/** @type {number[]} */ row) =>
    row.length === rows.length && row.every((value) => value >= 0 && value <= LARGEST);
  return rows.length >= 2 && rows.length <= MAX_CLASSES && rows.every(good) ? rows : undefined;
}

/** @param {string} text */
function readJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {URLSearchParams} query
 * @param {string} prefix
 * @returns {Block}
 */
function readTable(query, prefix) {
  if (!query.get(prefix)) throw new Refusal("It is cut short.");
  if (query.get(prefix) !== VERSION) throw new Refusal("Its version is not known here.");
  const values = readMatrix(query.get(`${prefix}.cells`) ?? "");
  if (!values) throw new Refusal("Its matrix is damaged.");
  const names = query.getAll(`${prefix}.name`);
  if (!names.length) return { values };
  if (names.length !== values.length) throw new Refusal("It has not one name for each grade.");
  return { values, names };
}

/**
 * @template S
 * @param {Editor<S>} editor
 * @param {string} name
 * @returns {{ notice: HTMLElement, copy: HTMLElement }}
 */
export function linkEditor(editor, name) {
  const { view, options } = editor;
  const prefix = claimName(name);
  const others = Object.entries(options.linked ?? {});
  const settingsOf = (/** @type {S} */ state) => /** @type {Record<string, any>} */ (state);
  const initial = view.state;
  const fits = (/** @type {number[][]} */ values) =>
    Boolean(options.resize) || values.length === editor.values().length;
  /** A link's table that waits for data with as many grades. @type {Block | undefined} */
  let held;

  /** @param {URLSearchParams} query */
  function readSettings(query) {
    const table = readTable(query, prefix);
    if (!fits(table.values)) held = table;
    const settings = settingsOf(/** @type {S} */ (editor.patch(table.values, table.names ?? null)));
    for (const [key, good] of others) {
      settings[key] = readJson(query.get(`${prefix}.${key}`) ?? "");
      if (!good(settings[key], table.values.length)) throw new Refusal(`Its ${key} is damaged.`);
    }
    return /** @type {Partial<S>} */ (settings);
  }

  const owns = (/** @type {string} */ key) => key.split(".")[0] === prefix;
  const { warning, link } = followAddress(view, {
    owns,
    lasting: options.lasting,
    write(address, state) {
      const url = new URL(address);
      const query = url.searchParams;
      for (const key of [...query.keys()].filter(owns)) query.delete(key);
      query.append(`${prefix}.cells`, writeMatrix(editor.values(state)));
      for (const text of settingsOf(state).class_names ?? []) query.append(`${prefix}.name`, text);
      for (const [key] of others) {
        query.append(`${prefix}.${key}`, JSON.stringify(settingsOf(state)[key]));
      }
      query.append(prefix, VERSION); // last, so that a link that is cut short lacks it
      return url.href;
    },
    read(address) {
      const query = new URL(address).searchParams;
      if (![...query.keys()].some(owns)) return {};
      try {
        return { settings: readSettings(query) };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const later = held ? `. It is kept until there are ${held.values.length}` : "";
        return { fault: error.message[0].toLowerCase() + error.message.slice(1, -1) + later };
      }
    },
    blank() {
      const values = editor.values(initial);
      if (!fits(values)) return {};
      const rest = Object.fromEntries(others.map(([key]) => [key, settingsOf(initial)[key]]));
      return { ...editor.patch(values), ...editor.snapshot(initial), ...rest };
    },
  });

  const use = button("Use the link’s matrix", () => {
    const table = /** @type {Block} */ (held);
    editor.attempt(() => editor.place(table), (reason) => `The link was not used. ${reason}`);
    view.cause = "link";
  });
  view.on("draw", () => (use.hidden = !held || !fits(held.values)));
  return { notice: html("div", {}, warning, use), copy: copyButton("Copy link", link) };
}
