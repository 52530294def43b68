// A plain table with a header: UTF-8, with commas, semicolons or tabs. Anything else is refused
// with its row, since `lab.read_predictions` is the reader for odd files.

import { number, shorten } from "../ui/format.js";

/**
 * @typedef {object} Table
 * @property {string[]} header
 * @property {string[][]} rows
 * @property {number[]} lines Where each row is in a spreadsheet, counted from 1.
 */

export const MOST_ROWS = 500_000;
export const MOST_BYTES = 50e6;
const MOST_COLUMNS = 200;

/** A fault of the reader's file. Its message is shown on the page. */
export class FileError extends Error {}

/** @param {string} text */
export const quote = (text) => `“${shorten(text.slice(0, 200), 40)}”`;

/**
 * The number in a cell, which may have a decimal comma, or NaN. Most cells have none, so it is
 * quicker to try them as they are first.
 * @param {string} cell
 */
export const toNumber = (cell) => (cell ? Number(cell) || Number(cell.replace(",", ".")) : NaN);

/**
 * @param {string} text
 * @returns {Table}
 */
export function parseTable(text) {
  const unreadable = [text.indexOf("\0"), text.indexOf("\ufffd")].filter((at) => at >= 0);
  if (unreadable.length) {
    const line = text.slice(0, Math.min(...unreadable)).split(/\r\n?|\n/).length;
    throw new FileError(`Row ${line} is not UTF-8 text. In a spreadsheet, save as “CSV UTF-8”.`);
  }
  const firstLine = text.match(/[^\r\n]+/)?.[0].replace(/"[^"]*"/g, "") ?? "";
  const delimiter = ["\t", ";"].find((mark) => firstLine.includes(mark)) ?? ",";
  const reader = records(text, delimiter);
  const { cells: names, line: top } = reader.next().value ?? { cells: [], line: 0 };
  /** @type {Table} */
  const table = { header: checkHeader(names, top), rows: [], lines: [] };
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
 * @param {string} delimiter
 */
function* records(text, delimiter) {
  const plainLine = /([^"\r\n]*)(?:\r\n?|\n|$)/y;
  const cell = new RegExp(
    `(?: *"([^"]*(?:""[^"]*)*)" *|(?! *")([^${delimiter}\\r\\n]*))(${delimiter}|\\r\\n?|\\n|$)`,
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
  }
}
