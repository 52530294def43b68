// RegularizedMinimizerExplorer: the output's path from the truth to the least-cost corner.

import { distanceMatrix, expectedCosts } from "./maths/costs.js";
import { regularizedMinimizer } from "./maths/minimizers.js";
import { argmax, linspace, lowest } from "./maths/vectors.js";
import { barList, distributionInput } from "./ui/bars.js";
import { Chart, note, panel, panelRow } from "./ui/chart.js";
import { controlRow, slider } from "./ui/controls.js";
import { color, html } from "./ui/dom.js";
import { Editor } from "./ui/editor/editor.js";
import { yoursLine } from "./ui/editor/yours.js";
import { classNames, list, number, percent, shortNames } from "./ui/format.js";
import { Triangle } from "./ui/regions.js";
import { defineWidget } from "./ui/view.js";

/** @import { Point } from "./ui/chart.js" */
/** @import { Presets, View } from "./ui/view.js" */
/**
 * @typedef {{ eta: number[], lambd: number, M: number[][] | null,
 *   class_names: string[] | null }} State
 */

const STOPS = [0, 0.2, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000];
// The axis is log(1 + lambda), which starts at lambda = 0.
const GRID = linspace(0, Math.log1p(1000), 61);

/** @param {State} state */
const namesOf = ({ eta, class_names }) => classNames(class_names, eta.length);

/** @param {State} state */
const matrixOf = ({ eta, M }) => M ?? distanceMatrix(eta.length, 2);

/**
 * @param {Chart} chart
 * @param {State} state
 * @param {number[][]} path
 * @param {number[]} output
 */
function drawCurves(chart, state, path, output) {
  const names = shortNames(namesOf(state), 8);
  chart.axes({
    x: {
      domain: [0, GRID[GRID.length - 1]],
      ticks: [0, 1, 10, 100, 1000].map(Math.log1p),
      format: (place) => number(Math.expm1(place)),
      label: "weight λ",
    },
    y: { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], format: percent, label: "output p" },
    height: 300,
    right: 66,
    description: "As λ grows, the output leaves the truth and gathers on the least-cost grade.",
  });
  const now = Math.log1p(state.lambd);
  chart.curve([[now, 0], [now, 1]], color("axis"), { width: 1, dashed: true });
  const labels = names.map((text, j) => {
    /** @type {Point[]} */
    const curve = GRID.map((place, i) => [place, path[i][j]]);
    chart.curve(curve, color(j));
    return { end: curve[curve.length - 1], text, paint: color(j) };
  });
  chart.endLabels(labels);
  output.forEach((p, j) => chart.disc(chart.at(now, p), color(j)));
}

/**
 * @param {Triangle} triangle
 * @param {State} state
 * @param {number[][]} path
 * @param {number[]} output
 */
function drawPath(triangle, state, path, output) {
  const paint = color("regularized");
  triangle.regions(matrixOf(state), namesOf(state), { named: false });
  triangle.stroke(path.map((p) => triangle.at(p)), paint, { width: 2.25 });
  triangle.handle(state.eta);
  triangle.disc(triangle.at(output), paint, { radius: 5.5 });
  const [from, to] = [triangle.at(state.eta), triangle.at(output)];
  triangle.text([from[0] - 12, from[1]], "η", { anchor: "end", paint: color("ink") });
  triangle.text([to[0] + 12, to[1]], "p", { anchor: "start", paint });
}

/**
 * @param {State} state
 * @param {number[]} output
 */
function verdict(state, output) {
  const { eta, lambd } = state;
  const names = namesOf(state);
  const cheapest = lowest(expectedCosts(eta, matrixOf(state)));
  const corner = list(cheapest.map((j) => names[j]));
  if (lambd === 0) return `With λ = 0 the output is the truth. Raising λ moves it to ${corner}.`;
  const j = cheapest[argmax(cheapest.map((k) => output[k]))];
  const role = cheapest.length > 1 ? "one of the least-cost answers" : "the least-cost answer";
  return (
    `With λ = ${number(lambd)}, ${names[j]}, ${role}, receives ${percent(output[j])} of the ` +
    `output. Its true probability is ${percent(eta[j])}.`
  );
}

/**
 * The reader's own costs, which this widget can use but not edit.
 * @param {View<State>} view
 */
function ownCosts(view) {
  const editor = new Editor(view, "M", {
    rows: "label",
    columns: "answer",
    names: namesOf,
    values: matrixOf,
    resize: (size) => ({ eta: torn(size) }),
  });
  return html("div", { class: "lw-editor" }, yoursLine(editor));
}

/**
 * A truth that is torn between the end grades, as in `_minimizers.py`.
 * @param {number} size
 */
function torn(size) {
  const between = Number((0.15 / (size - 2)).toPrecision(15));
  return size > 2 ? [0.5, ...Array(size - 2).fill(between), 0.35] : [0.6, 0.4];
}

/** @param {View<State>} view */
function build(view) {
  const outputBars = html("div");
  const chart = new Chart(view);
  const triangle = new Triangle(view, (eta) => view.set({ eta }));
  const key = note("Colour: the cheapest answer. Dashes: where the likeliest one changes.");
  view.add(
    controlRow(slider(view, "lambd", { label: "Weight λ", stops: STOPS })),
    panelRow(
      html(
        "div",
        {},
        panel(
          "The truth η (drag it)",
          distributionInput(view, "eta", { label: "True probability", names: namesOf }),
        ),
        panel("The output p (lines mark the truth)", outputBars),
      ),
      panel("The output’s path as λ grows", chart.element, triangle.element, key),
    ),
    view.readout,
    ownCosts(view),
  );
  view.on("draw", (state) => {
    const { eta } = state;
    view.colorGrades(eta.length);
    const M = matrixOf(state);
    const output = regularizedMinimizer(eta, M, state.lambd);
    const path = GRID.map((place) => regularizedMinimizer(eta, M, Math.expm1(place)));
    outputBars.replaceChildren(barList(output, namesOf(state), { marks: eta }));
    triangle.element.hidden = key.hidden = eta.length !== 3;
    chart.element.hidden = eta.length === 3;
    if (eta.length === 3) drawPath(triangle, state, path, output);
    else drawCurves(chart, state, path, output);
    view.say(verdict(state, output));
  });
}

/**
 * @param {number[]} eta
 * @param {number} lambd
 * @returns {Presets<State>[string]}
 */
function story(eta, lambd) {
  return ({ class_names }) => ({
    eta,
    lambd,
    M: null,
    class_names: class_names?.length === eta.length ? class_names : null,
  });
}

const TORN = torn(5);

export default defineWidget({
  title: "What does the cost term do to the output?",
  keys: ["eta", "lambd", "M", "class_names"],
  presets: {
    "λ = 0 tells the truth": story(TORN, 0),
    "A 5% grade receives 44%": story(TORN, 10),
    "The least-cost corner": story(TORN, 1000),
    "Three grades": story([0.55, 0.1, 0.35], 5),
  },
  build,
});
