// DetectionExplorer: a detector's finds and mistakes on one image, and the source of its gradient.

import {
  HARD,
  detections,
  gradientShares,
  readMap,
  readProbabilities,
} from "../maths/detection.js";
import { barList } from "../ui/bars.js";
import { note, panel, panelRow } from "../ui/chart.js";
import { controlRow, slider } from "../ui/controls.js";
import { color, html } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { defineWidget } from "../ui/view.js";
import { Picture, key } from "./picture.js";

/** @import { Presets, View } from "../ui/view.js" */
/**
 * @typedef {{ image: string[], target: string[], logits: [number, string[]][], alpha: number,
 *   gamma: number, threshold: number }} State
 */

const THRESHOLDS = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45,
  0.5, 0.6, 0.7, 0.8, 0.9,
];
const MOST_CROSSES = 150; // more would hide the image, so false alarms are then only coloured
const LEAST_DISC = 0.002; // the share of the gradient from which a pixel gets a disc

/** @param {State} state */
function maps({ logits, gamma, target }) {
  const [, rows] = logits.find(([trained]) => trained === gamma) ?? logits[0];
  return { probs: readProbabilities(rows), target: readMap(target) };
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {Picture} picture
 * @param {ReturnType<typeof detections>} places
 * @param {string[]} image
 * @param {string} description
 */
function drawDetections(picture, { found, missed, alarms }, image, description) {
  const levels = readMap(image).map((value) => value + 128);
  picture.draw(levels, image.length, description, alarms);
  if (alarms.length <= MOST_CROSSES) for (const i of alarms) picture.mark("alarm", i, 0.008);
  for (const i of missed) picture.mark("missed", i, 0.017);
  for (const i of found) picture.mark("found", i, 0.02);
}

/**
 * @param {Picture} picture
 * @param {number[]} shares
 * @param {number} height
 * @param {string} description
 */
function drawGradient(picture, shares, height, description) {
  // Black at a thirtieth of an even share, and white at thirty times one.
  const level = (/** @type {number} */ share) => 128 + 85 * Math.log10(share * shares.length);
  picture.draw(shares.map(level), height, description);
  shares.forEach((share, i) => {
    if (share >= LEAST_DISC) picture.mark("share", i, 0.11 * Math.sqrt(share));
  });
}

/** @param {View<State>} view */
function build(view) {
  const [photograph, gradient] = [new Picture(), new Picture()];
  const [legend, bars] = [html("p", { class: "lw-map-keys" }), html("div")];
  const gammas = view.state.logits.map(([gamma]) => gamma);
  const models = slider(view, "gamma", { label: "γ in training", stops: gammas, only: gammas });
  models.hidden = gammas.length === 1;
  view.add(
    controlRow(
      models,
      slider(view, "threshold", { label: "Threshold", stops: THRESHOLDS, limits: [0, 1] }),
    ),
    view.readout,
    panel("Detections", photograph.element, legend),
    panelRow(
      panel(
        "Where the gradient comes from",
        gradient.element,
        note("Brighter pixels supply more. The largest shares are drawn as discs, by area."),
      ),
      panel(
        "Share of the gradient",
        bars,
        note(
          `Hard: the ${percent(HARD)} of background pixels that the model finds most like a ` +
            "lesion. Easy: all the others. The threshold plays no part in training.",
        ),
      ),
    ),
  );
  view.on("draw", (state) => {
    const { probs, target } = maps(state);
    const places = detections(probs, target, state.threshold);
    const { pixels, lesions, hard, easy } = gradientShares(probs, target, state.gamma, state.alpha);
    const [found, missed] = [places.found.length, places.missed.length];
    const alarms = counted(places.alarms.length, "false alarm");
    const finds = `${number(found)} of ${counted(found + missed, "lesion")}, with ${alarms}`;
    const source = `The easy background supplies ${percent(easy)} of the gradient.`;

    drawDetections(photograph, places, state.image, `The model finds ${finds}.`);
    legend.replaceChildren(
      key("found", `${number(found)} found`),
      key("missed", `${number(missed)} missed`),
      key("alarm", alarms),
    );
    drawGradient(gradient, pixels, state.image.length, source);
    const paint = (/** @type {number} */ i) => color(["decision", "cost", "ce"][i]);
    const names = ["lesions", "hard background", "easy background"];
    bars.replaceChildren(barList([lesions, hard, easy], names, { paint }));
    const loss = state.gamma ? `focal loss with γ = ${number(state.gamma)}` : "cross-entropy";
    view.say(
      `At a threshold of ${number(state.threshold)}, the model trained on ${loss} finds ` +
        `${finds}. ${source}`,
    );
  });
}

/**
 * The trained gamma that is nearest to a wish.
 * @param {State} state
 * @param {number} wish
 */
function nearest({ logits }, wish) {
  const gammas = logits.map(([gamma]) => gamma);
  return gammas.reduce((a, b) => (Math.abs(b - wish) < Math.abs(a - wish) ? b : a));
}

/**
 * The highest threshold on the slider that finds half of the lesions, or else its lowest.
 * @param {State} state
 */
function findingHalf(state) {
  const { probs, target } = maps(state);
  const lesions = probs.filter((_, i) => target[i] === 1).sort((a, b) => b - a);
  const middle = lesions[Math.ceil(lesions.length / 2) - 1];
  return THRESHOLDS.filter((threshold) => threshold <= middle).at(-1) ?? THRESHOLDS[0];
}

/** @type {Presets<State>} */
const presets = {
  "No focusing": (state) => ({ gamma: nearest(state, 0), threshold: 0.5 }),
  "The paper’s γ = 2": (state) => ({ gamma: nearest(state, 2), threshold: 0.5 }),
  "Find half of the lesions": (state) => ({ threshold: findingHalf(state) }),
};

export default defineWidget({
  title: "Which lesions are found, and which pixels does the model learn from?",
  keys: ["image", "target", "logits", "alpha", "gamma", "threshold"],
  presets,
  build,
});
