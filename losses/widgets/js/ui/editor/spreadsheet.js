// A matrix as the text that a spreadsheet puts on the clipboard, and back.

import { range, transpose } from "../../maths/vectors.js";
import { GROUPED, Refusal, checkNames, parseCell, readCell } from "./entries.js";
import { aligned, printedCells, unmistakable } from "./printed.js";
import { findTotals, plainNumbers } from "./sums.js";

/**
 * @typedef {object} Block
 * @property {number[][]} values
 * @property {string[]} [names]
 * @property {string} [remark] What the reader should know of how the block was read.
 */

// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
const FORMULA = /^'*\s*[=+\-@]/;
const TRUTH = /^(y_)?(true|truth|actual|reference)(?![a-z])/i;
const JOINT = /^[\s_:.=-]+/;
const ANSWER = /^(y_)?(pred(icted|ictions?)?|answers?)(?![a-z])/i;

/**
 * @param {number[][]} values
 * @param {string[]} names
 * @param {string} corner
 */
export function writeBlock(values, names, corner) {
  const texts = names.map((name) => {
    const text = FORMULA.test(name) ? `'${name}` : name;
    return /["\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  });
  const numbers = values.map((row) => row.map(String).map(unmistakable));
  const rows = [[corner, ...texts], ...numbers.map((row, i) => [texts[i], ...row])];
  return rows.map((row) => row.join("\t")).join("\n");
}

/**
 * The cells of pasted text. A spreadsheet parts them with tabs; a table typed by hand may use
 * semicolons, commas or spaces, or be as a program prints it.
 * @param {string} pasted
 * @returns {string[][]}
 */
export function splitCells(pasted) {
  const text = pasted.replace(/\r\n?/g, "\n").replace(/^\n+|\n+$/g, "");
  // A spreadsheet's names may hold any mark. Tabs in code or LaTeX only indent it.
  const tabbed = /\S\t+[^\s&|]/.test(text) && !/^\s*\[|\\\\/.test(text);
  const printed = tabbed ? undefined : printedCells(text);
  if (printed) return printed;
  const lines = text.split("\n");
  const column = lines.every((line) => typeof parseCell(line) === "number" || GROUPED.test(line));
  if (column && lines.length === 2 && lines.every((line) => line.includes(","))) {
    throw new Refusal("Its commas may part columns or be decimal marks. Put a space after each.");
  }
  // Where spaces part the numbers, or there is only one, a comma belongs to a number.
  const spaced = /\d +[$£€]?\d/.test(lines[lines.length - 1]) && !/, |,$/m.test(text);
  const amount = /^[$£€][\d,.]+$|^[\d,.]+\s?[$£€]$/.test(text.trim());
  const marks = spaced || amount ? ["\t", ";"] : ["\t", ";", ","];
  const mark = column ? "\t" : marks.find((it) => text.includes(it));
  if (!mark) return amount ? [[text.trim()]] : aligned(lines);
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${mark}\n]*))(${mark}|\n)`, "gy");
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, bare, end] of `${text}\n`.matchAll(cell)) {
    const value = (quoted?.replaceAll('""', '"') ?? bare).trim().replace(/\s+/g, " ");
    rows[rows.length - 1].push(FORMULA.test(value) ? value.replace(/^'/, "") : value);
    if (end === "\n") rows.push([]);
  }
  // A selection may run past the table.
  const filled = rows.slice(0, rows.findLastIndex((row) => row.some(Boolean)) + 1);
  const width = filled.reduce((most, row) => Math.max(most, row.findLastIndex(Boolean) + 1), 0);
  return filled.map((row) => row.slice(0, width));
}

/**
 * Numbers, with names above them, to their left, both or neither.
 * @param {string[][]} cells From `splitCells`.
 * @param {string} [decimal] The decimal mark, if the reader has said which it is.
 * @returns {Block}
 */
export function readBlock(cells, decimal) {
  if (!cells[0]?.length) throw new Refusal("It holds no numbers.");
  const isWord = (/** @type {string} */ text) => /\p{L}/u.test(text) && Number.isNaN(+text);
  const [first, ...rest] = cells;
  // R writes no cell above the names of the rows.
  if (rest.length && rest.every((row) => row.length === first.length + 1)) first.unshift("");
  if (rest.some((row) => row.length !== first.length)) {
    throw new Refusal("Its rows differ in length. Copy a rectangle of cells.");
  }
  // Grades may be named 0, 1, 2. Then the corner, which is not a number, shows that they are names.
  const repeated = rest.length > 1 && rest.slice(0, 2).every(([name], i) => name === first[i + 1]);
  const cornered = (cells.length === first.length || repeated) && (!first[0] || isWord(first[0]));
  const above = cornered || (rest.length > 0 && first.slice(1).some(isWord));
  const body = above ? rest : cells;
  const beside = cornered || body.every(([text]) => isWord(text));
  const rows = beside ? body.map(([name]) => name) : undefined;
  const columns = above ? first.slice(Number(beside)) : undefined;
  const texts = body.map((row) => row.slice(Number(beside)));

  if (!texts[0]?.length) throw new Refusal("It holds no numbers.");
  if (texts.flat().some((text) => /^0\d\d$/.test(text))) {
    throw new Refusal("A thousands mark has split one of its numbers. Write 1,000 as 1000.");
  }
  const all = plainNumbers(texts, decimal).map((row, i) =>
    row.map((text, j) =>
      readCell(unmistakable(text), rows?.[i] ?? `${i + 1}`, columns?.[j] ?? `${j + 1}`),
    ),
  );
  const [totalRow, totalColumn] = findTotals(all, rows, columns);
  /** @type {<T>(items: T[], place: number) => T[]} */
  const without = (items, place) => items.filter((_, k) => k !== place);
  const values = without(all, totalRow).map((row) => without(row, totalColumn));
  const remark = Math.max(totalRow, totalColumn) < 0 ? "" : "Its totals were left out.";
  if (!rows && !columns) {
    if (startsWithNumbering(values) || startsWithNumbering(transpose(values))) {
      throw new Refusal("It seems to start with the grades’ numbers. Copy it without them.");
    }
    return { values, remark };
  }
  const sides = [rows && without(rows, totalRow), columns && without(columns, totalColumn)];
  const block = named(values, sides[0], sides[1], cornered ? first[0] : "");
  return { ...block, remark: `${remark} ${block.remark ?? ""}` };
}

/**
 * Whether the first row counts up, and the others are a cost matrix with its diagonal of zeros.
 * @param {number[][]} values
 */
function startsWithNumbering([first, ...rest]) {
  const counts = first[0] <= 1 && first.every((value, j) => value === first[0] + j);
  const square = rest.length > 1 && rest.length === first.length;
  return counts && square && rest.every((row, i) => row[i] === 0);
}

/**
 * @param {number[][]} values
 * @param {string[] | undefined} rows
 * @param {string[] | undefined} columns
 * @param {string} corner
 * @returns {Block}
 */
function named(values, rows, columns, corner) {
  if (values.length !== values[0].length) {
    const shape = `${values.length} by ${values[0].length}`;
    throw new Refusal(`Its numbers are ${shape}. A table with names must be square.`);
  }
  const all = (/** @type {string[] | undefined} */ names, /** @type {RegExp} */ pattern) =>
    names?.every((name) => pattern.test(name));
  const across = corner.split("\\")[1]?.trim() ?? "";
  if (ANSWER.test(corner) || TRUTH.test(across) || all(rows, ANSWER) || all(columns, TRUTH)) {
    throw new Refusal("Its rows seem to be the answers. Transpose it, so that rows are the truth.");
  }
  const bare = (/** @type {string[] | undefined} */ names, /** @type {RegExp} */ pattern) =>
    all(names, pattern) ? names?.map((it) => it.replace(pattern, "").replace(JOINT, "")) : names;
  const [truths, answers] = [bare(rows, TRUTH), bare(columns, ANSWER)];
  const names = /** @type {string[]} */ (truths ?? answers);
  checkNames(names);
  const order = orderOf(answers ?? names, names);
  if (order) return { values: values.map((row) => order.map((j) => row[j])), names };
  return { values, names, remark: "Its columns have other names, and were taken in order." };
}

/**
 * Where each wanted name stands among the given ones, whatever their letter case. If they are not
 * the same names there is no such order, and those that they share must stand in the same places.
 * @param {string[]} given
 * @param {string[]} wanted
 */
export function orderOf(given, wanted) {
  if (given.every((name, i) => name === wanted[i])) return range(given.length);
  const keys = given.map((name) => name.toLowerCase());
  const order = wanted.map((name) => keys.indexOf(name.toLowerCase()));
  if (!order.includes(-1) && new Set(order).size === order.length) return order;
  if (order.every((place, i) => place < 0 || place === i)) return undefined;
  const [found, expected] = [given, wanted].map((names) => `“${names.join("”, “")}”`);
  throw new Refusal(`The names ${found} only partly match ${expected}. Spell them alike.`);
}
