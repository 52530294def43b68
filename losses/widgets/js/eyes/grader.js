// One loss's linear models, one for each fold, and the grades that they give to held-out patients.
// A change to any number here changes what old links show.

import { baseTarget } from "../maths/regularized.js";
import { argmax, argmin, range, sum, transpose } from "../maths/vectors.js";
import { Linear, softmaxInto } from "../playground/network.js";
import { OPTIMIZERS } from "../playground/optimizers.js";
import { Trainer } from "../playground/trainer.js";
import { GRADES, REPEATS } from "./settings.js";

/** @import { Eyes } from "./data.js" */
/** @import { Decision, Settings } from "./settings.js" */

export const STEPS = 100;
export const RATE = 0.05;
export const DECAY = 0.1;

const SIZE = GRADES.length;
const EACH_GRADE = range(SIZE);

/**
 * All that training depends on. Settings that make the same loss give equal recipes.
 * @param {Pick<Settings, "base_loss" | "gamma" | "lambd" | "oversampling" | "M">} settings
 */
export function recipeOf({ base_loss, gamma, lambd, oversampling, M }) {
  const smoothed = base_loss === "ls" || base_loss === "gls";
  return {
    gamma: base_loss === "focal" ? gamma : 0,
    targets: smoothed ? EACH_GRADE.map((grade) => baseTarget(base_loss, grade, SIZE)) : undefined,
    costs: M.map((row) => row.map((cost) => lambd * cost)),
    repeats: REPEATS[oversampling],
    // The cost term makes the loss larger, so a fixed decay would restrain the weights less.
    decay: DECAY * (1 + (lambd * Math.max(...M.flat())) / 10),
  };
}

/** @typedef {ReturnType<typeof recipeOf>} Recipe */

/** @param {Eyes} eyes @param {number[]} rows @param {Recipe} recipe */
function startTrainer({ inputs, labels, width }, rows, { gamma, targets, costs, repeats, decay }) {
  // Repeating a row multiplies both terms of its loss, and the mean is then over more rows.
  const growth = sum(rows.map((row) => repeats[labels[row]])) / rows.length;
  const alpha = repeats.map((times) => times / growth);
  const M = costs.map((row, grade) => row.map((cost) => alpha[grade] * cost));
  const network = new Linear(width, SIZE);
  const adam = OPTIMIZERS.adam(RATE, network.weights.length);
  /** @type {import("../playground/optimizers.js").Update} */
  const update = (weights, gradient) => {
    for (let k = 0; k < width * SIZE; k++) gradient[k] += decay * weights[k]; // not the biases
    adam(weights, gradient);
  };
  const terms = { alpha, gamma, targets, lambd: 1, M };
  return new Trainer({ inputs, labels, rows }, terms, network, update);
}

/**
 * The thresholds on the expected grade that give each grade as often as these labels have it.
 * @param {number[]} expected @param {number[]} labels
 */
function matchingCuts(expected, labels) {
  const sorted = Float64Array.from(expected).sort();
  return range(SIZE - 1).map((grade) => sorted[labels.filter((it) => it <= grade).length - 1]);
}

/**
 * The mean of `values` under the probabilities `p`. Unlike `dot`, it makes no array, which matters
 * as each frame takes some 20,000 of them.
 * @param {number[]} values @param {ArrayLike<number>} p
 */
function meanOf(values, p) {
  let mean = 0;
  for (let grade = 0; grade < SIZE; grade++) mean += p[grade] * values[grade];
  return mean;
}

export class Grader {
  /** @type {{ steps: number, probs: number[][], byCuts: number[] } | undefined} */
  #predicted;

  /** @param {Eyes} eyes @param {Recipe} recipe */
  constructor(eyes, recipe) {
    this.eyes = eyes;
    this.trainers = eyes.folds.map(({ training }) => startTrainer(eyes, training, recipe));
  }

  /**
   * For each rule, the grade that each photograph gets from the model that never saw its patient.
   * @param {number[][]} M
   * @returns {Record<Decision, number[]>}
   */
  answers(M) {
    const steps = sum(this.trainers.map((trainer) => trainer.steps));
    if (this.#predicted?.steps !== steps) this.#predicted = { steps, ...this.#predict() };
    const { probs, byCuts } = this.#predicted;
    const columns = transpose(M);
    return {
      argmax: probs.map(argmax),
      min_cost: probs.map((p) => argmin(columns.map((costs) => meanOf(costs, p)))),
      cut_points: byCuts,
    };
  }

  #predict() {
    const { inputs, labels, folds } = this.eyes;
    /** @type {number[][]} */
    const probs = Array(labels.length);
    /** @type {number[]} */
    const byCuts = Array(labels.length);
    const p = new Float64Array(SIZE);
    folds.forEach(({ training, heldOut }, fold) => {
      const { network } = this.trainers[fold];
      const probsOf = (/** @type {number} */ row) => softmaxInto(network.forward(inputs, row), p);
      const expected = training.map((row) => meanOf(EACH_GRADE, probsOf(row)));
      const cuts = matchingCuts(expected, training.map((row) => labels[row]));
      for (const row of heldOut) {
        probs[row] = Array.from(probsOf(row));
        const mean = meanOf(EACH_GRADE, probs[row]);
        byCuts[row] = cuts.filter((cut) => cut < mean).length;
      }
    });
    return { probs, byCuts };
  }
}
