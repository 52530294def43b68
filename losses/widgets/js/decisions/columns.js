// Proposes which columns of a table hold the labels, the probabilities and the patients.

import { range, sum } from "../maths/vectors.js";
import { MAX_CLASSES } from "../ui/editor/entries.js";
import { FileError, MISSING, isNumber, keyOf, quote, toNumber } from "./csv.js";

/** @import { Table } from "./csv.js" */

/**
 * @typedef {object} Layout
 * @property {number} label The column of labels, or UNPICKED.
 * @property {string[]} grades The labels, from the lowest grade to the highest.
 * @property {number[]} columns The column of each grade's probability, UNPICKED or REST.
 * @property {boolean} tied Whether each column belongs to its grade, by its name or by the reader's
 *   choice. If not, it belongs to its place: a lone score is that of whichever grade is higher.
 * @property {number} patient The column of patients, NONE, or UNPICKED while that is in doubt.
 * @property {string[]} repeating While it is in doubt, the columns that could name the patients.
 * @property {boolean} confirmed False while the reader has yet to agree to the grades and columns.
 * @property {string} [cause] Why no columns of probabilities could be proposed.
 * @property {string[]} [overruled] The suspicions of these columns that the reader has dismissed.
 */

export const UNPICKED = -1;
export const REST = -2; // of two grades, one may take 1 minus the other's probability
export const NONE = -3;
export const HAIR = 1e-3; // how far rounding may carry a probability beyond 0 or 1

const LABEL_NAMES =
  /^((y|true|actual|ground)[ _.]?)?(labels?|grade|class|target|truth|true|actual)$|^y$/i;
const ID = "(u{0,2}id|identifier|no|nr|num|number|code|key|name|ref)";
const PATIENT_NAMES = RegExp(
  `^(patient|participant|person|mrn|[a-z]*(patient|participant|person|subject|nhs)s?${ID})$`,
);
const SAMPLE_ROWS = 100;

/**
 * The column that is named as labels usually are, if there is just one.
 * @param {Table} table
 */
export function proposeLabel({ header }) {
  const named = range(header.length).filter((k) => LABEL_NAMES.test(header[k]));
  return named.length === 1 ? named[0] : UNPICKED;
}

/**
 * Pairs the labels of a column with columns of probabilities: by name, as in `p0` or `prob_mild`,
 * or else by position, which the reader must confirm.
 * @param {Table} table
 * @param {number} label
 * @param {(string[] | null)[]} orders Lists of words whose order, lowest first, is already known.
 * @returns {Layout}
 */
export function proposeLayout(table, label, orders) {
  const { header } = table;
  const found = distinctLabels(table, label);
  const others = range(header.length).filter((k) => k !== label);
  const sets = possibleColumns(table, others);
  const named = columnsByName(header, others, sets, found);
  const grades = named ? [...named.keys()] : found;
  const numeric = grades.every(isNumber);
  const yesOrNo = ["false,true", "no,yes"].includes(String(grades.map(keyOf).sort()));
  if (numeric) grades.sort((a, b) => Number(a) - Number(b));
  if (yesOrNo) grades.sort((a, b) => a.localeCompare(b, "en"));
  if (grades.length < 2 || grades.length > MAX_CLASSES) {
    throw new FileError(
      `The labels in ${quote(header[label])} and their columns make ${grades.length} ` +
        `grade${grades.length > 1 ? "s" : ""}. This page takes 2 to ${MAX_CLASSES}.`,
    );
  }
  const known = numeric || orders.some((order) => String(order) === String(grades));
  const { sure, ...paired } = named
    ? { columns: grades.map((it) => named.get(it) ?? UNPICKED), tied: true, sure: true }
    : columnsByPlace(table, label, grades, sets);
  const patients = proposePatient(table, label, paired.columns);
  return { label, grades, ...paired, ...patients, confirmed: known && sure };
}

/**
 * Three sets of columns, the likeliest to be the probabilities first: fractions, percentages, and
 * anything from 0 to 1. A column of only 0 and 1 is more often an answer than a probability.
 * @param {Table} table
 * @param {number[]} columns
 */
function possibleColumns({ rows }, columns) {
  const cells = (/** @type {number} */ k) =>
    rows.slice(0, SAMPLE_ROWS).map((row) => toNumber(row[k]));
  // Most cells are enough, so that a faulty one is reported with its row.
  const upTo = (/** @type {number} */ top) =>
    columns.filter((k) => 2 * cells(k).filter((p) => p >= 0 && p <= top).length > cells(k).length);
  const fractional = (/** @type {number} */ k) => cells(k).some((p) => p % 1 > 0);
  return [upTo(1).filter(fractional), upTo(100).filter(fractional), upTo(1)];
}

/**
 * The column of each label, in the order of the file, if the names leave no choice. A column of
 * probabilities that is named like the others also counts where no row has its label.
 * @param {string[]} header
 * @param {number[]} others Every column but that of the labels.
 * @param {number[][]} sets From `possibleColumns`.
 * @param {string[]} labels
 */
function columnsByName(header, others, sets, labels) {
  const [fractions, percentages] = sets;
  /** @type {(k: number, prefix: string) => string | undefined} */
  const labelOf = (k, prefix) => labels.find((it) => prefixOf(header[k], it) === prefix);
  const prefixes = new Set(others.flatMap((k) => prefixOf(header[k], labels[0]) ?? []));
  const fitting = [...prefixes].filter((prefix) => {
    const family = others.filter((k) => labelOf(k, prefix));
    const oneHot = fractions.length && !family.some((k) => percentages.includes(k));
    return family.length === labels.length && !oneHot;
  });
  if (fitting.length !== 1) {
    // The label may be anywhere in the name, as in "P(2)" and "2 stars".
    const named = new Map(percentages.map((k) => [labelIn(header[k], labels) ?? "", k]));
    const complete = named.size === percentages.length && named.size === labels.length;
    return complete && !named.has("") ? named : null;
  }
  const [prefix] = fitting;
  /** @type {Map<string, number>} */
  const columns = new Map();
  for (const k of others) {
    const rest = header[k].slice(prefix.length);
    const sibling = sets.flat().includes(k) && header[k].toLowerCase().startsWith(prefix);
    const absent = sibling && (labels.every(isNumber) ? isNumber(rest) : prefix && rest);
    const grade = labelOf(k, prefix) ?? (absent ? spelt(rest) : "");
    if (grade && !columns.has(grade)) columns.set(grade, k);
  }
  return columns;
}

/**
 * What comes before a label at the end of a column's name, in lower case; or null.
 * @param {string} name
 * @param {string} label
 */
function prefixOf(name, label) {
  const [whole, end] = [name.toLowerCase(), label.toLowerCase()];
  return whole.endsWith(end) ? whole.slice(0, -end.length) : null;
}

/**
 * The longest label whose words are in a column's name, since "no disease" holds "disease".
 * @param {string} name
 * @param {string[]} labels
 */
function labelIn(name, labels) {
  const words = (/** @type {string} */ text) =>
    ` ${text.toLowerCase().match(/\p{L}+|\d+/gu)?.join(" ")} `;
  const within = labels.filter((label) => words(name).includes(words(label)));
  return within.sort((a, b) => b.length - a.length).at(0);
}

/**
 * @param {Table} table
 * @param {number} label
 * @param {string[]} grades
 * @param {number[][]} sets From `possibleColumns`.
 */
function columnsByPlace(table, label, grades, sets) {
  const { header, rows } = table;
  const addsUp = (/** @type {number[]} */ columns) => {
    const total = sum(columns.map((k) => toNumber(rows[0][k])));
    return [1, 100].some((whole) => !(Math.abs(total / whole - 1) > 0.05));
  };
  const columns = sets.find((set) =>
    set.length === grades.length ? addsUp(set) : set.length === 1 && grades.length === 2,
  );
  if (!columns) {
    const cause = explainColumns(table, label, sets[0]);
    return { columns: grades.map(() => UNPICKED), tied: false, sure: false, cause };
  }
  if (columns.length > 1) return { columns, tied: false, sure: false };
  const owner = labelIn(header[columns[0]], grades);
  const aboveOne = rows.some((row) => toNumber(row[columns[0]]) > 1 + HAIR);
  return {
    columns: owner === grades[0] ? [columns[0], REST] : [REST, columns[0]],
    tied: owner !== undefined,
    sure: String(grades) === "0,1" && owner !== "0" && columns === sets[0] && !aboveOne,
  };
}

/**
 * Why the table has not one column for each label, as far as can be seen.
 * @param {Table} table
 * @param {number} column That of the labels.
 * @param {number[]} fractions The columns of fractions.
 */
function explainColumns({ header, rows, lines }, column, fractions) {
  const listed = rows[0].findIndex((cell) => /^[[({].*\d[,; ]+[\d.].*[\])}]$/.test(cell));
  if (listed >= 0) {
    return `${quote(header[listed])} holds a list in each cell, and each grade needs a column.`;
  }
  const labels = rows.map((row) => keyOf(row[column]));
  const distinct = [...new Set(labels)];
  if (!fractions.length || fractions.length >= distinct.length) return "";
  const falls = (/** @type {string[]} */ row) =>
    fractions.slice(1).every((k, g) => toNumber(row[k]) <= toNumber(row[fractions[g]]));
  if (fractions.length > 1 && fractions.length === distinct.length - 1 && rows.every(falls)) {
    return (
      "The probabilities fall along every row, so they seem to be those of exceeding each grade. " +
      "Save each grade’s own: the difference between neighbours, with 1 before them and 0 after."
    );
  }
  const counts = distinct.map((label) => labels.filter((it) => it === label).length);
  const rarest = labels.indexOf(distinct[counts.lastIndexOf(Math.min(...counts))]);
  return (
    `There are ${distinct.length} labels, and fewer columns of probabilities. ` +
    `Row ${lines[rarest]} has the rarest label, ${quote(rows[rarest][column])}.`
  );
}

/**
 * The labels of a column, the commonest first, as the lowest grade usually is.
 * @param {Table} table
 * @param {number} column
 */
function distinctLabels({ header, rows, lines }, column) {
  /** @type {Map<string, { label: string, count: number }>} */
  const found = new Map();
  rows.forEach((row, n) => {
    const cell = row[column];
    let entry = found.get(cell) ?? found.get(keyOf(cell));
    if (!entry) {
      if (MISSING.test(cell)) {
        throw new FileError(`Row ${lines[n]} has no label in ${quote(header[column])}.`);
      }
      if (found.size === MAX_CLASSES) {
        throw new FileError(
          `Row ${lines[n]} brings a ninth label, ${quote(cell)}, to ` +
            `${quote(header[column])}. This page takes 2 to ${MAX_CLASSES} grades.`,
        );
      }
      found.set(keyOf(cell), (entry = { label: spelt(cell), count: 0 }));
    }
    entry.count++;
  });
  return [...found.values()].sort((a, b) => b.count - a.count).map(({ label }) => label);
}

/** One spelling for 2, 2.0 and 2,0. @param {string} cell */
const spelt = (cell) => (isNumber(cell) ? keyOf(cell) : cell);

/**
 * Who a cell names. The two eyes in 10_left.jpeg and 10_right.jpeg are one patient's. It is not
 * `keyOf`, since a float would round long identifiers together.
 * @param {string} cell
 */
export const patientIn = (cell) =>
  cell
    .toLowerCase()
    .replace(/[ _-](left|right|od|os)(\.\w+)?$/, "")
    .replace(/^0*(\d+)(\.0+)?$/, "$1");

/** @param {string} name */
const isPatientName = (name) => PATIENT_NAMES.test(name.toLowerCase().replace(/[\W_]/g, ""));

/**
 * The column that is named as patients are, unless it may be a flag. Failing that, UNPICKED if
 * another column may name them.
 * @param {Table} table
 * @param {number} label
 * @param {number[]} taken The columns of probabilities.
 */
function proposePatient({ header, rows }, label, taken) {
  const free = range(header.length).filter((k) => k !== label && !taken.includes(k));
  const named = free.find(
    (k) => isPatientName(header[k]) && new Set(rows.map((row) => row[k])).size > 3,
  );
  if (named !== undefined) return { patient: named, repeating: [] };
  // Patients' numbers are no fractions, and are more than a column of categories would have.
  const repeating = header.filter((name, k) => {
    const fractions = rows.slice(0, SAMPLE_ROWS).some((row) => Math.abs(toNumber(row[k]) % 1) > 0);
    if (fractions || !free.includes(k)) return false;
    const cells = rows.map((row) => row[k]).filter((cell) => !MISSING.test(cell));
    const count = new Set(cells.map(patientIn)).size;
    return count < cells.length && (count > MAX_CLASSES || isPatientName(name));
  });
  return { patient: repeating.length ? UNPICKED : NONE, repeating };
}
