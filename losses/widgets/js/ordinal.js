// OrdinalExplorer: each ordinal loss's target, gradient and minimiser for one true distribution.

import { describeLoss } from "./maths/ordinal.js";
import { argmax, normalize, peaked, range, sum } from "./maths/vectors.js";
import { distributionInput } from "./ui/bars.js";
import { note, panel, panelRow } from "./ui/chart.js";
import { controlRow, select } from "./ui/controls.js";
import { color, html, svg } from "./ui/dom.js";
import { classNames, list, number, percent } from "./ui/format.js";
import { defineWidget } from "./ui/view.js";

/** @import { Presets, View } from "./ui/view.js" */
/**
 * @typedef {{ eta: number[], label: number | null, output: "even" | "sure" | "truth",
 *   class_names: string[] | null }} State
 */

const LOSSES = /** @type {const} */ ([
  ["ce", "Cross-entropy"],
  ["sord", "SORD"],
  ["emd", "EMD"],
  ["corn", "CORN"],
  ["cdw", "CDW"],
  ["kappa", "Kappa loss"],
]);
const HEIGHT = 44;
const NEGLIGIBLE = 0.005;

/** @param {State} state */
const namesOf = ({ eta, class_names }) => classNames(class_names, eta.length);

/** The model's output, at which the gradient is taken. @param {State} state */
function outputOf({ eta, output }) {
  if (output === "truth") return normalize(eta.map((share) => share + 1e-9));
  return peaked(eta.length, 0, output === "sure" ? 0.999 : 1 / eta.length);
}

/**
 * Upright bars, one for each grade or, where there is one fewer, for each boundary between grades.
 * @param {number[]} values From 0 to 1, or from -1 to 1 if `signed`. NaN draws no bar.
 * @param {number} size The number of grades.
 * @param {{ description: string, signed?: boolean, marks?: number[] }} options
 */
function bars(values, size, { description, signed = false, marks = [] }) {
  const zero = signed ? HEIGHT / 2 : HEIGHT;
  const across = (/** @type {number} */ place) => `${((100 * place) / size).toFixed(2)}%`;
  /** @type {(from: number, to: number, y: number, paint: string, width: number) => Node} */
  const line = (from, to, y, paint, width) => {
    const style = `stroke: ${paint}; stroke-width: ${width}`;
    return svg("line", { x1: across(from), x2: across(to), y1: y, y2: y, style });
  };
  const between = values.length < size;
  const rectangles = values.flatMap((value, j) => {
    if (Number.isNaN(value)) return [];
    const height = Math.abs(value) * zero;
    const left = between ? j + 0.75 : j + 0.15;
    const paint = color(between ? "muted" : j);
    const width = between ? 0.5 : 0.7;
    const box = { x: across(left), width: across(width), y: value > 0 ? zero - height : zero };
    const bar = svg("rect", { ...box, height, style: `fill: ${paint}` });
    if (signed) return [bar];
    // A number sits on its bar, unless the line that marks the truth would cross it.
    const crossed = marks[j] > value && zero * (marks[j] - value) < 14;
    const y = zero * (1 - (crossed ? marks[j] : value)) - 3;
    const place = { x: across(left + width / 2), y, class: "lw-share" };
    const share = svg("text", place, String(Math.round(100 * value)));
    // A foot tells a boundary whose target is 0 from one that is not asked about.
    return between ? [bar, share, line(left, left + width, zero, paint, 3)] : [bar, share];
  });
  return svg(
    "svg",
    { role: "img", "aria-label": description, width: "100%", height: HEIGHT + 15 },
    line(0, size, zero, color("axis"), 1),
    ...rectangles,
    ...marks.map((mark, j) => line(j + 0.05, j + 0.95, zero * (1 - mark), color("ink"), 2)),
    ...range(size).map((j) => svg("text", { x: across(j + 0.5), y: HEIGHT + 13 }, String(j))),
  );
}

/** @param {State} state */
function describeAll(state) {
  const eta = normalize(state.eta);
  const size = eta.length;
  const labels = state.label === null ? eta : peaked(size, state.label, 1);
  return LOSSES.map(([key, name]) => {
    const found = describeLoss(key, eta, labels, outputOf(state));
    // The losses differ in scale, so each is drawn against its own gradient at even odds. A
    // gradient that vanishes then looks small.
    const usual = describeLoss(key, eta, peaked(size, 0, 1), peaked(size, 0, 1 / size)).gradient;
    const scale = Math.max(...usual.map((g) => Math.abs(g) / 2), ...found.gradient.map(Math.abs));
    const moved = sum(found.minimizer.map((p, j) => Math.abs(p - eta[j]))) / 2;
    return { name, ...found, step: found.gradient.map((g) => -g / scale), moved };
  });
}

/**
 * @param {ReturnType<typeof describeAll>[0]} loss
 * @param {number[]} eta
 */
function lossRow({ name, target, gradient, step, minimizer, moved }, eta) {
  const shares = (/** @type {number[]} */ values) =>
    values.map((value) => (Number.isNaN(value) ? "not asked" : percent(value))).join(", ");
  const slopes = gradient.map((g) => number(Number(g.toFixed(4)))).join(", ");
  const verdict = moved < NEGLIGIBLE ? "reports the truth" : `misplaces ${percent(moved)}`;
  return [
    html("p", { class: "lw-loss" }, html("b", {}, name), " ", html("span", {}, verdict)),
    bars(target, eta.length, { description: `${name}, target: ${shares(target)}` }),
    bars(step, eta.length, { description: `${name}, gradient: ${slopes}`, signed: true }),
    bars(minimizer, eta.length, {
      description: `${name}, minimiser: ${shares(minimizer)}`,
      marks: eta,
    }),
  ];
}

/**
 * @param {ReturnType<typeof describeAll>} all
 * @param {State} state
 */
function finding(all, state) {
  /** @type {(some: typeof all) => string} */
  const named = (some) => list(some.map(({ name }) => name.replace("Kappa", "the kappa")));
  const [, , , , , kappa] = all;
  const top = argmax(kappa.minimizer);
  const still = all.filter(({ step }) => step.every((size) => Math.abs(size) < 0.03));
  return (
    `${named(all.filter(({ moved }) => moved < NEGLIGIBLE))} report the truth. The kappa loss ` +
    `gives ${percent(kappa.minimizer[top])} to ${namesOf(state)[top]}, whose true probability ` +
    `is ${percent(state.eta[top])}.` +
    (still.length ? ` There is almost no gradient from ${named(still).replace("Cr", "cr")}.` : "")
  );
}

/** @param {View<State>} view */
function build(view) {
  const grid = html("div", { class: "lw-ordinal" });
  const label = {
    get: (/** @type {State} */ state) => String((state.label ?? -1) + 1),
    set: (/** @type {string} */ it) => ({ label: it === "0" ? null : Number(it) - 1 }),
  };
  view.add(
    panelRow(
      panel(
        "The truth η (drag it)",
        distributionInput(view, "eta", { label: "True probability", names: namesOf }),
      ),
      panel(
        "For the target and the gradient",
        controlRow(
          select(view, label, {
            label: "The label is",
            options: (state) => ["drawn from the truth (the average)", ...namesOf(state)],
          }),
        ),
        controlRow(
          select(view, "output", {
            label: "The model now says",
            options: {
              even: "even odds",
              sure: "99.9% for the lowest grade",
              truth: "exactly the truth",
            },
          }),
        ),
      ),
    ),
    grid,
    note(
      "Grey bars belong to the boundaries between grades. At each, EMD asks “this grade or " +
        "lower?” and CORN asks “having come this far, a higher one?”. Each gradient has its own " +
        "scale, and is drawn as the step that it causes. The kappa loss needs a batch, so it " +
        "also sees one clear case of each grade.",
    ),
  );
  const headings = [
    ["Target", "what the loss is given, in %"],
    ["Gradient", "up raises that logit"],
    ["Minimiser", "in %; lines mark the truth"],
  ].map(([title, hint]) => html("p", {}, html("b", {}, title), html("span", {}, hint)));
  view.on("draw", (state) => {
    view.colorGrades(state.eta.length);
    const all = describeAll(state);
    grid.replaceChildren(...headings, ...all.flatMap((loss) => lossRow(loss, state.eta)));
    view.say(finding(all, state));
  });
}

/**
 * @param {number[]} eta
 * @param {number | null} label
 * @param {State["output"]} output
 * @returns {Presets<State>[string]}
 */
function story(eta, label, output) {
  return ({ class_names }) => ({
    eta,
    label,
    output,
    class_names: class_names?.length === eta.length ? class_names : null,
  });
}

const TORN = [0.5, 0.05, 0.05, 0.05, 0.35];

export default defineWidget({
  title: "What does each ordinal loss make a model predict?",
  keys: ["eta", "label", "output", "class_names"],
  presets: {
    "Two peaks": story(TORN, null, "even"),
    "A clear grade 3": story([0, 0, 0, 1, 0], 3, "even"),
    "Sure and wrong": story(TORN, 4, "sure"),
    "Starting at the truth": story(TORN, null, "truth"),
  },
  build,
});
