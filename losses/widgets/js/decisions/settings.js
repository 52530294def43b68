// DecisionExplorer's settings, and what follows from them.

import { distanceMatrix } from "../maths/costs.js";
import { resizeCosts } from "../maths/resize.js";
import { classNames } from "../ui/format.js";

/** @import { Rule } from "../maths/rules.js" */
/** @import { Analysis, Choice, Method, Source } from "./outcomes.js" */

/**
 * @typedef {object} State
 * @property {[number | string, number[][]][]} probs Each lambda or name, with its probabilities.
 *   It is empty where the reader brings a file.
 * @property {number[][]} M
 * @property {string[] | null} class_names
 * @property {number} referral_grade
 * @property {number[] | null} prior
 * @property {number} lambd
 * @property {string | null} model
 * @property {Method | "auto"} calibration
 * @property {"all" | "half" | boolean[]} fit_rows
 * @property {Rule} decision
 * @property {number | null} threshold
 * @property {number | null} sensitivity If set, it decides the threshold.
 * @property {string} _file The key of the reader's file in `files.js`.
 */

/** @type {Record<Method, string>} */
export const METHODS = { none: "None", temperature: "Temperature", bias: "Temperature and biases" };

/** The sensitivity that a preset promises. */
export const SENSITIVITY = 0.9;

/** @param {State} state */
export const namesOf = (state) => classNames(state.class_names, state.M.length);

/** The lowest grade to refer. Python may have shrunk the matrix. @param {State} state */
export const gradeOf = (state) => Math.min(state.referral_grade, state.M.length - 1);

/** Whether the costs are the reader's own, and not the default. @param {number[][]} M */
export function isTyped(M) {
  const plain = distanceMatrix(M.length, 2);
  return M.some((row, i) => row.some((cost, j) => Math.abs(cost - plain[i][j]) > 1e-6));
}

/**
 * The settings for another number of grades.
 * @param {number} size
 * @param {State} state
 */
export function resize(size, { M }) {
  const costs = isTyped(M) ? resizeCosts(M, size) : distanceMatrix(size, 2);
  return { M: costs, referral_grade: Math.floor(size / 2), prior: null };
}

/**
 * The models' lambdas, or null if they have names.
 * @param {State["probs"]} probs
 */
export function lambdasOf(probs) {
  return typeof probs[0]?.[0] === "number" ? probs.map(([lambd]) => Number(lambd)) : null;
}

/** The place of the chosen model. @param {State} state */
export const sourceModel = ({ probs, model, lambd }) =>
  Math.max(0, probs.findIndex(([key]) => key === (model ?? lambd)));

/**
 * What the settings come to for one model: an automatic calibration is chosen, and a sensitivity
 * becomes a threshold. Neither is stored, so each follows every other setting.
 * @param {State} state
 * @param {Analysis} analysis
 */
export function planOf(state, analysis, model = sourceModel(state)) {
  const { calibration, decision: rule, M, prior, sensitivity } = state;
  const [grade, holdOut] = [gradeOf(state), state.fit_rows !== "all"];
  const method = calibration === "auto" ? analysis.bestMethod(model, holdOut) : calibration;
  /** @type {Source} */
  const source = { model, method, holdOut };
  const promise = sensitivity === null ? null : analysis.promise(source, grade, sensitivity);
  /** @type {Choice} */
  const choice = { rule, M, prior, grade, threshold: (promise ?? state).threshold };
  return { source, choice, promise };
}

/** @typedef {ReturnType<typeof planOf>} Plan */
