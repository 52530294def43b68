// A square table of costs or counts, shaded by size: one to edit and one to read.

import { range } from "../maths/vectors.js";
import { note } from "./chart.js";
import { button, copyButton, select } from "./controls.js";
import { color, html, setAttributes, tint } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { MAX_CLASSES } from "./editor/entries.js";
import { cellField, nameField } from "./editor/fields.js";
import { linkEditor } from "./editor/link.js";
import { writeBlock } from "./editor/spreadsheet.js";
import { yoursLine } from "./editor/yours.js";
import { number, numbered } from "./format.js";
import { same } from "./view.js";

/** @import { EditorOptions } from "./editor/editor.js" */
/** @import { Field } from "./editor/fields.js" */
/** @import { View } from "./view.js" */

const HOW_TO_KEEP =
  "Running the cell again starts from its code. To put your edits there, press “Copy arguments” " +
  "and paste them into the call that makes this widget.";

/**
 * @typedef {object} Headings
 * @property {string} rows What a row stands for, such as "true".
 * @property {string} columns What a column stands for, such as "predicted".
 */

/**
 * @param {string[]} names
 * @param {Headings} headings
 * @param {HTMLElement[][]} cells
 */
function table(names, { rows, columns }, cells) {
  const letters = Math.max(...names.map((name) => name.length));
  // Where columns are too narrow for the names, they repeat the rows' numbers.
  const narrow = names.length > 4 || letters * names.length > 28;
  /** @type {(i: number, scope: string) => HTMLElement} */
  const heading = (i, scope) => {
    const short = scope === "col" ? String(i) : numbered(names[i], i);
    const text = narrow ? short : names[i];
    return html("th", { scope, title: names[i], style: `--lw-paint: ${color(i)}` }, text);
  };
  const longest = Math.max(...names.map((_, i) => heading(i, "row").textContent?.length ?? 0));
  const span = html("th", { scope: "colgroup", colspan: names.length, class: "lw-axis" }, columns);
  const corner = html("td", { class: "lw-axis" }, rows);
  return html(
    "table",
    { class: "lw-matrix", style: `--lw-size: ${names.length}; --lw-letters: ${longest + 1}` },
    html("colgroup", {}, html("col", { class: "lw-names" })),
    html("tr", {}, html("td"), span),
    html("tr", {}, corner, ...names.map((_, j) => heading(j, "col"))),
    ...cells.map((row, i) =>
      html("tr", {}, heading(i, "row"), ...row.map((cell) => html("td", {}, cell))),
    ),
  );
}

/**
 * @param {HTMLElement[][]} cells
 * @param {number[][]} strengths
 * @param {string} paint
 */
function shade(cells, strengths, paint) {
  const largest = Math.max(...strengths.flat()) || 1;
  cells.forEach((row, i) =>
    row.forEach((cell, j) => {
      const fill = tint(paint, (0.5 * strengths[i][j]) / largest);
      setAttributes(cell, { style: `background-color: ${fill}` });
    }),
  );
}

/**
 * A table to read.
 * @param {number[][]} values
 * @param {string[]} names
 * @param {Headings & { paint: string, format?: (value: number) => string,
 *   strengths?: number[][] }} options `strengths` shades by something other than the values.
 */
export function matrixTable(values, names, options) {
  const { format = number, strengths = values, paint } = options;
  const cells = values.map((row) => row.map((v) => html("span", { class: "lw-cell" }, format(v))));
  shade(cells, strengths, paint);
  return table(names, options, cells);
}

/**
 * A list that fills `M`, and shows "Another" when that holds anything else.
 * @template {{ M: number[][] }} S
 * @param {View<S>} view
 * @param {[string, (size: number) => number[][]][]} matrices Each one's name, and how to make it.
 * @param {(state: S) => number[][]} [values] Stands in for an `M` that may not fit.
 */
export function matrixChoice(view, matrices, values = (state) => state.M) {
  const find = (/** @type {S} */ state) => {
    const M = values(state);
    return matrices.findIndex(([, make]) => same(make(M.length), M));
  };
  const binding = {
    get: (/** @type {S} */ state) => String(find(state) < 0 ? matrices.length : find(state)),
    set(/** @type {string} */ option, /** @type {S} */ state) {
      const M = matrices[Number(option)]?.[1](values(state).length) ?? state.M;
      return /** @type {Partial<S>} */ ({ M });
    },
  };
  const names = matrices.map(([name]) => name);
  return select(view, binding, {
    label: "Cost matrix",
    options: (state) => (find(state) < 0 ? [...names, "Another"] : names),
    undoable: true,
  });
}

/**
 * @template S
 * @param {Editor<S>} editor
 */
function sizeChoice(editor) {
  const { view, key, options } = editor;
  const binding = {
    get: (/** @type {S} */ state) => String(editor.values(state).length),
    set(/** @type {string} */ size, /** @type {S} */ state) {
      const values = /** @type {number[][]} */ (options.resize?.(Number(size), state)[key]);
      view.cause = "edit";
      return editor.patch(values);
    },
  };
  const sizes = Object.fromEntries(range(MAX_CLASSES - 1).map((i) => [i + 2, String(i + 2)]));
  return select(view, binding, { label: "Classes", options: sizes, undoable: true });
}

/**
 * @param {View<any>} view
 * @param {"undo" | "redo"} direction
 * @param {string} label
 */
function historyButton(view, direction, label) {
  const element = button(label, () => view.step(direction));
  // Unlike `disabled`, this lets the button keep the focus after the last step.
  view.on("draw", () => setAttributes(element, { "aria-disabled": !view.canStep(direction) }));
  return element;
}

/**
 * The matrix and its names, as keyword arguments for the widget's Python class.
 * @template S
 * @param {Editor<S>} editor
 */
function pythonArguments(editor) {
  const rows = editor.values().map((row) => `[${row.join(", ")}]`);
  const names = editor.snapshot().class_names?.map((name) => JSON.stringify(name));
  return `${editor.key}=[${rows.join(", ")}]${names ? `, class_names=[${names.join(", ")}]` : ""}`;
}

/**
 * A table to edit, with its names, clipboard, history and link. The widget needs `class_names`.
 * @template S
 * @param {View<S>} view
 * @param {keyof S & string} key
 * @param {EditorOptions<S>} options
 */
export function matrixInput(view, key, options) {
  const { rows, columns, paint = color("cost"), strengths } = options;
  const editor = new Editor(view, key, options);
  const yours = yoursLine(editor);
  const link = view.standalone && options.link ? linkEditor(editor, options.link) : undefined;
  const holder = html("div", { class: "lw-editable" });
  const renaming = html("div", { class: "lw-renaming", hidden: true });
  const rename = button("Rename grades", () => {
    renaming.hidden = !renaming.hidden;
    rename.ariaExpanded = String(!renaming.hidden);
    if (!renaming.hidden) renaming.querySelector("input")?.focus();
  });
  rename.ariaExpanded = "false";
  const asText = () => writeBlock(editor.values(), editor.names(), `${rows} \\ ${columns}`);

  /** @type {Field[][]} */
  let cells = [];
  /** @type {Field[]} */
  let nameFields = [];
  /** @type {string[]} */
  let names = [];
  view.on("draw", (state) => {
    const matrix = editor.values(state);
    const focus = /** @type {HTMLElement} */ (document.activeElement);
    const hadFocus = holder.contains(focus) || renaming.contains(focus);
    if (matrix.length !== cells.length) {
      cells = matrix.map((row, i) => row.map((_, j) => cellField(editor, i, j)));
      nameFields = matrix.map((_, i) => nameField(editor, i));
      const lines = nameFields.flatMap(({ input }, i) => [html("span", {}, String(i)), input]);
      renaming.replaceChildren(...lines);
    }
    const inputs = cells.map((row) => row.map(({ input }) => input));
    if (!same(editor.names(state), names)) {
      names = editor.names(state);
      for (const [i, row] of inputs.entries()) {
        row.forEach((cell, j) => (cell.ariaLabel = `${rows} ${names[i]}, ${columns} ${names[j]}`));
      }
      holder.replaceChildren(table(names, options, inputs));
    }
    for (const field of [...cells.flat(), ...nameFields]) field.draw();
    if (hadFocus) (focus.isConnected ? focus : inputs[0][0]).focus({ preventScroll: true });
    const digits = Math.max(...inputs.flat().map((input) => input.value.length));
    holder.style.setProperty("--lw-digits", String(digits));
    shade(inputs, strengths?.(matrix) ?? matrix, paint);
  });

  const tools = [
    options.resize && sizeChoice(editor),
    rename,
    html(
      "span",
      { class: "lw-history" },
      historyButton(view, "undo", "Undo"),
      historyButton(view, "redo", "Redo"),
    ),
    copyButton("Copy table", asText),
    view.standalone ? link?.copy : copyButton("Copy arguments", () => pythonArguments(editor)),
  ];
  return html(
    "div",
    { class: "lw-editor" },
    link?.notice ?? "",
    holder,
    html("div", { class: "lw-tools" }, ...tools.map((tool) => tool ?? "")),
    renaming,
    editor.message,
    yours,
    view.standalone ? "" : note(HOW_TO_KEEP),
  );
}
