// DetectionExplorer: a detector's finds and mistakes on one image, and the source of its gradient.

import {
  HARD,
  averagePrecision,
  detections,
  gradientShares,
  readMap,
  readProbabilities,
} from "../maths/detection.js";
import { barList } from "../ui/bars.js";
import { note, panel, panelRow } from "../ui/chart.js";
import { controlRow, select, slider } from "../ui/controls.js";
import { color, html } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { defineWidget } from "../ui/view.js";
import { Picture, key, swatch } from "./picture.js";

/** @import { Binding } from "../ui/controls.js" */
/** @import { Presets, View } from "../ui/view.js" */
/**
 * @typedef {[gamma: number, rows: string[], bias?: number | null]} Detector
 * @typedef {{ image: string[], target: string[], logits: Detector[], alpha: number,
 *   gamma: number, bias: number | null, threshold: number }} State
 */

const THRESHOLDS = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45,
  0.5, 0.6, 0.7, 0.8, 0.9,
];
const MOST_MARKS = 150; // more would hide the image, so the pixels are then only painted
const LEAST_DISC = 0.002; // the share of the gradient from which a pixel gets a disc

/** @param {State} state */
function maps({ logits, gamma, bias, target }) {
  const [, rows] = logits.find((it) => it[0] === gamma && (it[2] ?? null) === bias) ?? logits[0];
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
 * Paints the pixels, and marks them too if the lesions are a few dots. Returns the legend.
 * @param {Picture} picture
 * @param {ReturnType<typeof detections>} places
 * @param {string[]} image
 * @param {string} description
 */
function drawDetections(picture, { found, missed, alarms }, image, description) {
  const levels = readMap(image).map((value) => value + 128);
  picture.draw(levels, image.length, description, [
    ["found", found],
    ["missed", missed],
    ["alarm", alarms],
  ]);
  const dots = found.length + missed.length <= MOST_MARKS;
  if (dots) {
    if (alarms.length <= MOST_MARKS) for (const i of alarms) picture.mark("alarm", i, 0.008);
    for (const i of missed) picture.mark("missed", i, 0.017);
    for (const i of found) picture.mark("found", i, 0.02);
  }
  const entry = dots ? key : swatch;
  return [
    entry("found", `${number(found.length)} found`),
    entry("missed", `${number(missed.length)} missed`),
    entry("alarm", counted(alarms.length, "false alarm")),
  ];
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

/**
 * The controls that pick a detector. A setting with only one trained value gets none.
 * @param {View<State>} view
 */
function detectorControls(view) {
  const gammas = [...new Set(view.state.logits.map(([gamma]) => gamma))];
  const biases = [...new Set(view.state.logits.map(([, , bias]) => bias ?? 0))];
  /** @type {Binding<State, string>} */
  const place = {
    get: ({ bias }) => String(biases.indexOf(bias ?? 0)),
    set: (index) => ({ bias: biases[Number(index)] }),
  };
  const controls = [];
  if (gammas.length > 1) {
    controls.push(slider(view, "gamma", { label: "γ in training", stops: gammas, only: gammas }));
  }
  if (biases.length > 1) {
    const options = () => biases.map((bias) => number(bias));
    controls.push(select(view, place, { label: "Starting bias", options }));
  }
  return controls;
}

/** @param {View<State>} view */
function build(view) {
  const [photograph, gradient] = [new Picture(), new Picture()];
  const [legend, bars] = [html("p", { class: "lw-map-keys" }), html("div")];
  view.add(
    controlRow(
      ...detectorControls(view),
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
    const finds = `${number(found)} of ${counted(found + missed, "lesion pixel")}, with ${alarms}`;
    const source = `The easy background supplies ${percent(easy)} of the gradient.`;

    legend.replaceChildren(
      ...drawDetections(photograph, places, state.image, `The model finds ${finds}.`),
    );
    drawGradient(gradient, pixels, state.image.length, source);
    const paint = (/** @type {number} */ i) => color(["decision", "cost", "ce"][i]);
    const names = ["lesions", "hard background", "easy background"];
    bars.replaceChildren(barList([lesions, hard, easy], names, { paint }));
    const loss = state.gamma ? `focal loss with γ = ${number(state.gamma)}` : "cross-entropy";
    const start = state.bias === null ? "" : ` from a bias of ${number(state.bias)}`;
    const score = averagePrecision(probs, target).toFixed(2);
    view.say(
      `At a threshold of ${number(state.threshold)}, the model trained on ${loss}${start} finds ` +
        `${finds}. Over all thresholds, its average precision is ${score}. ${source}`,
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
  keys: ["image", "target", "logits", "alpha", "gamma", "bias", "threshold"],
  added: { bias: null },
  presets,
  build,
});
