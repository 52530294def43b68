// A plain table with a header: UTF-8, with commas, semicolons or tabs. Anything else is refused
// with its row, since `lab.read_predictions` is the reader for odd files.

import { number, shorten } from "../ui/format.js";

/**
 * @typedef {object} Table
 * @property {string[]} header
 * @property {string[][]} rows
 * @property {number[]} lines Where each row is in a spreadsheet, counted from 1.
 * @property {Dialect} dialect
 */

/**
 * What another reader of the file must know.
 * @typedef {object} Dialect
 * @property {string} delimiter
 * @property {number} skipped The rows above the header.
 * @property {boolean} spaced Whether there may be spaces around cells.
 * @property {boolean} blanks Whether there are rows of empty cells.
 * @property {number[]} unnamed The columns whose header is empty.
 */

export const MOST_ROWS = 500_000;
export const MOST_BYTES = 50e6;
export const MISSING = /^(|NA|N\/A|#N\/A|NaN|null)$/i;
const MOST_COLUMNS = 200;

/** A fault of the reader's file. Its message is shown on the page. */
export class FileError extends Error {}

/** @param {string} text */
export const quote = (text) => `“${shorten(text.slice(0, 200), 40)}”`;

/**
 * The number in a cell, which may have a decimal comma or a % sign, or NaN. Most cells have
 * neither, so it is quicker to try them as they are first.
 * @param {string} cell
 */
export const toNumber = (cell) =>
  cell ? Number(cell) || Number(cell.replace(",", ".").replace(/\s*%$/, "e-2")) : NaN;

/** @param {string} cell */
export const isNumber = (cell) => Number.isFinite(toNumber(cell));

/** One form for labels that mean the same: 2 and 2.0, or Mild and mild. @param {string} cell */
export const keyOf = (cell) =>
  isNumber(cell) ? String(toNumber(cell)) : cell.toLowerCase().replace(/\s+/g, " ");

/**
 * @param {string} text
 * @returns {Table}
 */
export function parseTable(text) {
  // These start a zip archive, as .xlsx and .ods are, and the binary format of .xls.
  if (text.startsWith("PK\x03\x04") || text.slice(0, 8).includes("\x11")) {
    throw new FileError("It is a workbook or an archive. In a spreadsheet, save as “CSV UTF-8”.");
  }
  const unreadable = [text.indexOf("\0"), text.indexOf("\ufffd")].filter((at) => at >= 0);
  if (unreadable.length) {
    const line = text.slice(0, Math.min(...unreadable)).split(/\r\n?|\n/).length;
    throw new FileError(`Row ${line} is not UTF-8 text. In a spreadsheet, save as “CSV UTF-8”.`);
  }
  const firstLine = text.match(/[^\r\n]+/)?.[0].replace(/"[^"]*"/g, "") ?? "";
  const declared = text.match(/^"?sep=([,;|\t])"?[\r\n]/i)?.[1]; // a first line meant for Excel
  const delimiter = declared ?? ["\t", ";"].find((mark) => firstLine.includes(mark)) ?? ",";
  const [edge, space] = [`[${delimiter}"\\r\\n]`, "[ \xa0]"];
  const spaced = RegExp(`(^|${edge})${space}|${space}${edge}`).test(text);
  /** @type {Dialect} */
  const dialect = { delimiter, skipped: 0, spaced, blanks: false, unnamed: [] };
  const reader = records(text, dialect);
  if (declared) reader.next();
  const { cells: names, line: top } = reader.next().value ?? { cells: [], line: 0 };
  /** @type {Table} */
  const table = { header: checkHeader(names, top), rows: [], lines: [], dialect };
  dialect.skipped = top - 1;
  dialect.unnamed = names.flatMap((name, k) => (name ? [] : k));
  for (const { cells, line } of reader) {
    if (cells.length !== names.length) {
      throw new FileError(
        `Row ${line} has ${cells.length} cell${cells.length > 1 ? "s" : ""}, ` +
          `but the header has ${names.length}.`,
      );
    }
    if (table.rows.length === MOST_ROWS) {
      throw new FileError(`The file has more than ${number(MOST_ROWS)} rows, the limit here.`);
    }
    table.rows.push(cells);
    table.lines.push(line);
  }
  if (!table.rows.length) throw new FileError("The file has a header and no rows.");
  return table;
}

/**
 * @param {string[]} names
 * @param {number} line
 */
function checkHeader(names, line) {
  if (!names.length) throw new FileError("The file is empty.");
  if (names.length < 2 || names.length > MOST_COLUMNS) {
    throw new FileError(
      `Row ${line} must name 2 to ${MOST_COLUMNS} columns, with commas, semicolons or tabs ` +
        `between them. It has ${number(names.length)}.`,
    );
  }
  const fraction = names.find((name) => toNumber(name) > 0 && toNumber(name) < 1);
  if (fraction) {
    throw new FileError(`Row ${line} holds the number ${quote(fraction)}. It must be a header.`);
  }
  const header = names.map((name, k) => name || `column ${k + 1}`);
  const twice = header.find((name, k) => header.indexOf(name) < k);
  if (twice) throw new FileError(`Row ${line} names two columns ${quote(twice)}.`);
  return header;
}

/**
 * The trimmed cells of each row that is not blank. A cell in quotes may hold any character.
 * @param {string} text
 * @param {Dialect} dialect It learns here whether there are blank rows.
 */
function* records(text, dialect) {
  const { delimiter } = dialect;
  const plainLine = /([^"\r\n]*)(?:\r\n?|\n|$)/y;
  const cell = new RegExp(
    `(?: *"([^"]*(?:""[^"]*)*)" *|(?! *")([^${delimiter}\\r\\n]*))([${delimiter}]|\\r\\n?|\\n|$)`,
    "y",
  );
  for (let at = 0, line = 1; at < text.length; line++) {
    plainLine.lastIndex = cell.lastIndex = at;
    const plain = plainLine.exec(text);
    const cells = plain ? plain[1].split(delimiter) : [];
    for (let more = !plain; more; ) {
      const found = cell.exec(text);
      if (!found) throw new FileError(`Row ${line} has a quotation mark that does not pair up.`);
      cells.push(found[2] ?? found[1].replaceAll('""', '"'));
      more = found[3] === delimiter;
    }
    at = plain ? plainLine.lastIndex : cell.lastIndex;
    for (let k = 0; k < cells.length; k++) cells[k] = cells[k].trim();
    if (cells.some(Boolean)) yield { cells, line };
    else if (cells.length > 1) dialect.blanks = true;
  }
}
