// The settings and their limits, which are those of the Python traits.

import { distanceMatrix } from "../maths/costs.js";
import { RULE_LABELS } from "../maths/rules.js";
import { fieldsOf } from "../ui/link.js";
import { LOSSES } from "./criterion.js";
import { DATASETS } from "./data.js";
import { MODELS } from "./network.js";

/** @import { Rule } from "../maths/rules.js" */

/**
 * @typedef {object} Settings
 * @property {string} dataset
 * @property {number} imbalance
 * @property {number} noise
 * @property {number} seed
 * @property {string} loss
 * @property {number} gamma
 * @property {string} class_weights
 * @property {number} lambd
 * @property {number[][]} M
 * @property {string[] | null} class_names
 * @property {string} model
 * @property {string} optimizer
 * @property {number} lr
 * @property {Rule} decision
 * @property {Rule} baseline_decision
 */

/** @param {Record<string, {label: string}>} table */
const labels = (table) => Object.fromEntries(Object.entries(table).map(([k, v]) => [k, v.label]));

/** Each value with its text. @type {Record<string, Record<string, string>>} */
export const CHOICES = {
  dataset: labels(DATASETS),
  model: labels(MODELS),
  loss: labels(LOSSES),
  class_weights: {
    none: "None",
    balanced: "Inverse frequency",
    boosted: "Inverse, boosted",
    effective: "Effective number",
  },
  optimizer: { adam: "Adam", sgd: "SGD" },
  decision: RULE_LABELS,
  baseline_decision: RULE_LABELS,
};

/** @type {Record<string, [number, number]>} */
export const RANGES = {
  imbalance: [1, 100],
  noise: [0, 0.5],
  seed: [0, 2 ** 31 - 1],
  gamma: [0, 10],
  lambd: [0, 1000],
  lr: [1e-4, 10],
};

export const FIELDS = /** @type {(keyof Settings)[]} */ (
  fieldsOf({ ranges: RANGES, choices: CHOICES })
);

/** The settings that the first links and placeholders lack, with the values that they meant. */
export const ADDED = { model: "network", class_names: null };

/**
 * The reader's names if they fit the data set, and otherwise its own.
 * @param {Settings} settings
 */
export function namesOf({ dataset, class_names }) {
  const { names } = DATASETS[dataset];
  return class_names?.length === names.length ? class_names : names;
}

/**
 * The matrix if it fits the data set, and otherwise the data set's usual one.
 * @param {{dataset: string, M: number[][]}} settings
 */
export function fittedCosts({ dataset, M }) {
  const size = DATASETS[dataset].names.length;
  return M.length === size ? M : distanceMatrix(size, dataset === "grades" ? 2 : 0);
}
