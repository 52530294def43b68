// The ordinal losses: the target that each is given, its gradient in the logits, and its minimiser.
// Distances between grades are squared and not normalised.

import { distanceMatrix, expectedCosts } from "./costs.js";
import { dot, lowest, normalize, range, softmax, sum, transpose } from "./vectors.js";

/**
 * `q` is a distribution of labels (one-hot for a single label) and `p` the model's output.
 * @typedef {object} OrdinalLoss
 * @property {(q: number[]) => number[]} target A number for each grade, or for each boundary.
 * @property {(q: number[], p: number[]) => number[]} gradient The mean over those labels.
 * @property {(eta: number[]) => number[]} minimizer
 */

/** @param {number[]} like */
const squared = (like) => distanceMatrix(like.length, 2, false);

/** @param {number[]} values */
const same = (values) => values;

/** @type {(a: number[], b: number[]) => number[]} */
const minus = (a, b) => a.map((value, j) => value - b[j]);

/** The probability of each grade or a higher one. @param {number[]} p */
const atLeast = (p) => p.map((_, k) => sum(p.slice(k)));

/** The probability of lying above each boundary. @param {number[]} p */
const above = (p) => atLeast(p).slice(1);

/** The probability of lying below each boundary. @param {number[]} p */
const atMost = (p) => p.slice(1).map((_, k) => sum(p.slice(0, k + 1)));

/** P(grade > k | grade >= k), or NaN where grade k is never reached. @param {number[]} p */
const climbs = (p) => above(p).map((share, k) => share / atLeast(p)[k]);

/** @param {number[]} q */
function blurred(q) {
  const targets = squared(q).map((row) => softmax(row.map((cost) => -cost)));
  return transpose(targets).map((column) => dot(q, column));
}

/**
 * The gradient in the logits, from the gradient in the probabilities.
 * @param {number[]} p
 * @param {number[]} slopes
 */
function throughSoftmax(p, slopes) {
  return p.map((value, j) => value * (slopes[j] - dot(p, slopes)));
}

/**
 * Minimises sum_j c_j (-log(1 - p_j)). The slope c_j / (1 - p_j) is then one number, `level`, for
 * every grade in use, and a grade whose expected cost c_j is above that level gets nothing.
 * @param {number[]} eta
 */
function classDistanceMinimizer(eta) {
  const costs = expectedCosts(eta, squared(eta));
  const rising = costs.toSorted((a, b) => a - b);
  const levels = range(costs.length - 1).map((k) => sum(rising.slice(0, k + 2)) / (k + 1));
  const level = Math.min(...levels);
  return costs.map((cost) => Math.max(0, 1 - cost / level));
}

/**
 * Kappa belongs to a batch. Here that is the case, then one clear case of each grade.
 * @param {number[]} q
 * @returns The expected cost of each answer for each case, and for a case drawn at random.
 */
function kappaBatch(q) {
  const costs = [expectedCosts(q, squared(q)), ...squared(q)];
  return { costs, chance: transpose(costs).map((column) => sum(column) / costs.length) };
}

/**
 * With the clear cases answered rightly, the loss is (costs . p) / (chance . (p + 1)).
 * @param {number[]} q
 * @param {number[]} p
 */
function kappaGradient(q, p) {
  const { costs, chance } = kappaBatch(q);
  const byChance = dot(chance, p) + sum(chance);
  const loss = dot(costs[0], p) / byChance;
  return throughSoftmax(p, costs[0].map((cost, j) => (cost - loss * chance[j]) / byChance));
}

/**
 * The loss is a ratio of two linear functions. Given its value, each case takes the answer with the
 * least cost - loss × chance, which lowers the value until it settles (Dinkelbach's method).
 * @param {number[]} eta
 */
function kappaMinimizer(eta) {
  const { costs, chance } = kappaBatch(eta);
  for (let loss = 1; ; ) {
    const answers = costs.map((row) => lowest(row.map((cost, j) => cost - loss * chance[j])));
    const next = sum(answers.map(([j], n) => costs[n][j])) / sum(answers.map(([j]) => chance[j]));
    if (next > loss - 1e-12) return normalize(eta.map((_, j) => Number(answers[0].includes(j))));
    loss = next;
  }
}

/** @satisfies {Record<string, OrdinalLoss>} */
const ORDINAL_LOSSES = {
  ce: { target: same, gradient: (q, p) => minus(p, q), minimizer: same },
  sord: { target: blurred, gradient: (q, p) => minus(p, blurred(q)), minimizer: blurred },
  emd: {
    target: atMost,
    gradient(q, p) {
      const gaps = minus(above(p), above(q));
      return throughSoftmax(p, p.map((_, j) => 2 * sum(gaps.slice(0, j))));
    },
    minimizer: same,
  },
  corn: {
    target: climbs,
    // In its own logits, one for each boundary.
    gradient: (q, p) => climbs(p).map((climb, k) => atLeast(q)[k] * climb - above(q)[k]),
    minimizer: same,
  },
  cdw: {
    target: same,
    gradient(q, p) {
      const costs = expectedCosts(q, squared(q));
      return throughSoftmax(p, costs.map((cost, j) => cost / (1 - p[j])));
    },
    minimizer: classDistanceMinimizer,
  },
  kappa: { target: same, gradient: kappaGradient, minimizer: kappaMinimizer },
};

/**
 * One loss's target, gradient and minimiser.
 * @param {keyof typeof ORDINAL_LOSSES} name
 * @param {number[]} eta
 * @param {number[]} q
 * @param {number[]} p With no entry of exactly 0 or 1, as a softmax gives it.
 */
export function describeLoss(name, eta, q, p) {
  const { target, gradient, minimizer } = ORDINAL_LOSSES[name];
  return { target: target(q), gradient: gradient(q, p), minimizer: minimizer(eta) };
}
