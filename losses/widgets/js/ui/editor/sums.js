// What a spreadsheet adds to a matrix: marks between thousands, and a row and column of totals.

import { sum, transpose } from "../../maths/vectors.js";
import { Refusal } from "./entries.js";

/** The marks leave two readings open. Each answer is the decimal mark that gives one. */
class TwoReadings extends Refusal {
  /** @param {string} text A number such as 15.000. */
  constructor(text) {
    const [large, small] = [text.replace(/\D/g, ""), Number(text.replace(",", "."))];
    super(`“${text}” is ambiguous: it may be ${large} or ${small}.`);
    const [mark, other] = text.includes(",") ? ",." : ".,";
    this.answers = { [`It is ${large}`]: other, [`It is ${small}`]: mark };
  }
}

const EITHER = /^[1-9]\d{0,2}[.,]\d{3}$/;
/** A number as it is written with each decimal mark. @type {Record<string, RegExp>} */
const STYLES = {
  ".": /^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?(e[+-]?\d+)?$/i,
};

/**
 * The same cells with no currency sign or thousands mark. One table has one decimal mark, so a
 * cell such as 0.5 or 1,200,000 settles what 1,500 means.
 * @param {string[][]} cells
 * @param {string} [decimal] The decimal mark, if the reader has said which it is.
 */
export function plainNumbers(cells, decimal) {
  const bare = cells.map((row) =>
    row.map((text) => {
      const digits = text.replace(/^[$£€¥₹]\s*|\s*[$£€¥₹]$/, "");
      const grouped = /^[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?$/.test(digits);
      return grouped ? digits.replace(/[\s'’]/g, "") : digits;
    }),
  );
  const numbers = bare.flat().filter((it) => Object.values(STYLES).some((style) => style.test(it)));
  const marks = Object.keys(STYLES).filter((mark) => numbers.every((it) => STYLES[mark].test(it)));
  if (!marks.length) throw new Refusal("It mixes commas and points as decimal marks. Use one.");
  const open = numbers.find((text) => EITHER.test(text));
  if (open && marks.length > 1 && !decimal) throw new TwoReadings(open);
  const thousands = (decimal ?? marks[0]) === "." ? "," : ".";
  const plain = (/** @type {string} */ text) => text.replaceAll(thousands, "").replace(",", ".");
  return bare.map((row) => row.map((text) => (numbers.includes(text) ? plain(text) : text)));
}

const TOTAL = /^((grand |row |column )?(totals?|sums?)|Σ|mean|average)$/i;

/**
 * Whether one row is the sum of the others, to within a display's rounding.
 * @param {number[][]} rows
 * @param {number} k
 */
function isSum(rows, k) {
  if (rows.length < 3) return false;
  const totals = transpose(rows.toSpliced(k, 1)).map(sum);
  return sum(totals) > 0 && totals.every((it, j) => Math.abs(it - rows[k][j]) <= 0.02 * it);
}

/**
 * The places of the row and the column of totals, each -1 if there is none. They are known by their
 * sums, so that they may have any name or none.
 * @param {number[][]} values
 * @param {string[]} [rows]
 * @param {string[]} [columns]
 */
export function findTotals(values, rows, columns) {
  const [row, column] = [values, transpose(values)].map(
    (lines) => [lines.length - 1, 0].find((k) => isSum(lines, k)) ?? -1,
  );
  const [height, width] = [values.length, values[0].length];
  // In a linear matrix too, one row can be the sum of two others. Totals leave a square.
  if (height === width && row >= 0 && row === column) return [row, column];
  const lone = (height === width + 1 && row >= 0) || (width === height + 1 && column >= 0);
  if (lone && (height > width ? rows : columns)) return height > width ? [row, -1] : [-1, column];
  if (lone) throw new Refusal("It seems to end with totals. Copy the table without them.");
  if ([...(rows ?? []), ...(columns ?? [])].some((name) => TOTAL.test(name))) {
    throw new Refusal("It has totals that are not the sums of its cells. Copy it without them.");
  }
  return [-1, -1];
}
