// Every case as a square, in the block of its true grade and the colour of its decision.

import { range, sum } from "../maths/vectors.js";
import { color } from "../ui/dom.js";
import { shortNames } from "../ui/format.js";

/** @import { Drawing } from "../ui/chart.js" */

const MOST_SQUARES = 1500;

/**
 * The cases to draw for each true grade. They keep their places whatever is chosen: in the order
 * of the grade that these probabilities expect. Many cases are thinned to every `every`th.
 * @param {{ labels: Uint8Array, probs: Float64Array }} rows
 */
export function arrangeCases({ labels, probs }) {
  const grades = range(probs.length / labels.length);
  const every = Math.ceil(labels.length / MOST_SQUARES);
  /** @type {number[][]} */
  const members = grades.map(() => []);
  labels.forEach((label, n) => members[label].push(n));
  const expected = (/** @type {number} */ n) =>
    sum(grades.map((grade) => grade * probs[n * grades.length + grade]));
  const blocks = members.map((block) =>
    block.filter((_, k) => k % every === 0).sort((a, b) => expected(a) - expected(b)),
  );
  return { blocks, every };
}

/**
 * @param {Drawing} drawing
 * @param {number[][]} blocks From `arrangeCases`.
 * @param {(row: number) => number} decide
 * @param {{ names: string[], referralGrade: number, description: string }} options
 */
export function drawCases(drawing, blocks, decide, { names, referralGrade, description }) {
  const labels = shortNames(names, 13);
  const left = 16 + 7 * Math.max(...labels.map((label) => label.length));
  const room = drawing.width - left;
  const fitting = Math.floor(Math.sqrt((room * 150) / blocks.flat().length));
  const pitch = Math.max(5, Math.min(14, fitting));
  const columns = Math.max(1, Math.floor(room / pitch));
  const rows = blocks.map((block) => Math.max(1, Math.ceil(block.length / columns)));
  const tops = [2];
  for (const count of rows) tops.push(tops[tops.length - 1] + Math.max(count * pitch, 12) + 8);
  drawing.clear(tops[blocks.length] - 6, description);

  const paths = names.map(() => "");
  let holes = "";
  blocks.forEach((block, grade) => {
    const at = /** @type {[number, number]} */ ([left - 7, tops[grade] + 5]);
    drawing.text(at, labels[grade], { anchor: "end", paint: color(grade) });
    block.forEach((n, k) => {
      const x = left + pitch * Math.floor(k / rows[grade]);
      const y = tops[grade] + pitch * (k % rows[grade]);
      const answer = decide(n);
      paths[answer] += square(x, y, pitch - 1);
      const missed = grade >= referralGrade && answer < referralGrade;
      if (missed) holes += square(x + 1, y + 1, pitch - 3);
    });
  });
  /** @type {(d: string, side: number, paint: string) => void} */
  const draw = (d, side, paint) =>
    drawing.shape("path", { d, "stroke-width": side, style: `fill: none; stroke: ${paint}` });
  paths.forEach((d, grade) => draw(d, pitch - 1, color(grade)));
  draw(holes, pitch - 3, color("paper"));
}

/**
 * A line that is a square when it is as thick as it is long. It draws sooner than four sides do.
 * @param {number} x @param {number} y @param {number} side
 */
function square(x, y, side) {
  return `M${x} ${y + side / 2}h${side}`;
}
