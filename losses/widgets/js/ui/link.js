// All of a widget's settings as a link. They go in the query, so the fragment stays free for
// headings.

import { claimName, followAddress } from "./address.js";
import { copyButton } from "./controls.js";
import { html } from "./dom.js";
import { readMatrix, writeMatrix } from "./editor/link.js";

/** @import { View } from "./view.js" */

/**
 * @template S
 * @typedef {object} Layout
 * @property {string} name The key that holds the version.
 * @property {string} prefix What comes before a setting's name in its key.
 * @property {string} version The one that is written.
 * @property {Record<string, Partial<S>>} implied For each version that is read, the settings that
 *   it leaves out, with the values that it meant.
 * @property {Record<string, [number, number]>} ranges The limits of each number.
 * @property {Record<string, Record<string, string>>} choices The values of each word.
 * @property {(settings: S) => number} countClasses The size that `M` and `class_names` must have.
 * @property {string[]} [whole] The numbers that must be whole.
 */

/**
 * The settings, in the order of a link. Words come last, as a number that is cut short is still a
 * number.
 * @param {Pick<Layout<any>, "ranges" | "choices">} layout
 */
export function fieldsOf({ ranges, choices }) {
  return [...Object.keys(ranges), "M", "class_names", ...Object.keys(choices)];
}

/**
 * Why settings that came from outside cannot be used, if they cannot.
 * @param {Layout<any>} layout
 * @param {Record<string, any>} settings
 */
function findFault({ ranges, choices, countClasses, whole = [] }, settings) {
  for (const [name, options] of Object.entries(choices)) {
    if (!Object.hasOwn(options, settings[name])) return `${name} has an unknown value`;
  }
  for (const [name, [low, high]] of Object.entries(ranges)) {
    const value = settings[name];
    if (!(value >= low && value <= high)) return `${name} is not a number from ${low} to ${high}`;
  }
  const broken = whole.find((name) => !Number.isInteger(settings[name]));
  if (broken) return `${broken} is not a whole number`;
  const size = countClasses(settings);
  if (settings.M?.length !== size) return `M is not a ${size} by ${size} table of costs`;
  const names = settings.class_names;
  if (names && names.length !== size) return `class_names does not have ${size} names`;
  return undefined;
}

/**
 * How to write and read the links of a layout.
 * @template {{ M: number[][] }} S
 * @param {Layout<S>} layout
 */
export function linkFormat(layout) {
  const { name, prefix, implied, ranges } = layout;
  const fields = fieldsOf(layout);
  const owns = (/** @type {string} */ key) =>
    key === name || fields.some((field) => prefix + field === key);

  /**
   * The address with every setting in it, so that a link outlives a change of the defaults.
   * @param {string} address @param {S} settings
   */
  function write(address, settings) {
    const url = new URL(address);
    const query = url.searchParams;
    for (const key of [...query.keys()].filter(owns)) query.delete(key);
    query.append(name, layout.version);
    for (const field of fields) {
      const value = field === "M" ? writeMatrix(settings.M) : Reflect.get(settings, field);
      for (const text of [value ?? []].flat()) query.append(prefix + field, String(text));
    }
    return url.href;
  }

  /**
   * The settings in an address, or why they cannot be used. An address without any gives neither.
   * @param {string} address
   * @returns {{settings?: S, fault?: string}}
   */
  function read(address) {
    const query = new URL(address).searchParams;
    const version = query.get(name);
    if (version === null) return {};
    if (!Object.hasOwn(implied, version)) return { fault: "its version is not known here" };
    const given = fields.filter((field) => !(field in implied[version]));
    const missing = given.find((field) => field !== "class_names" && !query.get(prefix + field));
    if (missing) return { fault: `${missing} is missing` };

    const entries = given.map((field) => {
      const text = query.get(prefix + field);
      if (text === null) return [field, null];
      if (field === "class_names") return [field, query.getAll(prefix + field)];
      if (field === "M") return [field, readMatrix(text)];
      return [field, field in ranges ? Number(text.trim() || NaN) : text];
    });
    const settings = { ...implied[version], ...Object.fromEntries(entries) };
    const fault = findFault(layout, settings);
    return fault ? { fault } : { settings };
  }

  return { name, owns, write, read };
}

/**
 * Ties the settings to the book's address. That holds one set, for a page's first widget of a kind.
 * @template {{ M: number[][] }} S
 * @param {View<S>} view
 * @param {ReturnType<typeof linkFormat<S>>} format
 * @returns {{ warning: HTMLElement, sharing: HTMLElement }} Each is hidden while it has no use.
 */
export function linkSettings(view, format) {
  if (!view.standalone || claimName(format.name) !== format.name) {
    return { warning: html("p", { hidden: true }), sharing: html("p", { hidden: true }) };
  }
  const initial = view.state;
  const { warning, link } = followAddress(view, { ...format, blank: () => initial });
  const anchor = html("a", {}, "Link to these settings");
  view.on("draw", () => (anchor.href = link()));
  const sharing = html("div", { class: "lw-tools" }, anchor, copyButton("Copy link", link));
  return { warning, sharing };
}
