// The cells of a table as programs print it: code, a console, Markdown or LaTeX.

import { Refusal } from "./entries.js";

// An assignment or a call, then numbers in brackets, then the rest.
const BRACKETS = /^((?:[\w\s.]+[=(])*)\s*([[{](?:[\s\d.,;e+\-[\](){}…]|nan|inf)*[\]}])(.*)$/is;
const NUMBER = /^[+\-−]?[$£€]?[\d.,'’]*\d[\d.,'’]*(e[+-]?\d+)?[$£€]?$/i;

/**
 * A number from a program has a decimal point and no thousands mark. This writes it so that it
 * cannot be taken for one that has.
 * @param {string} text
 */
export const unmistakable = (text) => (/^[1-9]\d{0,2}\.\d{3}$/.test(text) ? `${text}00` : text);

/**
 * A matrix in brackets: from Python, NumPy, torch, JSON, MATLAB or Julia.
 * @param {string} text
 * @returns {string[][] | undefined}
 */
function bracketed(text) {
  if (/\bmatrix\(\s*(data\s*=\s*)?c\(/.test(text)) {
    throw new Refusal("It is R code. Print the matrix, and paste what R prints.");
  }
  const plain = text.replace(/#.*/g, "").replace(/(?:np\.\w+|tensor)\(([\d.e+-]+)\)/g, "$1");
  const [, before, body, after] = plain.match(BRACKETS) ?? [];
  if (!body || /^\s*[\d[]/.test(after)) return undefined;
  if (/\.\.\.|…/.test(body)) throw new Refusal("It leaves numbers out, as “…”. Print them all.");
  // Other code may transpose or scale the numbers. Keyword arguments, such as dtype, do not.
  const called = /\w\(/.test(before.replace(/(array|tensor|matrix)\(/gi, ""));
  if (called || !/^[\s);]*$|^\s*,\s*\w+\s*=/.test(after) || /\)\s*[.*/]/.test(after)) {
    throw new Refusal("It is code that may change the numbers. Print it, and paste that.");
  }
  const nested = /^[[({\s]{2,}/.test(body.replace(/\s/g, ""));
  const lines = body.split(nested ? /[\])}]/ : /[;\n]/);
  const rows = lines.map((line) => line.match(/[^\s,[\](){}]+/g)?.map(unmistakable) ?? []);
  const filled = rows.filter((row) => row.length);
  const named = after.match(/class_names\s*=\s*\[(.*)\]/s)?.[1].match(/"(\\.|[^"])*"|'[^']*'/g);
  if (!named) return filled;
  const names = named.map((name) => name.slice(1, -1).replace(/\\(["\\])/g, "$1"));
  return [["", ...names], ...filled.map((row, i) => [names[i] ?? "", ...row])];
}

/** @param {string} text */
function latex(text) {
  if (!text.includes("&") || !/\\\\|\\begin/.test(text)) return undefined;
  const inner = text.match(/\\begin\{(tabular|array|\w*matrix)\}([^]*?)\\end\{\1\}/);
  const columns = /tabular|array/.test(inner?.[1] ?? "") ? /^(\[\w\])?\{.*?\}(?=\s|\\)/ : /^/;
  return (inner?.[2] ?? text)
    .replace(columns, "")
    .replace(/(?<!\\)%.*|\\(hline|\w+rule|cline\{.*?\})/g, "")
    .split(/\\\\(?:\[.*?\])?/)
    .filter((line) => line.trim())
    .map((line) =>
      line.split(/(?<!\\)&/).map((cell) =>
        cell
          .replace(/\\,|~/g, " ")
          .replace(/\\(text|math)\w*|\\(num|emph|bf)\b|(?<!\\)[${}]/g, "")
          .replace(/\\([&_%$#])/g, "$1")
          .trim(),
      ),
    );
}

/**
 * Markdown, or a table drawn with lines.
 * @param {string[]} lines
 */
function ruled(lines) {
  const rows = lines.filter((line) => !/^[\s|:+=\-─-╿]*$/.test(line));
  if (!rows.length || !rows.every((line) => /[|│┃]/.test(line))) return undefined;
  const framed = rows.every((line) => /^\s*[|│┃]/.test(line));
  return rows.map((line) => {
    const cells = line.trim().replace(/[|│┃]$/, "").split(/[|│┃]/).slice(Number(framed));
    return cells.map((cell) => cell.trim().replace(/^([*_`$]+)(.*)\1$/, "$2"));
  });
}

/**
 * Columns that spaces line up: from pandas, R or MATLAB. A name may hold a space too.
 * @param {string[]} given
 */
export function aligned(given) {
  const tokens = (/** @type {string} */ line) => line.trim().split(/[ \t]+/);
  const isWord = (/** @type {string} */ line) => /^\s*\p{L}[\p{L}_. ]*(_\d)?\s*$/u.test(line);
  const noise = /^\s*(\w+ =|\[\d+ rows x \d+ columns\]|\d+×\d+ .*:)?\s*$/;
  let lines = given.map((line) => line.replace(/^#[#>] ?/, "")).filter((it) => !noise.test(it));

  // MATLAB takes a common factor out of large numbers.
  const factor = lines[0]?.match(/^\s*(1\.0e[+-]\d+) \*\s*$/)?.[1];
  if (factor) {
    const scaled = (/** @type {string} */ it) => String(+(+it * +factor).toPrecision(12));
    return lines.slice(1).map((line) => tokens(line).map(scaled).map(unmistakable));
  }
  // R numbers the rows and columns that have no names.
  const [r, rowNumber] = [lines.some((line) => /\[,1\]|\[1,\]/.test(line)), /^\s*\[\d+,\]/];
  lines = lines.filter((line) => !/^(\s*\[,\d+\])+\s*$/.test(line));
  if (r) return lines.map((line) => tokens(line.replace(rowNumber, "")).map(unmistakable));

  // The name of an axis has a line of its own: above the header in R, and below it in pandas.
  const hasNumbers = (/** @type {string} */ line) => NUMBER.test(tokens(line).at(-1) ?? "");
  let axes;
  if (lines.length > 3 && isWord(lines[1]) && tokens(lines[1]).length < tokens(lines[0]).length) {
    const [top, ...header] = lines[0].trim().split(/ {2,}/);
    if (/^\S/.test(lines[0]) && header.length) lines[0] = `  ${header.join("  ")}`;
    axes = `${lines.splice(1, 1)[0].trim()} \\ ${top}`;
  } else if (lines.length > 3 && isWord(lines[0]) && tokens(lines[0]).length === 1) {
    const [side] = tokens(lines[1]);
    axes = `${side} \\ ${lines[0].trim()}`;
    lines = [lines[1].replace(side, ""), ...lines.slice(2)];
  }

  const [header, ...body] = lines;
  const parts = body.map(tokens);
  const names = parts.map((row) => row.slice(0, -body.length).join(" "));
  const repeated = body.length > 1 && tokens(header).join(" ") === names.join(" ");
  if (repeated && names.every(Boolean) && body.every(hasNumbers)) {
    const rows = parts.map((row, i) => [names[i], ...row.slice(-body.length)]);
    return [[axes ?? "", ...names], ...rows];
  }
  const wide = lines.map((line) => line.trim().split(/ {2,}/));
  const width = wide.at(-1)?.length ?? 0;
  // The header may have no cell above the names of the rows.
  const even = width > 1 && wide.every(({ length }, i) => length + Number(!i) >= width) &&
    wide.every(({ length }) => length <= width) &&
    wide.slice(1).flat().every((it) => !/\d \d{1,2}(\D|$)|\d [\d.]{4}/.test(it));
  const rows = even ? wide : lines.map(tokens);
  const square = rows.slice(1).every((row) => row.length === rows.length) && rows.length > 1;
  if (!even && !square && lines.some((line) => /(^|\s)[1-9]\d{0,2} \d{3}\b/.test(line))) {
    throw new Refusal("Its spaces may part columns or thousands. Write 1 500 as 1500.");
  }
  if (axes) rows[0].unshift(axes);
  return rows;
}

/**
 * The cells, if the text is code or a table with rules.
 * @param {string} text
 */
export function printedCells(text) {
  if (/\[,1\]|\[1,\]/.test(text)) return aligned(text.split("\n"));
  return latex(text) ?? bracketed(text.trim()) ?? ruled(text.split("\n"));
}
