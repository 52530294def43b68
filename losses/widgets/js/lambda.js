// LambdaExplorer: the two terms of base + lambda * cost, and the gradient of each.

import { distanceMatrix } from "./maths/costs.js";
import { baseTarget, baseTerm, costTerm } from "./maths/regularized.js";
import { linspace, peaked, range } from "./maths/vectors.js";
import { Chart, note, panel, panelRow } from "./ui/chart.js";
import { controlRow, enable, select, slider } from "./ui/controls.js";
import { color } from "./ui/dom.js";
import { classNames, number, shortNames } from "./ui/format.js";
import { defineWidget } from "./ui/view.js";

/** @import { Point } from "./ui/chart.js" */
/** @import { Presets, View } from "./ui/view.js" */
/**
 * @typedef {{ lambd: number, exp: number, base_loss: string, label: number | null,
 *   confidence: number, class_names: string[] | null }} State
 */

const BASES = {
  ce: "cross-entropy",
  ls: "label smoothing",
  gls: "Gaussian smoothing",
  focal: "focal loss",
};
const PAINTS = { base: color("ce"), cost: color("cost"), total: color("regularized") };

const logit = (/** @type {number} */ p) => Math.log(p / (1 - p));
const sigmoid = (/** @type {number} */ z) => 1 / (1 + Math.exp(-z));
const finePercent = (/** @type {number} */ p) => `${number(100 * p, 4)}%`;

/** @param {State} state */
const namesOf = ({ class_names }) => classNames(class_names, class_names?.length ?? 5);

/**
 * The label, the nearest wrong grade and the farthest.
 * @param {State} state
 */
function gradesOf(state) {
  const last = namesOf(state).length - 1;
  const label = Math.min(state.label ?? last, last);
  if (2 * label >= last) return { label, near: label - 1, far: 0 };
  return { label, near: label + 1, far: last };
}

/**
 * Both terms when the model puts `confidence` on `grade` and spreads the rest evenly.
 * @param {State} state
 * @param {number} grade
 */
function terms(state, grade, confidence = state.confidence) {
  const [size, { label }] = [namesOf(state).length, gradesOf(state)];
  const logits = peaked(size, grade, confidence).map(Math.log);
  const base = baseTerm(logits, label, state.base_loss);
  const cost = costTerm(logits, distanceMatrix(size, state.exp)[label], state.lambd);
  /** @type {(base: number, cost: number) => Record<keyof PAINTS, number>} */
  const parts = (base, cost) => ({ base, cost, total: base + cost });
  return {
    loss: parts(base.value, cost.value),
    gradient: parts(base.gradient[grade], cost.gradient[grade]),
  };
}

/**
 * @param {Chart} chart
 * @param {State} state
 */
function drawLosses(chart, state) {
  const [names, { label }] = [namesOf(state), gradesOf(state)];
  const losses = names.map((_, grade) => terms(state, grade).loss);
  const top = Math.max(15, 1.2 * Math.max(...losses.map(({ total }) => total)));
  const letters = Math.floor((chart.width - 100) / names.length / 7);
  chart.axes({
    x: {
      domain: [-0.5, names.length - 0.5],
      ticks: range(names.length),
      format: (j) => (state.class_names && letters > 3 ? shortNames(names, letters)[j] : String(j)),
      label: `grade that gets ${finePercent(state.confidence)}`,
    },
    y: { domain: [0, top], label: "loss" },
    height: 220,
    top: 26,
    description: `The loss by predicted grade: ${losses.map((it) => number(it.total)).join(", ")}.`,
  });
  losses.forEach(({ base, total }, j) => {
    chart.box(chart.at(j - 0.36, 0), chart.at(j + 0.36, base), PAINTS.base);
    chart.box(chart.at(j - 0.36, base), chart.at(j + 0.36, total), PAINTS.cost);
    const [x, y] = chart.at(j, total);
    chart.text([x, y - 9], number(total, total < 1 ? 1 : 3), { paint: PAINTS.total, halo: true });
    if (j === label) chart.text([x, y - 23], "label", { halo: true });
  });
  // The key has a line of its own above the chart, which no bar reaches.
  const [left] = chart.at(-0.5, 0);
  chart.text([left, 8], "■ base", { anchor: "start", paint: PAINTS.base });
  chart.text([left + 62, 8], "■ λ · cost", { anchor: "start", paint: PAINTS.cost });
}

/**
 * @param {Chart} chart
 * @param {State} state
 */
function drawGradients(chart, state) {
  const { far } = gradesOf(state);
  /** @type {Point} */
  const domain = [logit(0.01), logit(0.9999)];
  const grid = linspace(...domain, 71);
  const along = grid.map((z) => terms(state, far, sigmoid(z)).gradient);
  const top = Math.max(3.2, 1.15 * Math.max(...along.map(({ total }) => total)));
  const low = Math.min(0, ...along.map(({ base }) => base));
  chart.axes({
    x: {
      domain,
      ticks: [0.01, 0.5, 0.99, 0.9999].map(logit),
      format: (z) => finePercent(sigmoid(z)),
      label: `probability given to ${shortNames(namesOf(state), 12)[far]}`,
    },
    y: { domain: [low, top], label: "gradient on its logit" },
    height: 220,
    right: 62,
    description: "The cost's gradient rises and falls back to 0; the base loss's stays near 1.",
  });
  const [now, gradient] = [logit(state.confidence), terms(state, far).gradient];
  chart.curve([[now, low], [now, top]], color("axis"), { width: 1, dashed: true });
  const labels = /** @type {const} */ (["base", "cost", "total"]).map((part) => {
    /** @type {Point[]} */
    const curve = grid.map((z, i) => [z, along[i][part]]);
    chart.curve(curve, PAINTS[part], { dashed: part === "total" });
    chart.disc(chart.at(now, gradient[part]), PAINTS[part]);
    const text = part === "cost" ? "λ · cost" : part;
    return { end: curve[curve.length - 1], text, paint: PAINTS[part] };
  });
  chart.endLabels(labels);
}

/** @param {State} state */
function verdict(state) {
  const [names, { label, near, far }] = [namesOf(state), gradesOf(state)];
  const [nearLoss, farLoss] = [near, far].map((grade) => number(terms(state, grade).loss.total));
  const { base, cost } = terms(state, far).gradient;
  const nearMiss = `A near miss (${names[near]}) has loss ${nearLoss}`;
  const farMiss = `a far miss (${names[far]}) ${nearLoss === farLoss ? "the same" : farLoss}`;
  const losses =
    Math.abs(far - label) === 1
      ? `A miss (${names[far]}) has loss ${farLoss}.`
      : `${nearMiss}, and ${farMiss}.`;
  return (
    `${losses} At ${finePercent(state.confidence)} on ${names[far]}, the base loss has ` +
    `a gradient of ${number(base, 2)} and the cost term ${number(cost, 2)}.`
  );
}

/** @param {View<State>} view */
function build(view) {
  const [losses, gradients] = [new Chart(view), new Chart(view)];
  const target = note();
  const exponent = slider(view, "exp", {
    label: "Exponent",
    min: 0.5,
    max: 4,
    step: 0.1,
    limits: [0, 8],
  });
  view.add(
    controlRow(
      slider(view, "lambd", {
        label: "Weight λ",
        stops: [0, 0.1, 0.2, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100],
        limits: [0, 1000],
      }),
      exponent,
      slider(view, "confidence", {
        label: "Confidence",
        stops: [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.997, 0.999, 0.9999],
        limits: [0.01, 0.9999],
        unit: "%",
      }),
    ),
    controlRow(
      select(
        view,
        { get: (state) => state.base_loss.replace("_loss", ""), set: (it) => ({ base_loss: it }) },
        { label: "Base loss", options: BASES },
      ),
      select(
        view,
        { get: (state) => String(gradesOf(state).label), set: (it) => ({ label: Number(it) }) },
        { label: "Label", options: namesOf },
      ),
    ),
    panelRow(
      panel("Loss of each confident prediction", losses.element, target),
      panel("Gradient against the farthest grade", gradients.element),
    ),
  );
  view.on("draw", (state) => {
    // Between two grades the only distance is 1, whatever its exponent.
    enable(exponent, state.lambd > 0 && namesOf(state).length > 2);
    drawLosses(losses, state);
    drawGradients(gradients, state);
    const shares = baseTarget(state.base_loss, gradesOf(state).label, namesOf(state).length);
    target.textContent = `The base loss’s target: ${shares.map((q) => +q.toFixed(2)).join(", ")}.`;
    view.say(verdict(state));
  });
}

const DEFAULTS = { lambd: 10, exp: 2, base_loss: "ce", confidence: 0.9 };

/** @type {Presets<State>} */
const presets = {
  "Cross-entropy alone": { ...DEFAULTS, lambd: 0 },
  "The default, λ = 10": DEFAULTS,
  "Confidently wrong": { ...DEFAULTS, confidence: 0.9999 },
  "Gaussian base": { ...DEFAULTS, base_loss: "gls" },
};

export default defineWidget({
  title: "Does the loss know how far off the model is?",
  keys: ["lambd", "exp", "base_loss", "label", "confidence", "class_names"],
  presets,
  build,
});
