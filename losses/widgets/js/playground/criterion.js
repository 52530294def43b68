// The playground's losses. Each is `alpha[y] * focal + lambd * cost` with some parts switched off.

import { focalPull } from "../maths/focal.js";
import { sum } from "../maths/vectors.js";
import { softmaxInto } from "./network.js";

/** @typedef {import("./settings.js").Settings} Settings */

export const BOOST = 1.8;
export const BETA = 0.99;

/** @type {Record<string, {label: string, base: "ce" | "focal" | null, costs: boolean}>} */
export const LOSSES = {
  ce: { label: "Cross-entropy", base: "ce", costs: false },
  focal: { label: "Focal loss", base: "focal", costs: false },
  cost: { label: "Cost alone", base: null, costs: true },
  regularized: { label: "Regularised", base: "ce", costs: true },
  regularized_focal: { label: "Regularised focal", base: "focal", costs: true },
};

/**
 * As `compute_class_weights` and `effective_number_weights`; an absent class gets 0.
 * @param {string} scheme
 * @param {number[]} counts
 */
export function classWeights(scheme, counts) {
  if (scheme === "none") return counts.map(() => 1);
  if (scheme === "effective") {
    const raw = counts.map((count) => count && (1 - BETA) / (1 - BETA ** count));
    return raw.map((weight) => (weight * counts.length) / sum(raw));
  }
  const present = counts.filter(Boolean).sort((a, b) => a - b);
  const median = (present[(present.length - 1) >> 1] + present[present.length >> 1]) / 2;
  const boost = scheme === "boosted" ? BOOST : 1;
  return counts.map(
    (count) => count && (sum(counts) / (present.length * count)) * (count < median ? boost : 1),
  );
}

/**
 * What a loss needs of the settings, with the unused ones set to neutral values.
 * @param {Settings} settings
 * @param {number[]} counts The labels per class.
 */
export function lossTerms(settings, counts) {
  const { base, costs } = LOSSES[settings.loss];
  return {
    alpha: base ? classWeights(settings.class_weights, counts) : counts.map(() => 0),
    gamma: base === "focal" ? settings.gamma : 0,
    lambd: !costs ? 0 : base ? settings.lambd : 1,
    M: costs ? settings.M : counts.map(() => counts.map(() => 0)),
  };
}

/**
 * `targets[y]` is a smoothed label to use in place of y. It goes with a gamma of 0.
 * @typedef {ReturnType<typeof lossTerms> & { targets?: number[][] }} Terms
 */

/**
 * One example's gradient with respect to its logits, written into `out`.
 * @param {Terms} terms @param {Float64Array} logits @param {number} label @param {Float64Array} out
 */
export function logitGradient({ alpha, gamma, lambd, M, targets }, logits, label, out) {
  const p = softmaxInto(logits, out);
  // Focal loss's gradient is cross-entropy's, `p - one_hot`, times this factor.
  const factor = gamma === 0 ? 1 : p[label] < 1 ? focalPull(p[label], gamma) / (1 - p[label]) : 0;
  const pull = alpha[label] * factor;
  const costs = M[label];
  let expected = 0;
  for (let j = 0; j < p.length; j++) expected += costs[j] * p[j];
  for (let j = 0; j < p.length; j++) out[j] = p[j] * (pull + lambd * (costs[j] - expected));
  if (targets) for (let j = 0; j < p.length; j++) out[j] -= pull * targets[label][j];
  else out[label] -= pull;
  return out;
}
