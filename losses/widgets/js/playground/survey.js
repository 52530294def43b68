// Classify every cell of the grid, by the true posterior or by a network, and score the result.

import { RULES } from "../maths/rules.js";
import { sum } from "../maths/vectors.js";
import { emptyConfusion, scoreConfusion } from "../scores.js";
import { cheapest, traceBoundary } from "./boundary.js";
import { softmaxInto } from "./network.js";

/** @import { Rule } from "../maths/rules.js" */
/** @import { Trainer } from "./trainer.js" */

// Far beyond any weight that training on inputs of a few units should reach.
const BLOWN_UP = 1e6;

/**
 * The decision in each cell, its boundary, and its confusion matrix against the true classes.
 * @param {Float64Array} beliefs The probabilities to decide by; a cell's may be scaled.
 * @param {number[][]} R The matrix of the rule.
 * @param {Float64Array} joint From `jointProbabilities`.
 */
function classify(beliefs, R, joint) {
  const size = R.length;
  const risks = new Float64Array(joint.length);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      const cost = R[i][j];
      if (cost === 0) continue;
      for (let at = 0; at < risks.length; at += size) risks[at + j] += beliefs[at + i] * cost;
    }
  }
  const decisions = cheapest(risks, size);
  const confusion = emptyConfusion(size);
  for (let cell = 0; cell < decisions.length; cell++) {
    for (let i = 0; i < size; i++) confusion[i][decisions[cell]] += joint[cell * size + i];
  }
  return { decisions, confusion, boundary: traceBoundary(risks, decisions) };
}

/**
 * The least-cost decision under the true posterior: no classifier costs less.
 * @param {Float64Array} joint
 * @param {number[][]} M
 */
export function surveyOptimum(joint, M) {
  const { confusion, boundary } = classify(joint, M, joint);
  return { leastCost: scoreConfusion(confusion, M).cost, boundary };
}

/**
 * What a network decides and believes in each cell, and its scores against the true classes.
 * @param {Trainer} trainer
 * @param {import("./data.js").Points} points
 * @param {{centers: Float64Array, joint: Float64Array}} grid
 * @param {Rule} rule
 * @param {number[][]} M
 */
export function surveyModel(trainer, { labels, truths, counts }, { centers, joint }, rule, M) {
  const size = M.length;
  const probs = new Float64Array(joint.length);
  const p = new Float64Array(size);
  let misplaced = 0;
  for (let cell = 0, at = 0; at < joint.length; cell++, at += size) {
    softmaxInto(trainer.network.forward(centers, cell), p);
    let density = 0;
    for (let i = 0; i < size; i++) density += joint[at + i];
    for (let i = 0; i < size; i++) {
      probs[at + i] = p[i];
      misplaced += Math.abs(density * p[i] - joint[at + i]) / 2;
    }
  }
  const R = RULES[rule].matrix(M, counts);
  const { decisions, confusion, boundary } = classify(probs, R, joint);
  const beliefs = new Float32Array(decisions.length);
  decisions.forEach((decision, cell) => (beliefs[cell] = probs[cell * size + decision]));
  const sizes = trainer.gradientSizes();
  const total = sum(sizes);
  const gradientShares = sizes.map((gradient) => gradient && gradient / total);
  return {
    ...scoreConfusion(confusion, M),
    confusion,
    decisions,
    boundary,
    beliefs,
    gradientShares,
    wrongLabelShare: sum(gradientShares.filter((_, n) => labels[n] !== truths[n])),
    // The mean total variation distance between the network's probabilities and the true ones.
    probabilityError: misplaced,
    diverged: !trainer.network.weights.every((weight) => Math.abs(weight) < BLOWN_UP),
  };
}

/** @typedef {ReturnType<typeof surveyModel>} Survey */
