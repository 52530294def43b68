// The settings, their limits (those of the Python traits) and their link.

import { RULE_LABELS } from "../maths/rules.js";
import { fieldsOf, linkFormat } from "../ui/link.js";

/** @typedef {keyof typeof DECISIONS} Decision */
/**
 * @typedef {object} Settings
 * @property {string} base_loss
 * @property {number} gamma
 * @property {number} lambd
 * @property {string} oversampling
 * @property {number[][]} M
 * @property {string[] | null} class_names
 * @property {Decision} decision
 * @property {import("./data.js").Packed} _eyes
 */

export const GRADES = ["none", "mild", "moderate", "severe", "proliferative"];

export const DECISIONS = {
  argmax: RULE_LABELS.argmax,
  min_cost: RULE_LABELS.min_cost,
  cut_points: "Cut-points",
};

/** How often training counts a photograph of each grade. @type {Record<string, number[]>} */
export const REPEATS = { none: [1, 1, 1, 1, 1], authors: [1, 2, 1, 6, 7] };

/** Each value with its text. @type {Record<string, Record<string, string>>} */
export const CHOICES = {
  base_loss: {
    ce: "Cross-entropy",
    focal: "Focal loss",
    ls: "Label smoothing",
    gls: "Gaussian smoothing",
  },
  oversampling: { none: "No", authors: `× ${REPEATS.authors.join(", ")}` },
  decision: DECISIONS,
};

/** @type {Record<string, [number, number]>} */
export const RANGES = { gamma: [0, 10], lambd: [0, 1000] };

/** @type {import("../ui/link.js").Layout<Settings>} */
const LAYOUT = {
  name: "eyes",
  prefix: "eyes.",
  version: "1",
  implied: { 1: {} },
  ranges: RANGES,
  choices: CHOICES,
  countClasses: () => GRADES.length,
};

export const FIELDS = /** @type {(keyof Settings)[]} */ (fieldsOf(LAYOUT));
export const LINK = linkFormat(LAYOUT);

/** @param {Settings} settings */
export function namesOf({ class_names }) {
  return class_names ?? GRADES;
}
