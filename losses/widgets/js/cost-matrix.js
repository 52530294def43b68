// CostMatrixEditor: edit the costs, and see the decisions and losses that follow.

import { distanceMatrix, expectedCosts } from "./maths/costs.js";
import { resizeCosts } from "./maths/resize.js";
import { dot, highest, lowest, peaked, range } from "./maths/vectors.js";
import { barList, distributionInput } from "./ui/bars.js";
import { Drawing, note, panel, panelRow } from "./ui/chart.js";
import { codeBox, controlRow, select } from "./ui/controls.js";
import { color, html } from "./ui/dom.js";
import { classNames, list, number, percent, python } from "./ui/format.js";
import { matrixInput } from "./ui/matrix.js";
import { Triangle, drawStrip, drawStrips } from "./ui/regions.js";
import { defineWidget } from "./ui/view.js";

/** @import { Presets, View } from "./ui/view.js" */
/**
 * @typedef {{ M: number[][], class_names: string[] | null, probs: number[] | null,
 *   label: number | null }} State
 */

const SAMPLE_CONFIDENCE = 0.8;

/** @type {Record<string, (size: number) => number[][]>} */
const MATRICES = {
  "0/1": (size) => distanceMatrix(size, 0),
  Linear: (size) => distanceMatrix(size, 1),
  Quadratic: (size) => distanceMatrix(size, 2),
  "Under-grading costs more": (size) =>
    range(size).map((y) => range(size).map((j) => (j < y ? 3 * (y - j) : j - y))),
  "One penalty": (size) =>
    range(size).map((y) => range(size).map((j) => Number(y === size - 1 && j === 0))),
};

/** @param {State} state */
const namesOf = ({ M, class_names }) => classNames(class_names, M.length);

/** @param {State} state */
const labelOf = ({ M, label }) => Math.min(label ?? Infinity, M.length - 1);

/**
 * A model torn between the two ends, where the costs matter most. `_torn` in Python is the same.
 * @param {number} size
 */
function torn(size) {
  return size > 2 ? [0.45, ...range(size - 2).map(() => 0.2 / (size - 2)), 0.35] : [0.6, 0.4];
}

/** @param {State} state */
const probsOf = ({ M, probs }) => (probs?.length === M.length ? probs : torn(M.length));

/**
 * A preset stays that preset at the new size. Other matrices keep the cells that still fit.
 * @param {number} size
 * @param {State} state
 * @returns {Partial<State>}
 */
function resize(size, { M, label }) {
  const presets = Object.values(MATRICES).filter((make) => String(make(M.length)) === String(M));
  // With two classes, several presets are one matrix.
  const preset = presets.length > 1 ? MATRICES.Linear : presets[0];
  return {
    M: preset?.(size) ?? resizeCosts(M, size),
    probs: torn(size),
    label: label === null ? null : Math.min(label, size - 1),
  };
}

/**
 * The cost loss and the cross-entropy of a few predictions.
 * @param {State} state
 */
function sampleLosses(state) {
  const [names, label] = [namesOf(state), labelOf(state)];
  const samples = names.map((_, j) => peaked(names.length, j, SAMPLE_CONFIDENCE));
  samples.push(probsOf(state));
  const rows = [...names.map((name) => `${percent(SAMPLE_CONFIDENCE)} on ${name}`), "as dragged"];
  return [
    barList(samples.map((probs) => dot(probs, state.M[label])), rows, {
      top: Math.max(...state.M.flat()),
      paint: () => color("cost"),
    }),
    barList(samples.map((probs) => -Math.log(probs[label])), rows, {
      top: 4,
      paint: () => color("ce"),
    }),
  ];
}

/** @param {State} state */
function verdict(state) {
  const names = namesOf(state);
  const costs = expectedCosts(probsOf(state), state.M);
  const [cheapest, likeliest] = [lowest(costs), highest(probsOf(state))];
  const least = number(costs[cheapest[0]]);
  if (cheapest.length > 1) {
    const tied = list(cheapest.map((j) => names[j]));
    return `The costs cannot choose between ${tied}: each has an expected cost of ${least}.`;
  }
  const [best, likely] = [cheapest[0], likeliest[0]];
  return likeliest.includes(best)
    ? `The likeliest answer, ${names[best]}, is also the cheapest: its expected cost is ${least}.`
    : `The likeliest answer is ${names[likely]}, but the cheapest is ${names[best]}: ` +
        `its expected cost is ${least} against ${number(costs[likely])}.`;
}

/** @param {View<State>} view */
function build(view) {
  const triangle = new Triangle(view, (probs) => view.set({ probs }));
  const strip = new Drawing(view);
  const key = note();
  const [costBars, lossBars, entropyBars] = [html("div"), html("div"), html("div")];
  const code = codeBox(
    view,
    ({ M }) => `import losses\n\ncriterion = losses.CostSensitiveLoss(${M.length}, M=${python(M)})`,
  );
  view.add(
    panelRow(
      panel(
        "Cost of each mistake (type, or paste a table)",
        matrixInput(view, "M", {
          rows: "label",
          columns: "answer",
          names: namesOf,
          resize,
          home: true,
          link: "costs",
        }),
      ),
      panel("The cheapest answer, by prediction", triangle.element, strip.element, key),
    ),
    panelRow(
      panel(
        "One prediction (drag it)",
        distributionInput(view, "probs", { label: "Probability", names: namesOf, values: probsOf }),
      ),
      panel("Expected cost of each answer", costBars),
    ),
    view.readout,
    controlRow(
      select(
        view,
        { get: (state) => String(labelOf(state)), set: (label) => ({ label: Number(label) }) },
        { label: "Losses of sample predictions when the label is", options: namesOf },
      ),
    ),
    panelRow(panel("Cost loss", lossBars), panel("Cross-entropy", entropyBars)),
    code,
  );
  view.on("draw", (state) => {
    const { M } = state;
    view.colorGrades(M.length);
    const [names, costs] = [namesOf(state), expectedCosts(probsOf(state), M)];
    triangle.element.hidden = M.length !== 3;
    strip.element.hidden = M.length === 3;
    if (M.length === 3) {
      triangle.regions(M, names);
      triangle.handle(probsOf(state));
      key.textContent = "Dashes: where the likeliest answer changes.";
    } else if (M.length === 2) {
      drawStrip(strip, M, names);
      key.textContent = `The rest of the probability is on ${names[0]}.`;
    } else {
      drawStrips(strip, M, names, probsOf(state));
      key.textContent =
        "Along a strip, one grade’s probability runs from 0 to 100%, and the others share the " +
        "rest as in the prediction below, which the ring marks. A number is the cheapest answer.";
    }
    const top = Math.max(...M.flat());
    costBars.replaceChildren(barList(costs, names, { top, chosen: lowest(costs) }));
    const [loss, entropy] = sampleLosses(state);
    lossBars.replaceChildren(loss);
    entropyBars.replaceChildren(entropy);
    view.say(verdict(state));
  });
}

/** @type {Presets<State>} */
const presets = {};
for (const [name, make] of Object.entries(MATRICES)) {
  presets[name] = ({ M }) => ({ M: make(M.length) });
}

export default defineWidget({
  title: "Which grade is cheapest to answer?",
  keys: ["M", "class_names", "probs", "label"],
  presets,
  build,
});
