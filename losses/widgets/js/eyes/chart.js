// The chart in which every score is drawn: a grey mark for cross-entropy, and a dot with its
// interval for the chosen loss.

import { color, html } from "../ui/dom.js";
import { shorten } from "../ui/format.js";
import { judge } from "./compare.js";

/** @import { Drawing, Point } from "../ui/chart.js" */
/** @import { Pair } from "./compare.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {1 | -1} better The direction in which the score improves.
 * @property {Point} domain A value beyond it is drawn at its end.
 * @property {(value: number) => string} format
 * @property {Pair[]} pairs One for each row.
 */

// In pixels.
const [HEADING, ROW, GAP] = [20, 46, 14];
const LETTER = 7;
const WORDS_NEED = 100; // a narrower column has signs in place of words, and no hint in its title

const PAINTS = { worse: "cost", "within noise": "regularized", better: "decision" };
const SIGNS = { worse: "✗", "within noise": "", better: "✓" };

/**
 * @param {Drawing} drawing @param {Column} column @param {Pair} pair
 * @param {Point} span The column's left and right ends.
 * @param {number} y
 */
function drawPair(drawing, column, pair, [left, right], y) {
  const { domain: [low, high], format } = column;
  const { base, yours, margin = 0 } = pair;
  const word = judge(pair, column.better);
  const [paint, clear] = [color(PAINTS[word]), word !== "within noise"];
  /** @type {(value: number, inset?: number) => number} */
  const place = (value, inset = 0) => {
    const x = left + ((value - low) / (high - low)) * (right - left);
    return Math.min(Math.max(x, left + inset), right - inset);
  };
  /** @type {(value: number, level: number, text: string, paint?: string) => void} */
  const label = (value, level, text, paint) =>
    drawing.text([place(value, (LETTER * text.length) / 2), level], text, { paint });

  drawing.stroke([[left, y], [right, y]], color("grid"), { width: 2 });
  drawing.stroke([[place(yours - margin), y], [place(yours + margin), y]], paint, { width: 3 });
  drawing.stroke([[place(base), y - 8], [place(base), y + 7]], color("muted"), { width: 2.5 });
  drawing.disc([place(yours), y], paint, { hollow: !clear, radius: clear ? 5.5 : 4 });
  label(base, y - 15, format(base));
  const outcome = right - left < WORDS_NEED ? SIGNS[word] : `(${word})`;
  label(yours, y + 13, clear ? `${format(yours)} ${outcome}` : format(yours), paint);
}

/** @param {string[]} rows @param {Column[]} columns */
function describe(rows, columns) {
  const sentences = columns.flatMap((column) =>
    column.pairs.map((pair, k) => {
      const [base, yours] = [pair.base, pair.yours].map((value) => column.format(value));
      const outcome = judge(pair, column.better);
      const scores = `cross-entropy ${base}, your loss ${yours}`;
      return `${column.title}, ${rows[k]}: ${scores}, ${outcome}.`;
    }),
  );
  return sentences.join(" ");
}

/**
 * @param {Drawing} drawing
 * @param {string} corner The heading of the rows' names.
 * @param {string[]} rows Their names.
 * @param {Column[]} columns
 */
export function drawPairs(drawing, corner, rows, columns) {
  const wide = drawing.width > 520;
  const cramped = !wide && columns.length > 1; // names then take two lines
  const names = wide ? 116 : cramped ? 58 : 100;
  const share = (drawing.width - names) / columns.length;
  drawing.clear(HEADING + ROW * rows.length, describe(rows, columns));
  drawing.text([0, 8], corner, { anchor: "start" });
  const middle = (/** @type {number} */ k) => HEADING + ROW * (k + 0.5);
  rows.forEach((name, k) => {
    const top = HEADING + ROW * k;
    if (k % 2 === 0) drawing.box([0, top], [drawing.width, top + ROW], color("wash"));
    const lines = cramped ? name.split(/ |(?<=-)/) : [name];
    lines.forEach((line, n) => {
      const y = middle(k) + 14 * (n - (lines.length - 1) / 2);
      const text = shorten(line, Math.floor((names + GAP) / LETTER));
      drawing.text([4, y], text, { anchor: "start", paint: color("ink") });
    });
  });
  columns.forEach((column, c) => {
    /** @type {Point} */
    const span = [names + share * c + GAP, names + share * (c + 1) - 8];
    const [hint, arrow] = column.better > 0 ? ["higher", "better →"] : ["lower", "← better"];
    const hinted = `${column.title} (${cramped ? arrow : `${hint} is better`})`;
    const title = span[1] - span[0] < WORDS_NEED ? column.title : hinted;
    drawing.text([(span[0] + span[1]) / 2, 8], title, { paint: color("ink") });
    column.pairs.forEach((pair, k) => drawPair(drawing, column, pair, span, middle(k)));
  });
}

/** What the marks stand for. */
export function chartKey() {
  /** @type {(mark: string, text: string) => HTMLElement} */
  const entry = (mark, text) => html("span", {}, html("i", { class: mark }), text);
  return html(
    "p",
    { class: "lw-eyes-key" },
    entry("lw-eyes-base", "Cross-entropy"),
    entry("lw-eyes-yours", "Your loss"),
  );
}
