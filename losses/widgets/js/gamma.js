// GammaExplorer: the loss and gradient of one example, and who takes the total.

import { focalLoss, focalPull } from "./maths/focal.js";
import { linspace } from "./maths/vectors.js";
import { Chart, Drawing, panel, panelRow } from "./ui/chart.js";
import { controlRow, slider } from "./ui/controls.js";
import { color, tint } from "./ui/dom.js";
import { number, percent } from "./ui/format.js";
import { defineWidget } from "./ui/view.js";

/** @import { Presets, View } from "./ui/view.js" */
/** @typedef {{ gamma: number, n_easy: number, p_easy: number, p_hard: number }} State */
/** @typedef {(p: number, gamma: number) => number} Measure */

/** @param {State} state */
function bothLosses({ gamma }) {
  return [
    { name: "cross-entropy", gamma: 0, paint: color("ce") },
    { name: "focal loss", gamma, paint: color("focal") },
  ];
}

/**
 * The share of the summed loss or gradient that the hard example takes.
 * @param {Measure} measure
 * @param {number} gamma
 * @param {State} state
 */
function hardShare(measure, gamma, { n_easy, p_easy, p_hard }) {
  return measure(p_hard, gamma) / (measure(p_hard, gamma) + n_easy * measure(p_easy, gamma));
}

/**
 * @param {Chart} chart
 * @param {Measure} measure
 * @param {{ noun: string, first: number, top: number }} range Curves run from p = `first` to 1.
 * @param {State} state
 */
function drawCurves(chart, measure, { noun, first, top }, state) {
  chart.axes({
    x: { domain: [0, 1], label: "probability given to the label" },
    y: { domain: [0, top], label: noun },
    height: 168,
    top: 16,
    description: `The ${noun} of one example falls to 0 as its label's probability rises to 1.`,
  });
  for (const [text, p] of Object.entries({ hard: state.p_hard, easy: state.p_easy })) {
    chart.curve([[p, 0], [p, top]], color("axis"), { width: 1, dashed: true });
    // Near 0, a centred word would run into the axis's top number.
    chart.text([Math.max(chart.at(p, 0)[0], chart.at(0, 0)[0] + 12), 6], text);
  }
  // Squaring crowds the points to the left, where the curves bend most.
  const grid = linspace(0, 1, 80).map((t) => first + (1 - first) * t * t);
  bothLosses(state).forEach(({ name, gamma, paint }, i) => {
    const onCurve = (/** @type {number} */ p) => chart.at(p, measure(p, gamma));
    chart.stroke(grid.map(onCurve), paint, { width: 2.25 });
    const [p, labelAt] = i ? [0.27, chart.at(0.38, 0.9 * top)] : [0.5, chart.at(0.55, 0.64 * top)];
    chart.stroke([onCurve(p), [labelAt[0] - 3, labelAt[1] + 3]], paint, { width: 0.75 });
    chart.text(labelAt, name, { anchor: "start", paint, halo: true });
    chart.disc(onCurve(state.p_hard), paint);
    chart.disc(onCurve(state.p_easy), paint);
  });
}

/**
 * @param {Drawing} bars
 * @param {Measure} measure
 * @param {string} noun
 * @param {State} state
 */
function drawShares(bars, measure, noun, state) {
  const rows = bothLosses(state).map((loss) => ({
    ...loss,
    share: hardShare(measure, loss.gamma, state),
  }));
  const spoken = rows.map(({ name, share }) => `${percent(share)} under ${name}`).join(" and ");
  bars.clear(68, `The hard example's share of the ${noun} is ${spoken}.`);
  const [left, right] = [138, bars.width - 40];
  bars.text([0, 14], "share of total", { anchor: "start" });
  bars.text([left, 14], "1 hard", { anchor: "start" });
  bars.text([right, 14], `${number(state.n_easy)} easy`, { anchor: "end" });
  rows.forEach(({ name, paint, share }, i) => {
    const y = 32 + 22 * i;
    bars.text([0, y], name, { anchor: "start", paint });
    bars.box([left, y - 8], [right, y + 8], tint(paint, 0.2));
    bars.box([left, y - 8], [left + share * (right - left), y + 8], paint);
    bars.text([left - 4, y], percent(share), { anchor: "end", paint });
    bars.text([right + 4, y], percent(1 - share), { anchor: "start" });
  });
}

/** @param {View<State>} view */
function build(view) {
  const [loss, gradient] = [new Chart(view), new Chart(view)];
  const [lossShares, gradientShares] = [new Drawing(view), new Drawing(view)];
  const counts = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000];
  const hard = { min: 0.01, max: 0.5, step: 0.01 };
  const easy = { min: 0.5, max: 0.99, step: 0.01 };
  view.add(
    controlRow(
      slider(view, "gamma", { label: "Focusing γ", max: 5, step: 0.1, limits: [0, 10] }),
      slider(view, "n_easy", { label: "Easy per hard", stops: counts, limits: [1, 1e6] }),
      slider(view, "p_hard", { label: "Hard example’s p", ...hard, limits: [0.001, 0.5] }),
      slider(view, "p_easy", { label: "Easy examples’ p", ...easy, limits: [0.5, 0.999] }),
    ),
    panelRow(
      panel("Loss", loss.element, lossShares.element),
      panel("Gradient on the label’s logit", gradient.element, gradientShares.element),
    ),
  );
  view.on("draw", (state) => {
    const top = Math.max(3, Math.ceil(focalLoss(state.p_hard, 0)));
    drawCurves(loss, focalLoss, { noun: "loss", first: Math.exp(-top), top }, state);
    drawCurves(gradient, focalPull, { noun: "gradient size", first: 0, top: 1.5 }, state);
    drawShares(lossShares, focalLoss, "loss", state);
    drawShares(gradientShares, focalPull, "gradient", state);
    const [plain, focal] = [0, state.gamma].map((g) => percent(hardShare(focalPull, g, state)));
    view.say(
      `Against ${number(state.n_easy)} easy example${state.n_easy === 1 ? "" : "s"}, ` +
        `one hard example supplies ${plain} of the gradient under cross-entropy` +
        (state.gamma === 0
          ? ". With γ = 0, focal loss is cross-entropy."
          : ` and ${focal} under focal loss with γ = ${number(state.gamma)}.`),
    );
  });
}

const CROWD = { n_easy: 100, p_easy: 0.9, p_hard: 0.2 };

/** @type {Presets<State>} */
const presets = {
  "Cross-entropy": { ...CROWD, gamma: 0 },
  "The paper’s γ = 2": { ...CROWD, gamma: 2 },
  "A flood of easy examples": { ...CROWD, gamma: 2, n_easy: 10000 },
  "A wrong label looks hard": { ...CROWD, gamma: 2, p_hard: 0.01 },
};

export default defineWidget({
  title: "Which examples does the model learn from?",
  keys: ["gamma", "n_easy", "p_easy", "p_hard"],
  presets,
  build,
});
