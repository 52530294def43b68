// Two sets of answers for the same photographs: their scores, and how far those differ by chance.

import { dot, sum } from "../maths/vectors.js";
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
// One fold's patients train the other folds' models, which adds variance. The lab's intervals for
// folds, in `_scoring/intervals.py`, use the same factor.
const FOLDED_VARIANCE = 1.25;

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
 * Half the 95% interval of a difference, by the jackknife.
 * @param {number[]} gaps The difference with each patient left out.
 */
function marginOf(gaps) {
  const mean = sum(gaps) / gaps.length;
  const squares = gaps.map((gap) => (gap - mean) ** 2);
  const total = sum(squares);
  // A handful of patients can all favour one side by luck, so count one more of typical influence.
  const oneMore = total && dot(squares, squares) / total;
  return NORMAL_95 * Math.sqrt(FOLDED_VARIANCE * (1 - 1 / gaps.length) * total + oneMore);
}

/**
 * Each score of both, with an interval for the difference. Whole patients are left out, since their
 * photographs are alike, and the same one from both sets, since their mistakes are alike.
 * @param {Scored} base @param {Scored} yours
 */
export function compare(base, yours) {
  /** @type {(pick: (scores: Scored["scores"]) => number) => Pair} */
  const pair = (pick) => {
    const values = { base: pick(base.scores), yours: pick(yours.scores) };
    const gaps = yours.leftOut.map((scores, k) => pick(scores) - pick(base.leftOut[k]));
    return gaps.length ? { ...values, margin: marginOf(gaps) } : values;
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
