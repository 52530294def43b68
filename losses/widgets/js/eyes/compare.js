// Two sets of answers for the same photographs: their scores, and how far those differ by chance.

import { sum } from "../maths/vectors.js";
import { emptyConfusion, scoreConfusion } from "../scores.js";

/** @import { Eyes } from "./data.js" */

/**
 * One score of both sets.
 * @typedef {object} Pair
 * @property {number} base
 * @property {number} yours
 * @property {number} [margin] Half the 95% interval of their difference.
 */

const NORMAL_95 = 1.96;

/**
 * The confusion matrix and its scores. With `noise`, also the scores with each patient left out.
 * @param {Eyes} eyes @param {number[]} answers @param {number[][]} M @param {boolean} noise
 */
export function scoreAnswers({ labels, byPatient }, answers, M, noise) {
  const confusion = emptyConfusion(M.length);
  /** @type {(rows: number[], change: number) => void} */
  const count = (rows, change) => {
    for (const row of rows) confusion[labels[row]][answers[row]] += change;
  };
  for (const rows of byPatient) count(rows, 1);
  const leftOut = (noise ? byPatient : []).map((rows) => {
    count(rows, -1);
    const scores = scoreConfusion(confusion, M);
    count(rows, 1);
    return scores;
  });
  return { confusion, scores: scoreConfusion(confusion, M), leftOut };
}

/** @typedef {ReturnType<typeof scoreAnswers>} Scored */

/**
 * Each score of both, with a jackknife's interval for the difference. It leaves out whole patients,
 * whose photographs are alike, and the same one from both sets, whose mistakes are alike.
 * @param {Scored} base @param {Scored} yours
 */
export function compare(base, yours) {
  /** @type {(pick: (scores: Scored["scores"]) => number) => Pair} */
  const pair = (pick) => {
    const values = { base: pick(base.scores), yours: pick(yours.scores) };
    const gaps = yours.leftOut.map((scores, k) => pick(scores) - pick(base.leftOut[k]));
    if (!gaps.length) return values;
    const mean = sum(gaps) / gaps.length;
    const variance = (1 - 1 / gaps.length) * sum(gaps.map((gap) => (gap - mean) ** 2));
    return { ...values, margin: NORMAL_95 * Math.sqrt(variance) };
  };
  return {
    kappa: pair((scores) => scores.kappa),
    cost: pair((scores) => scores.cost),
    recall: base.confusion.map((_, grade) => pair((scores) => scores.recall[grade])),
    confusions: [base.confusion, yours.confusion],
  };
}

/**
 * How yours stands against the base.
 * @param {Pair} pair
 * @param {1 | -1} better The direction in which the score improves.
 * @returns {"better" | "worse" | "within noise"}
 */
export function judge({ base, yours, margin = Infinity }, better = 1) {
  if (Math.abs(yours - base) <= margin) return "within noise";
  return Math.sign(yours - base) === better ? "better" : "worse";
}
