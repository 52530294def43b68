// ClinicExplorer: one mark for each patient, and one slider for how bad a miss is.

import { cheapestThreshold, ratesAt } from "./maths/threshold.js";
import { Drawing, panel } from "./ui/chart.js";
import { controlRow, slider } from "./ui/controls.js";
import { color, html, svg } from "./ui/dom.js";
import { percent } from "./ui/format.js";
import { defineWidget } from "./ui/view.js";

/** @import { View } from "./ui/view.js" */
/** @typedef {{ miss_cost: number }} State */
/** @typedef {{ path: string, style: string }} Mark */
/** @typedef {{ count: number, mark: Mark, text: string }} Outcome */

const PATIENTS = 500;
const ILL = 50;
const MISS_COSTS = [1, 2, 3, 5, 10, 20, 50];

// A mark is drawn from the middle of a square of side 10. Each mistake has a shape of its own.
const SIDE = 10;
/** @type {Record<string, Mark>} */
const MARKS = {
  right: { path: "m-2 0a2 2 0 0 0 4 0a2 2 0 0 0 -4 0", style: `fill: ${color("axis")}` },
  missed: { path: "m-3 -3l6 6m0 -6l-6 6", style: `stroke: ${color("alarm")}; stroke-width: 2` },
  needless: { path: "m0 -4l4 4l-4 4l-4 -4z", style: `fill: ${color("accent")}` },
};

/**
 * The clinic's mistakes when it decides by the least cost.
 * @param {number} missCost
 */
export function mistakes(missCost) {
  const prevalence = ILL / PATIENTS;
  const rates = ratesAt(cheapestThreshold(prevalence, missCost), prevalence);
  return {
    missed: Math.round(PATIENTS * rates.missed),
    needless: Math.round(PATIENTS * rates.falseAlarms),
  };
}

/**
 * Draws a group of patients in rows, one outcome after another.
 * @param {Drawing} drawing
 * @param {Outcome[]} outcomes
 */
function drawPatients(drawing, outcomes) {
  const columns = drawing.width < 500 ? 25 : 50;
  const scale = drawing.width / (columns * SIDE);
  const marks = outcomes.flatMap(({ count, mark }) => Array(count).fill(mark));
  const description = outcomes.map(({ count, text }) => `${count} ${text}`).join(", ");
  drawing.clear(Math.ceil(marks.length / columns) * SIDE * scale, description);
  marks.forEach(({ path, style }, i) => {
    const [x, y] = [i % columns, Math.floor(i / columns)].map((place) => SIDE * (place + 0.5));
    drawing.shape("path", { d: `M${x} ${y}${path}`, style, transform: `scale(${scale})` });
  });
}

/** @param {Outcome} outcome */
function keyEntry({ count, mark, text }) {
  const sample = svg("path", { d: `M${SIDE / 2} ${SIDE / 2}${mark.path}`, style: mark.style });
  const icon = svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, "aria-hidden": "true" }, sample);
  return html("span", {}, icon, html("b", {}, String(count)), ` ${text}`);
}

/**
 * Adds a titled group of patients, and returns the function that draws it.
 * @param {View<State>} view
 * @param {string} title
 */
function addGroup(view, title) {
  const [drawing, key] = [new Drawing(view), html("p", { class: "lw-clinic-key" })];
  view.add(panel(title, key, drawing.element));
  return (/** @type {Outcome[]} */ outcomes) => {
    drawPatients(drawing, outcomes);
    key.replaceChildren(...outcomes.map(keyEntry));
  };
}

/** @param {View<State>} view */
function build(view) {
  const control = slider(view, "miss_cost", {
    label: "One missed patient is as bad as",
    stops: MISS_COSTS,
    limits: [1, 1000],
    unit: (cost) => ` needless referral${cost === 1 ? "" : "s"}`,
  });
  view.body.classList.add("lw-clinic");
  view.add(controlRow(control));
  const drawIll = addGroup(view, `${ILL} patients who need a specialist`);
  const drawWell = addGroup(view, `${PATIENTS - ILL} patients who do not`);
  view.on("draw", ({ miss_cost }) => {
    const { missed, needless } = mistakes(miss_cost);
    drawIll([
      { count: missed, mark: MARKS.missed, text: "missed" },
      { count: ILL - missed, mark: MARKS.right, text: "referred" },
    ]);
    drawWell([
      { count: needless, mark: MARKS.needless, text: "referred needlessly" },
      { count: PATIENTS - ILL - needless, mark: MARKS.right, text: "sent home" },
    ]);
    view.say(
      `The clinic refers anyone whose chance of needing a specialist is above ` +
        `${percent(1 / (1 + miss_cost))}. It misses ${missed} of the ${ILL}, and ` +
        `${percent(1 - (missed + needless) / PATIENTS)} of its decisions are right.`,
    );
  });
}

export default defineWidget({
  title: "How bad is it to miss a patient?",
  keys: ["miss_cost"],
  presets: {},
  build,
});
