// ThresholdExplorer: one threshold on the cost, the precision-recall curve and the ROC curve.

import {
  TRAINED_PREVALENCE,
  averagePrecision,
  cheapestThreshold,
  fromLogOdds,
  logOdds,
  ratesAt,
  rocArea,
  sweep,
} from "./maths/threshold.js";
import { linspace } from "./maths/vectors.js";
import { Chart, note, panel, panelRow } from "./ui/chart.js";
import { controlRow, slider } from "./ui/controls.js";
import { color, html } from "./ui/dom.js";
import { number, percent } from "./ui/format.js";
import { defineWidget } from "./ui/view.js";

/** @import { Point } from "./ui/chart.js" */
/** @import { Presets, View } from "./ui/view.js" */
/** @typedef {{ threshold: number, prevalence: number, miss_cost: number }} State */
/** @typedef {ReturnType<typeof ratesAt>} Rates */

const CASES = 10000;
const THRESHOLDS = [
  0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2,
  0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99,
];
const PREVALENCES = [0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5];
const MISS_COSTS = [1, 2, 4, 9, 19, 49, 99];

/** @param {number} share */
function exactPercent(share) {
  return `${number(100 * share)}%`;
}

/**
 * @param {number} threshold
 * @param {State} state
 */
function totalCost(threshold, { prevalence, miss_cost }) {
  const { missed, falseAlarms } = ratesAt(threshold, prevalence);
  return CASES * (miss_cost * missed + falseAlarms);
}

/**
 * @param {Chart} chart
 * @param {State} state
 */
function drawCost(chart, state) {
  const [low, high] = [logOdds(0.001), logOdds(0.99)];
  const cost = (/** @type {number} */ x) => totalCost(fromLogOdds(x), state);
  const top = 1.05 * Math.max(cost(low), cost(high));
  const best = cheapestThreshold(state.prevalence, state.miss_cost);
  chart.axes({
    x: {
      domain: [low, high],
      label: "threshold",
      ticks: [0.001, 0.01, 0.1, 0.5, 0.9].map(logOdds),
      format: (x) => number(fromLogOdds(x)),
    },
    y: { domain: [0, top], label: "cost" },
    height: 160,
    top: 18,
    description: `The cost is least at a threshold of ${number(best, 2)}.`,
  });
  const [cheapest, chosen] = [logOdds(best), logOdds(state.threshold)];
  if (low <= cheapest && cheapest <= high) {
    const paint = color("decision");
    chart.curve([[cheapest, 0], [cheapest, top]], paint, { width: 1, dashed: true });
    chart.text([chart.at(cheapest, 0)[0], 7], "cheapest", { paint });
  }
  chart.curve(linspace(low, high, 100).map((x) => [x, cost(x)]), color("cost"));
  chart.disc(chart.at(chosen, cost(chosen)), color("ink"), { radius: 6 });
}

/**
 * Draws one rate against another, over the same curve at the prevalence that the model knows.
 * @param {Chart} chart
 * @param {[string, string]} labels
 * @param {(rates: Rates) => Point} place
 * @param {State} state
 */
function drawRates(chart, [across, up], place, { threshold, prevalence }) {
  const here = place(ratesAt(threshold, prevalence));
  chart.axes({
    x: { domain: [0, 1], label: across, format: percent },
    y: { domain: [0, 1], label: up, format: percent },
    height: 170,
    right: 16,
    description: `Here ${across} is ${percent(here[0])} and ${up} ${percent(here[1])}.`,
  });
  chart.curve(sweep(TRAINED_PREVALENCE).map(place), color("axis"), { width: 1.5, dashed: true });
  chart.curve(sweep(prevalence).map(place), color(0));
  chart.disc(chart.at(...here), color("ink"), { radius: 6 });
}

/**
 * Why the cheapest threshold is not the one that the two costs give, once it is not.
 * @param {State} state
 */
function shiftNote({ prevalence, miss_cost }) {
  if (prevalence === TRAINED_PREVALENCE) return "";
  const [formula, best] = [1 / (1 + miss_cost), cheapestThreshold(prevalence, miss_cost)];
  const [error, move] = best > formula ? ["high", "up"] : ["low", "down"];
  return (
    `The costs alone give a threshold of 1 / (1 + ${number(miss_cost)}) = ${number(formula, 2)}, ` +
    "which is right for true probabilities. But this model was trained where " +
    `${exactPercent(TRAINED_PREVALENCE)} of cases are positive. At ${exactPercent(prevalence)} ` +
    `its probabilities are too ${error}, so the cheapest threshold moves ${move}.`
  );
}

/** @param {View<State>} view */
function build(view) {
  const [cost, precision, roc] = [new Chart(view), new Chart(view), new Chart(view)];
  const [precisionNote, rocNote] = [note(), note()];
  const shift = html("p", { class: "lw-why", "aria-live": "polite" });
  view.add(
    controlRow(
      slider(view, "threshold", { label: "Threshold", stops: THRESHOLDS }),
      slider(view, "prevalence", { label: "Prevalence", stops: PREVALENCES, unit: "%" }),
      slider(view, "miss_cost", { label: "Cost of a miss", stops: MISS_COSTS, limits: [1, 1000] }),
    ),
    panel(`Cost of ${number(CASES)} cases, where a false alarm costs 1`, cost.element),
    html("div", {}, view.readout, shift),
    panelRow(
      panel("Precision-recall curve", precision.element, precisionNote),
      panel("ROC curve", roc.element, rocNote),
    ),
  );
  view.on("draw", (state) => {
    const { threshold, prevalence, miss_cost } = state;
    drawCost(cost, state);
    drawRates(precision, ["recall", "precision"], (it) => [it.recall, it.precision], state);
    drawRates(roc, ["false alarm rate", "recall"], (it) => [it.falseAlarmRate, it.recall], state);
    const rates = ratesAt(threshold, prevalence);
    const moved = prevalence !== TRAINED_PREVALENCE;
    precisionNote.textContent =
      `Precision ${percent(rates.precision)}. Average precision, ` +
      `the area under the curve, is ${averagePrecision(prevalence).toFixed(2)}.` +
      (moved ? ` Dashed: at a prevalence of ${percent(TRAINED_PREVALENCE)}.` : "");
    rocNote.textContent =
      `Recall ${percent(rates.recall)}, false alarm rate ${percent(rates.falseAlarmRate)}. ` +
      `The area under the curve is ${rocArea().toFixed(2)}, at any prevalence.`;
    shift.textContent = shiftNote(state);
    const best = cheapestThreshold(prevalence, miss_cost);
    const whole = (/** @type {number} */ value) => number(Math.round(value));
    view.say(
      `Of ${number(CASES)} cases, ${whole(CASES * prevalence)} are positive. ` +
        `Misses: ${whole(CASES * rates.missed)}. ` +
        `False alarms: ${whole(CASES * rates.falseAlarms)}. ` +
        `That costs about ${whole(totalCost(threshold, state))}; the least possible is ` +
        `${whole(totalCost(best, state))}, at a threshold of ${number(best, 2)}.`,
    );
  });
}

const USUAL = { prevalence: TRAINED_PREVALENCE, miss_cost: 19 };

/** @type {Presets<State>} */
const presets = {
  "The usual 0.5": { ...USUAL, threshold: 0.5 },
  "The cheapest threshold": { ...USUAL, threshold: 0.05 },
  "Ten times rarer": { ...USUAL, threshold: 0.05, prevalence: 0.003 },
  "A balanced test set": { ...USUAL, threshold: 0.05, prevalence: 0.5 },
};

export default defineWidget({
  title: "Where should the threshold go?",
  keys: ["threshold", "prevalence", "miss_cost"],
  presets,
  build,
});
