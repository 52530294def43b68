// FocalMinimizerExplorer: the truth, what focal loss makes a model report, and its recovery.

import { focalMinimizer, recoverFromFocal } from "./maths/minimizers.js";
import { argmax, highest, linspace, peaked, range, withShare } from "./maths/vectors.js";
import { barList, distributionInput } from "./ui/bars.js";
import { Chart, panel, panelRow } from "./ui/chart.js";
import { controlRow, slider } from "./ui/controls.js";
import { color, html } from "./ui/dom.js";
import { classNames, list, percent, shortNames } from "./ui/format.js";
import { defineWidget } from "./ui/view.js";

/** @import { Point } from "./ui/chart.js" */
/** @import { Presets, View } from "./ui/view.js" */
/**
 * @typedef {{ eta: number[], gamma: number, alpha: number[] | null,
 *   class_names: string[] | null }} State
 */

const MAX_CLASSES = 8;
const WEIGHTS = [0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 50, 100];

/** @param {State} state */
const namesOf = ({ eta, class_names }) => classNames(class_names, eta.length, "class");

/** @param {State} state */
const alphaOf = ({ eta, alpha }) => eta.map((_, j) => alpha?.[j] ?? 1);

/**
 * Reported against true probability for the likeliest class, the others keeping their ratios.
 * @param {Chart} chart
 * @param {State} state
 * @param {number[]} reported
 */
function drawCurve(chart, state, reported) {
  const { eta, gamma } = state;
  const top = argmax(eta);
  const name = shortNames(namesOf(state), 12)[top];
  const axis = { domain: /** @type {Point} */ ([0, 1]), ticks: [0, 0.25, 0.5, 0.75, 1] };
  chart.axes({
    x: { ...axis, format: percent, label: `true probability of ${name}` },
    y: { ...axis, format: percent, label: "reported" },
    height: 330,
    right: 18,
    top: 28,
    description: `A true ${percent(eta[top])} is reported as ${percent(reported[top])}.`,
  });
  // The curve is steepest at its ends, so the points crowd there.
  const shares = linspace(-1, 1, 33).map((t) => (1 + Math.sin((Math.PI * t) / 2)) ** 2);
  /** @type {Point[]} */
  const curve = shares.map((rise, i) => {
    const share = rise / (rise + shares[shares.length - 1 - i]);
    return [share, focalMinimizer(withShare(eta, top, share), gamma, alphaOf(state))[top]];
  });
  chart.curve([[0, 0], [1, 1]], color("ce"), { width: 1.5, dashed: true });
  chart.curve(curve, color("focal"));
  chart.curve([[eta[top], eta[top]], [eta[top], reported[top]]], color(top), { width: 1.5 });
  chart.disc(chart.at(eta[top], reported[top]), color(top), { radius: 6 });
  // Weights can bend the curve into any part of the chart, so the key stands above it.
  const [left] = chart.at(0, 0);
  chart.stroke([[left, 8], [left + 18, 8]], color("focal"), { width: 2.25 });
  chart.text([left + 23, 8], "this loss", { anchor: "start", paint: color("focal") });
  chart.stroke([[left + 96, 8], [left + 114, 8]], color("ce"), { width: 1.5, dashed: true });
  chart.text([left + 119, 8], "the truth", { anchor: "start", paint: color("ce") });
}

/**
 * @param {State} state
 * @param {number[]} reported
 */
function verdict(state, reported) {
  const { eta } = state;
  const [names, top, answer] = [namesOf(state), argmax(eta), argmax(reported)];
  if (eta.every((share, j) => Math.abs(share - reported[j]) < 1e-3)) {
    return `The model reports the truth: ${percent(eta[top])} for ${names[top]}.`;
  }
  const change =
    `A true ${percent(eta[top])} for ${names[top]} is reported as ${percent(reported[top])}.`;
  const [likeliest, leaders] = [highest(eta), highest(reported.map((p) => +p.toFixed(9)))];
  const named = (/** @type {number[]} */ classes) => list(classes.map((j) => names[j]));
  if (String(likeliest) === String(leaders)) {
    if (leaders.length > 1) return `${change} The tie between ${named(leaders)} remains.`;
    return `${change} The top class is still the right one.`;
  }
  if (leaders.length > 1) return `${change} The weights have tied ${named(leaders)} at the top.`;
  const tie = likeliest.length > 1 ? ` In truth ${named(likeliest)} are equally likely.` : "";
  return (
    `${change} The weights have put ${names[answer]} on top, at ${percent(reported[answer])} ` +
    `for a true ${percent(eta[answer])}.${tie}`
  );
}

/** @param {View<State>} view */
function build(view) {
  const weights = range(MAX_CLASSES).map((j) =>
    slider(
      view,
      {
        get: (state) => alphaOf(state)[j] ?? 1,
        set: (weight, state) => ({ alpha: alphaOf(state).with(j, weight) }),
      },
      {
        label: (state) => `Weight of ${namesOf(state)[j] ?? j}`,
        stops: WEIGHTS,
        limits: [1e-6, 1e6],
      },
    ),
  );
  const [reportedBars, recoveredBars] = [html("div"), html("div")];
  const chart = new Chart(view);
  view.add(
    controlRow(
      slider(view, "gamma", { label: "Focusing γ", max: 5, step: 0.1, limits: [0, 10] }),
      ...weights,
    ),
    panelRow(
      html(
        "div",
        {},
        panel(
          "The truth η (drag it)",
          distributionInput(view, "eta", { label: "True probability", names: namesOf }),
        ),
        panel("Reported (lines mark the truth)", reportedBars),
        panel("Recovered from the report", recoveredBars),
      ),
      panel("Reported against true", chart.element),
    ),
  );
  view.on("draw", (state) => {
    const { eta, gamma } = state;
    const names = namesOf(state);
    view.colorGrades(eta.length);
    weights.forEach((control, j) => (control.hidden = j >= eta.length));
    const reported = focalMinimizer(eta, gamma, alphaOf(state));
    const recovered = recoverFromFocal(reported, gamma, alphaOf(state));
    reportedBars.replaceChildren(barList(reported, names, { marks: eta }));
    recoveredBars.replaceChildren(barList(recovered, names, { marks: eta }));
    drawCurve(chart, state, reported);
    view.say(verdict(state, reported));
  });
}

/**
 * A 90% first class, with a weight on the last and rarest.
 * @param {number} gamma
 * @param {number} [weight]
 * @returns {Presets<State>[string]}
 */
function story(gamma, weight) {
  return ({ eta: { length } }) => ({
    eta: length === 3 ? [0.9, 0.07, 0.03] : peaked(length, 0, 0.9),
    gamma,
    alpha: weight ? Array(length).fill(1).with(-1, weight) : null,
  });
}

export default defineWidget({
  title: "What does a model trained with focal loss report?",
  keys: ["eta", "gamma", "alpha", "class_names"],
  presets: {
    "Cross-entropy is honest": story(0),
    "Focal loss flattens": story(2),
    "Weights shift the prior": story(0, 5),
    "Weights change the answer": story(0, 100),
  },
  build,
});
