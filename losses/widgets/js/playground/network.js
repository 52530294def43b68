// The models. Each holds its weights in one array, in torch's order.

import { uniformStream } from "./random.js";

const HIDDEN = 16;

// Where each part of the weights starts. The output biases follow the output weights.
const HIDDEN_BIAS = 2 * HIDDEN;
const OUTPUT_WEIGHT = 3 * HIDDEN;

/**
 * Softmax without allocating, as a run takes a quarter of a million of them.
 * @param {Float64Array} logits
 * @param {Float64Array} out
 */
export function softmaxInto(logits, out) {
  let top = -Infinity;
  for (let c = 0; c < out.length; c++) top = Math.max(top, logits[c]);
  let total = 0;
  for (let c = 0; c < out.length; c++) total += out[c] = Math.exp(logits[c] - top);
  for (let c = 0; c < out.length; c++) out[c] /= total;
  return out;
}

/** Linear(2, HIDDEN), ReLU, Linear(HIDDEN, classes). */
class Network {
  /** Start as `torch.nn.Linear` does. @param {number} classes @param {number} seed */
  constructor(classes, seed) {
    const uniform = uniformStream(seed, 0);
    this.weights = Float64Array.from(
      { length: OUTPUT_WEIGHT + classes * (HIDDEN + 1) },
      (_, k) => (2 * uniform() - 1) / Math.sqrt(k < OUTPUT_WEIGHT ? 2 : HIDDEN),
    );
    this.gradient = new Float64Array(this.weights.length);
    this.hidden = new Float64Array(HIDDEN);
    this.logits = new Float64Array(classes);
  }

  /**
   * The logits of one example, in an array that the next call overwrites.
   * @param {Float64Array} inputs The inputs of all examples, one example after another.
   * @param {number} row
   */
  forward(inputs, row) {
    const { weights, hidden, logits } = this;
    const x = inputs[2 * row];
    const y = inputs[2 * row + 1];
    const outputBias = weights.length - logits.length;
    for (let k = 0; k < HIDDEN; k++) {
      const input = weights[2 * k] * x + weights[2 * k + 1] * y + weights[HIDDEN_BIAS + k];
      hidden[k] = (input + Math.abs(input)) / 2; // ReLU without a branch to mispredict
    }
    for (let c = 0; c < logits.length; c++) {
      const first = OUTPUT_WEIGHT + c * HIDDEN;
      let logit = weights[outputBias + c];
      for (let k = 0; k < HIDDEN; k++) logit += weights[first + k] * hidden[k];
      logits[c] = logit;
    }
    return logits;
  }

  /**
   * Add to `gradient` the part of the example that `forward` saw last.
   * @param {Float64Array} inputs @param {number} row
   * @param {Float64Array} slopes The loss's gradient with respect to that example's logits.
   */
  backward(inputs, row, slopes) {
    const { weights, gradient, hidden } = this;
    const x = inputs[2 * row];
    const y = inputs[2 * row + 1];
    const classes = slopes.length;
    for (let c = 0; c < classes; c++) gradient[weights.length - classes + c] += slopes[c];
    for (let k = 0; k < HIDDEN; k++) {
      const activation = hidden[k];
      if (activation === 0) continue;
      let slope = 0;
      for (let c = 0, at = OUTPUT_WEIGHT + k; c < classes; c++, at += HIDDEN) {
        gradient[at] += slopes[c] * activation;
        slope += slopes[c] * weights[at];
      }
      gradient[2 * k] += slope * x;
      gradient[2 * k + 1] += slope * y;
      gradient[HIDDEN_BIAS + k] += slope;
    }
  }
}

/** Linear(width, classes), which starts from zeros. Its methods are those of `Network`. */
export class Linear {
  /** @param {number} width @param {number} classes */
  constructor(width, classes) {
    this.width = width;
    this.weights = new Float64Array((width + 1) * classes);
    this.gradient = new Float64Array(this.weights.length);
    this.logits = new Float64Array(classes);
  }

  /** @param {Float64Array} inputs @param {number} row */
  forward(inputs, row) {
    const { width, weights, logits } = this;
    const from = row * width;
    for (let c = 0; c < logits.length; c++) {
      const first = c * width;
      let logit = 0;
      for (let k = 0; k < width; k++) logit += weights[first + k] * inputs[from + k];
      logits[c] = logit + weights[logits.length * width + c];
    }
    return logits;
  }

  /** @param {Float64Array} inputs @param {number} row @param {Float64Array} slopes */
  backward(inputs, row, slopes) {
    const { width, gradient } = this;
    const from = row * width;
    for (let c = 0; c < slopes.length; c++) {
      const first = c * width;
      const slope = slopes[c];
      for (let k = 0; k < width; k++) gradient[first + k] += slope * inputs[from + k];
      gradient[slopes.length * width + c] += slope;
    }
  }
}

/** Linear(2, classes), started as `torch.nn.Linear` is. */
class LinearInPlane extends Linear {
  /** @param {number} classes @param {number} seed */
  constructor(classes, seed) {
    super(2, classes);
    const uniform = uniformStream(seed, 0);
    this.weights = this.weights.map(() => (2 * uniform() - 1) / Math.SQRT2);
  }
}

/** @typedef {Network | Linear} Model */

/** @type {Record<string, {label: string, Model: typeof Network | typeof LinearInPlane,
 *   python: (classes: number) => string}>} */
export const MODELS = {
  network: {
    label: `Network of ${HIDDEN} units`,
    Model: Network,
    python: (classes) =>
      `nn.Sequential(nn.Linear(2, ${HIDDEN}), nn.ReLU(), nn.Linear(${HIDDEN}, ${classes}))`,
  },
  linear: {
    label: "Linear",
    Model: LinearInPlane,
    python: (classes) => `nn.Linear(2, ${classes})`,
  },
};
