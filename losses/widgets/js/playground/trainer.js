// Full-batch training of one model on one loss.

import { logitGradient } from "./criterion.js";

/**
 * @typedef {object} Examples
 * @property {Float64Array} inputs One example's inputs after another's.
 * @property {number[]} labels
 * @property {number[]} rows The examples to train on.
 */

export class Trainer {
  /**
   * @param {Examples} examples
   * @param {import("./criterion.js").Terms} terms
   * @param {import("./network.js").Model} network
   * @param {import("./optimizers.js").Update} update
   */
  constructor(examples, terms, network, update) {
    this.examples = examples;
    this.terms = terms;
    this.network = network;
    this.update = update;
    this.slopes = new Float64Array(network.logits.length);
    this.steps = 0;
  }

  /** Take one step on the mean loss. */
  step() {
    const { network, terms, slopes } = this;
    const { inputs, labels, rows } = this.examples;
    const { weights, gradient } = network;
    gradient.fill(0);
    for (const row of rows) {
      logitGradient(terms, network.forward(inputs, row), labels[row], slopes);
      network.backward(inputs, row, slopes);
    }
    for (let k = 0; k < gradient.length; k++) gradient[k] /= rows.length;
    this.update(weights, gradient);
    this.steps++;
  }

  /** For each example, the length of its loss's gradient with respect to its logits. */
  gradientSizes() {
    const { inputs, labels, rows } = this.examples;
    return rows.map((row) => {
      const logits = this.network.forward(inputs, row);
      return Math.hypot(...logitGradient(this.terms, logits, labels[row], this.slopes));
    });
  }
}

/**
 * Trains in turn, until all have taken `steps` steps or the time is up.
 * @param {Trainer[]} trainers @param {number} steps @param {number} milliseconds
 */
export function trainTogether(trainers, steps, milliseconds) {
  const deadline = performance.now() + milliseconds;
  while (performance.now() < deadline) {
    const slowest = trainers.reduce((a, b) => (a.steps <= b.steps ? a : b));
    if (slowest.steps === steps) return;
    slowest.step();
  }
}
