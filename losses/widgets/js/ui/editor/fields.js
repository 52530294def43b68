// The editor's text boxes: one for each cell, and one for each name.

import { html, setAttributes } from "../dom.js";
import { python } from "../format.js";
import { Refusal, readCell } from "./entries.js";
import { readBlock, splitCells } from "./spreadsheet.js";

/** @import { Editor } from "./editor.js" */
/** @typedef {{ input: HTMLInputElement, draw: () => void }} Field */

/**
 * A text box whose value is used as it is typed. While the text cannot be used, the value from
 * before the edit is, so that no half-typed number stays in the picture.
 * @template S, V
 * @param {Editor<S>} editor
 * @param {HTMLInputElement} input
 * @param {object} binding
 * @param {() => V} binding.get
 * @param {(value: V) => Partial<S>} binding.patch
 * @param {(text: string) => V} binding.parse
 * @param {(value: V) => string} binding.format
 * @param {(text: string, decimal?: string) => void} binding.paste Takes several cells' text.
 * @returns {Field}
 */
function field(editor, input, { get, patch, parse, format, paste }) {
  const { view, message } = editor;
  /** The edit under way. @type {{ before: V, restore: Partial<S>, latest: V } | undefined} */
  let edit;
  const mark = (/** @type {boolean} */ bad) =>
    setAttributes(input, { "aria-invalid": bad, "aria-describedby": bad && message.id });
  function finish() {
    edit = undefined;
    mark(false);
    if (input.value !== format(get())) input.value = format(get());
  }

  input.addEventListener("input", () => {
    if (!edit) {
      view.remember(view.state);
      edit = { before: get(), restore: editor.snapshot(), latest: get() };
    }
    const { before, restore } = edit;
    view.cause = "edit";
    const old = typeof before === "number" ? python(before) : `“${before}”`;
    const used = editor.attempt(
      () => view.set(patch(parse(input.value))),
      (reason) => `${reason} It is back at ${old}.`,
    );
    if (!used) view.set(restore);
    mark(!used);
    edit.latest = get();
  });
  input.addEventListener("focus", () => input.select());
  input.addEventListener("blur", finish);
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    if (key === "Escape") {
      if (edit) {
        view.cause = "edit";
        view.set(edit.restore);
      }
      editor.tell("");
    }
    finish();
    input.select();
  });
  input.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    // Even one number is read as a table is, if it has a currency sign or a thousands mark.
    const table = input.inputMode ? /[\s;[{&|$£€]|[.,]\d{3}$/ : /[\t\n\r]/;
    if (!table.test(text.trim())) return;
    event.preventDefault();
    if (edit) view.set(edit.restore);
    finish();
    view.cause = "edit";
    editor.attempt((decimal) => paste(text, decimal), (reason) => `Nothing was pasted. ${reason}`);
    view.redraw();
  });
  return {
    input,
    draw() {
      // A preset, an undo or Python ends an edit, and clears its message.
      const cleared = input.ariaInvalid && !message.textContent;
      if (edit?.latest !== get() || cleared) finish();
    },
  };
}

/**
 * A value rounded to fit its cell. The setting keeps every digit.
 * @param {number} value
 * @param {number} size The number of classes.
 */
function brief(value, size) {
  if (value >= 100) return value.toFixed(0);
  const short = size > 5 && value >= 0.01;
  return String(Number(short ? value.toFixed(value < 10 ? 2 : 1) : value.toPrecision(3)));
}

/**
 * @template S
 * @param {Editor<S>} editor
 * @param {number} i
 * @param {number} j
 */
export function cellField(editor, i, j) {
  const input = html("input", {
    type: "text",
    class: "lw-cell",
    inputmode: "decimal",
    autocomplete: "off",
  });
  return field(editor, input, {
    get: () => editor.values()[i]?.[j] ?? 0,
    patch: (value) => editor.patch(editor.values().with(i, editor.values()[i].with(j, value))),
    parse: (text) => readCell(text, editor.names()[i], editor.names()[j]),
    format: (value) => brief(value, editor.values().length),
    paste: (text, decimal) => editor.place(readBlock(splitCells(text), decimal), i, j),
  });
}

/**
 * @template S
 * @param {Editor<S>} editor
 * @param {number} i
 */
export function nameField(editor, i) {
  const label = `Name of grade ${i}`;
  const input = html("input", { type: "text", autocomplete: "off", "aria-label": label });
  return field(editor, input, {
    get: () => editor.names()[i] ?? "",
    patch: (name) => editor.patch(editor.values(), editor.names().with(i, name)),
    parse: (text) => text.trim(),
    format: String,
    paste(text, decimal) {
      // A column of names has no tabs, and a name may hold any other mark.
      const cells = splitCells(text.includes("\t") ? text : text.replace(/\r?\n|\r|$/g, "\t\n"));
      if (cells.length > 1 && cells[0].length > 1) return editor.place(readBlock(cells, decimal));
      const [pasted, old] = [cells.flat(), editor.names()];
      const first = pasted.length === old.length ? 0 : i;
      if (first + pasted.length > old.length) {
        throw new Refusal(`Its ${pasted.length} names do not fit ${old.length} grades from here.`);
      }
      const names = old.map((name, k) => pasted[k - first] ?? name);
      editor.view.replace(editor.patch(editor.values(), names));
    },
  });
}
