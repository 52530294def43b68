// The rows of a table under one choice of columns, or the reason why they cannot be used yet.

import { sum } from "../maths/vectors.js";
import { list, number } from "../ui/format.js";
import { HAIR, NONE, REST, UNPICKED, patientIn, proposeLayout } from "./columns.js";
import { FileError, MISSING, isNumber, keyOf, quote, toNumber } from "./csv.js";
import { describeInversion, findInversion } from "./inversion.js";
import { analyse } from "./outcomes.js";

/** @import { Layout } from "./columns.js" */
/** @import { Table } from "./csv.js" */
/** @import { Analysis } from "./outcomes.js" */

/**
 * It has an analysis, or else a problem.
 * @typedef {object} Reading
 * @property {string} name
 * @property {Table} table
 * @property {Layout} layout
 * @property {Analysis} [analysis]
 * @property {Spelling} [spelling]
 * @property {string} [problem]
 * @property {"doubt" | "suspicion"} [asks] The kind of a problem that the reader may overrule.
 */

/**
 * How the probabilities are written: from 0 to 100, with % signs, with decimal commas, a hair
 * beyond 0 or 1, or with every digit of a float.
 * @typedef {Record<"percentages" | "signs" | "commas" | "clipped" | "long", boolean>} Spelling
 */

export const TO_THE_LAB = "In Python, lab.read_predictions reads more kinds of file.";
const UNLIKELY = 1e-3;
const MANY_ROWS = 20;
const BLANK = {
  grades: [], columns: [], tied: false, patient: NONE, repeating: [], confirmed: false,
};

/**
 * @param {string} name
 * @param {Table} table
 * @param {Layout | number} choice A whole layout, or only the column of labels.
 * @param {(string[] | null)[]} orders As for `proposeLayout`.
 * @returns {Reading}
 */
export function read(name, table, choice, orders) {
  /** @type {Layout} */
  let layout = typeof choice === "number" ? { ...BLANK, label: choice } : choice;
  /** @type {(problem: string, asks?: Reading["asks"]) => Reading} */
  const stop = (problem, asks) => ({ name, table, layout, problem: problem.trim(), asks });
  if (layout.label === UNPICKED) return stop("Pick the column that holds the true labels.");
  try {
    if (typeof choice === "number") layout = proposeLayout(table, choice, orders);
    if (layout.columns.includes(UNPICKED)) {
      const ask = "Pick the column of each grade’s probability.";
      return stop(`${layout.cause ?? ""} ${ask} ${TO_THE_LAB}`);
    }
    const labels = readLabels(table, layout);
    const { probs, spelling } = readProbabilities(table, layout);
    const groups = layout.patient < 0 ? null : readPatients(table, layout.patient);
    if (!layout.confirmed) return stop(question(table, layout, spelling), "doubt");
    for (const suspicion of suspicions(table, layout, labels, probs)) {
      if (!layout.overruled?.includes(suspicion)) return stop(suspicion, "suspicion");
    }
    const analysis = analyse({ labels, models: [probs], groups }, null);
    return { name, table, layout, spelling, analysis };
  } catch (fault) {
    if (!(fault instanceof FileError)) throw fault;
    return stop(`${fault.message} ${TO_THE_LAB}`);
  }
}

/**
 * Each row's grade, counted from 0.
 * @param {Table} table
 * @param {Layout} layout
 */
function readLabels({ rows }, { label, grades }) {
  const places = new Map(grades.map((grade, g) => [keyOf(grade), g]));
  return Uint8Array.from(
    rows,
    (row) => places.get(row[label]) ?? /** @type {number} */ (places.get(keyOf(row[label]))),
  );
}

/**
 * A number for each row, equal for the rows of a patient. A row that names none stands alone.
 * @param {Table} table
 * @param {number} column
 */
function readPatients({ rows }, column) {
  /** @type {Map<string | number, number>} */
  const seen = new Map();
  return rows.map((row, n) => {
    const patient = MISSING.test(row[column]) ? n : patientIn(row[column]);
    if (!seen.has(patient)) seen.set(patient, seen.size);
    return /** @type {number} */ (seen.get(patient));
  });
}

/**
 * The probabilities, row after row, by the arithmetic that `python.js` prints.
 * @param {Table} table
 * @param {Layout} layout With every column picked.
 */
function readProbabilities({ header, rows, lines }, { columns }) {
  const size = columns.length;
  const picked = columns.filter((k) => k !== REST);
  const any = (/** @type {(cell: string) => boolean} */ test) =>
    rows.some((row) => picked.some((k) => test(row[k])));
  const signs = any((cell) => cell.endsWith("%"));
  /** @type {Spelling} */
  const spelling = {
    percentages: !signs && arePercentages(rows, picked),
    signs,
    commas: any((cell) => cell.includes(",")),
    clipped: false,
    long: any((cell) => cell.length > 16),
  };
  const whole = spelling.percentages ? 100 : 1;
  const probs = new Float64Array(rows.length * size);
  rows.forEach((row, n) => {
    let total = 0;
    for (let g = 0; g < size; g++) {
      if (columns[g] === REST) continue;
      const cell = row[columns[g]];
      const p = toNumber(cell) / whole;
      if (!(p >= -HAIR && p <= 1 + HAIR)) {
        throw new FileError(
          `Row ${lines[n]} has ${cell ? quote(cell) : "nothing"} in ` +
            `${quote(header[columns[g]])}, where a probability from 0 to ${whole} belongs.` +
            (isNumber(cell) ? " If these are logits, save their softmax or sigmoid." : ""),
        );
      }
      spelling.clipped ||= p < 0 || p > 1;
      total += probs[n * size + g] = Math.min(1, Math.max(0, p));
    }
    if (picked.length < size) {
      const higher = columns[1] === REST ? 1 - total : total;
      probs.set([1 - higher, higher], 2 * n);
    } else if (Math.abs(total - 1) > 0.01 && !isRounded(probs.subarray(n * size, (n + 1) * size))) {
      const names = list(columns.map((k) => quote(header[k])));
      throw new FileError(
        `In row ${lines[n]}, ${names} sum to ${number(whole * total)}, not to ${whole}.`,
      );
    }
  });
  return { probs, spelling };
}

/**
 * Whether several columns mostly sum to 100, or a single one exceeds 1 too often for a slip.
 * @param {string[][]} rows
 * @param {number[]} columns
 */
function arePercentages(rows, columns) {
  const every = Math.ceil(rows.length / 1000);
  const sample = rows.filter((_, n) => n % every === 0);
  const totals = sample.map((row) => sum(columns.map((k) => toNumber(row[k]))));
  if (columns.length > 1) {
    return 2 * totals.filter((total) => Math.abs(total - 100) < 5).length > totals.length;
  }
  return totals.filter((total) => total > 1 + HAIR).length > Math.max(1, totals.length / 20);
}

/**
 * Whether a row could be probabilities that were rounded to two decimals, as `_checks.py` allows.
 * @param {Float64Array} row
 */
function isRounded(row) {
  const least = row.reduce((total, p) => total + Math.max(0, p - 0.005), 0);
  const most = row.reduce((total, p) => total + p + 0.005, 0);
  return row.every((p) => p === Number(p.toFixed(2))) && least < 1 + 1e-6 && most > 1 - 1e-6;
}

/**
 * What the reader is asked to confirm.
 * @param {Table} table
 * @param {Layout} layout
 * @param {Spelling} spelling
 */
function question({ header }, { grades, columns }, { percentages }) {
  const kind = percentages ? "probability, in percent," : "probability";
  const pairs = columns
    .flatMap((k, g) => (k === REST ? [] : [[quote(header[k]), grades[g]]]))
    .map(([name, grade], g) => `${name} ${g ? "that" : `the ${kind}`} of ${grade}`);
  return (
    `From lowest to highest, are the grades ${list(grades)}? The higher ones are referred. ` +
    `Is ${list(pairs)}? Check the lists below, then confirm them.`
  );
}

/**
 * The reasons why the columns seem not to be what they are taken for.
 * @param {Table} table
 * @param {Layout} layout
 * @param {Uint8Array} labels
 * @param {Float64Array} probs
 */
function* suspicions({ header }, { label, grades, columns }, labels, probs) {
  const size = grades.length;
  const owner = columns.includes(REST) ? 1 - columns.indexOf(REST) : null;
  const score = owner === null ? "" : quote(header[columns[owner]]);
  if (owner !== null && labels.length >= MANY_ROWS) {
    if (labels.every((_, n) => probs[2 * n + owner] >= 0.5)) {
      yield (
        `${score} never falls below a half, so it seems to be the model’s confidence in its own ` +
        `answer. Save the probability of ${quote(grades[1])}: the confidence where that is the ` +
        "answer, and 1 minus it elsewhere."
      );
    }
  }
  const isTop = (/** @type {number} */ grade, /** @type {number} */ n) =>
    probs.subarray(n * size, (n + 1) * size).every((p) => p <= probs[n * size + grade]);
  // By the model's own probabilities, this is the chance that it is right every time.
  const chance = labels.reduce((product, grade, n) => product * probs[n * size + grade], 1);
  if (chance < UNLIKELY && labels.every(isTop)) {
    yield (
      `${quote(header[label])} is the most probable grade in every row, so it seems to be the ` +
      "model’s answer. Pick the column that holds the true labels."
    );
  }
  const inversion = findInversion(labels, probs);
  if (!inversion) return;
  const other = owner === null ? "" : grades[1 - owner];
  const mend = other
    ? `If ${score} is the probability of ${quote(other)}, pick it under “Probability of ${other}”.`
    : "Pick the right column for each grade below.";
  yield `${describeInversion(inversion, grades)} ${mend}`;
}
