// Calibration by a temperature, with or without a bias for each class, as `lab.fit_policy` fits it.
// A table of N rows and C classes is one flat array, row after row, so that 100,000 rows are quick.

import { dot, range } from "./vectors.js";

/** @typedef {{ temperature: number, biases: number[] }} Calibration */

export const FLOOR = 1e-12; // a probability of 0 has no logarithm, so it counts as this
const [LEAST_SCALE, MOST_SCALE] = [0.01, 100]; // the scale is 1 / temperature
const BIAS_SPREAD = 3; // of a normal prior: wide, but it keeps the bias of an absent class finite
const SAMPLE_ROWS = 5000;

/**
 * What a 0 should count as, in rows that may have been rounded. There it means only "less than the
 * smallest number shown", and as `FLOOR` a few zeros that came true would set the temperature.
 * @param {ArrayLike<number>} probs
 * @param {number} size
 * @param {number[]} rows
 */
export function floorFor(probs, size, rows) {
  let [smallest, anyZero] = [1, false];
  for (const n of rows) {
    let total = 0;
    for (let j = 0; j < size; j++) total += probs[n * size + j];
    for (let j = 0; j < size; j++) {
      const p = probs[n * size + j] / total;
      if (p <= FLOOR) anyZero = true;
      else if (p < smallest) smallest = p;
    }
  }
  return anyZero ? Math.max(smallest / 30, FLOOR) : FLOOR;
}

/**
 * The logarithms of rows that are first scaled to sum to 1, less the largest of each row.
 * @param {ArrayLike<number>} probs
 * @param {number} size
 * @param {number} floor A lower probability counts as this.
 */
export function toLogits(probs, size, floor) {
  const logits = new Float64Array(probs.length);
  for (let at = 0; at < probs.length; at += size) {
    let [total, top] = [0, 0];
    for (let j = at; j < at + size; j++) {
      total += probs[j];
      top = Math.max(top, probs[j]);
    }
    const least = floor * total;
    for (let j = at; j < at + size; j++) logits[j] = Math.log(Math.max(probs[j], least) / top);
  }
  return logits;
}

/**
 * softmax(logits / temperature + biases) of every row.
 * @param {Float64Array} logits From `toLogits`.
 * @param {Calibration} calibration
 */
export function calibrate(logits, { temperature, biases }) {
  const size = biases.length;
  const probs = new Float64Array(logits.length);
  for (let at = 0; at < logits.length; at += size) {
    let total = 0;
    for (let j = 0; j < size; j++) {
      total += probs[at + j] = Math.exp(logits[at + j] / temperature + biases[j]);
    }
    for (let j = 0; j < size; j++) probs[at + j] /= total;
  }
  return probs;
}

/**
 * The calibration of least log loss. The loss is convex in the scale and the biases, so Newton's
 * method finds it in a few passes over the rows.
 * @param {Uint8Array} labels
 * @param {Float64Array} logits From `toLogits`.
 * @param {boolean} withBiases
 * @returns {Calibration}
 */
export function fitCalibration(labels, logits, withBiases) {
  const size = logits.length / labels.length;
  const lossAt = logLoss(labels, logits, size);
  const biasPlaces = withBiases ? range(size).map((j) => j + 1) : [];
  let point = startingPoint(labels, logits, withBiases);
  let here = lossAt(point);
  for (let turn = 0; turn < 60; turn++) {
    const scale = point[0];
    let step = newtonStep(here, [0, ...biasPlaces]);
    // Far from the minimum a full step overshoots, so the scale changes by a factor of 4 at most.
    const [low, high] = [Math.max(LEAST_SCALE, scale / 4), Math.min(MOST_SCALE, scale * 4)];
    let length = Math.min(1, (step[0] < 0 ? scale - low : high - scale) / Math.abs(step[0]));
    if (!(length > 1e-15)) [step, length] = [newtonStep(here, biasPlaces), 1]; // at a bound
    if (-dot(step, here.gradient) < 1e-13) break;
    length = Math.min(length, 4 / Math.max(...step.slice(1).map(Math.abs)));
    for (let halvings = 0; ; halvings++, length /= 2) {
      if (halvings === 20) return asCalibration(point);
      const next = point.map((value, k) => value + length * step[k]);
      // After so short a full step the error is about its square, so no pass need check it.
      if (length === 1 && Math.hypot(...step) < 1e-4 * Math.min(1, scale)) {
        return asCalibration(next);
      }
      const there = lossAt(next);
      if (there.value > here.value + 1e-13) continue;
      [point, here] = [next, there];
      break;
    }
  }
  return asCalibration(point);
}

/**
 * Many rows start from the fit to a sample of them, which saves about half of the passes.
 * @param {Uint8Array} labels
 * @param {Float64Array} logits
 * @param {boolean} withBiases
 * @returns {number[]}
 */
function startingPoint(labels, logits, withBiases) {
  const every = Math.floor(labels.length / SAMPLE_ROWS);
  if (every < 4) return [1, ...Array(logits.length / labels.length).fill(0)];
  const sample = takeRows({ labels, logits }, range(SAMPLE_ROWS).map((k) => k * every));
  const { temperature, biases } = fitCalibration(sample.labels, sample.logits, withBiases);
  return [1 / temperature, ...biases];
}

/**
 * @param {{ labels: Uint8Array, logits: Float64Array }} table
 * @param {number[]} rows
 */
export function takeRows({ labels, logits }, rows) {
  const size = logits.length / labels.length;
  const kept = new Float64Array(rows.length * size);
  rows.forEach((n, k) => {
    for (let j = 0; j < size; j++) kept[k * size + j] = logits[n * size + j];
  });
  return { labels: Uint8Array.from(rows, (n) => labels[n]), logits: kept };
}

/** @param {number[]} point */
function asCalibration([scale, ...biases]) {
  return { temperature: 1 / scale, biases };
}

/**
 * The mean log loss as a function of `[scale, ...biases]`, with its first and second derivatives.
 * @param {ArrayLike<number>} labels
 * @param {Float64Array} logits
 * @param {number} size
 */
function logLoss(labels, logits, size) {
  const count = labels.length;
  // The loss reads the labels only through their mean logit and the share of each class.
  const seen = Array(size + 1).fill(0);
  for (let n = 0; n < count; n++) {
    seen[0] += logits[n * size + labels[n]] / count;
    seen[labels[n] + 1] += 1 / count;
  }
  // If the top class is always right, log loss falls for ever as the temperature nears 0. One
  // imagined row with a random label stops that.
  const doubt = seen[0] ? 0 : 1 / (count + 1);
  const meanLogit = doubt && logits.reduce((total, z) => total + z) / logits.length;
  const wanted = seen.map((value, k) => (1 - doubt) * value + doubt * (k ? 1 / size : meanLogit));
  const penalty = 1 / (count * BIAS_SPREAD ** 2);

  return (/** @type {number[]} */ point) => {
    const { value, first, second } = logSumExp(logits, point[0], point.slice(1));
    const ofPrior = point.map((parameter, k) => (k ? penalty * parameter : 0));
    return {
      value: value / count - dot(point, wanted) + dot(point, ofPrior) / 2,
      gradient: point.map((_, k) => first[k] / count - wanted[k] + ofPrior[k]),
      hessian: point.map((_, k) =>
        point.map((_, m) => {
          const ridge = k === m ? (k ? penalty : 1e-12) : 0;
          return second[Math.min(k, m) * point.length + Math.max(k, m)] / count + ridge;
        }),
      ),
    };
  };
}

/**
 * The sum over rows of log(sum_j exp(scale z_j + b_j)), its derivatives in `[scale, ...biases]`,
 * and the upper triangle of its second derivatives.
 * @param {Float64Array} logits
 * @param {number} scale
 * @param {number[]} biases
 */
function logSumExp(logits, scale, biases) {
  const size = biases.length;
  const [q, b] = [new Float64Array(size), Float64Array.from(biases)];
  const [first, second] = [new Float64Array(size + 1), new Float64Array((size + 1) ** 2)];
  let value = 0;
  for (let at = 0; at < logits.length; at += size) {
    let total = 0;
    let mean = 0;
    for (let j = 0; j < size; j++) total += q[j] = Math.exp(scale * logits[at + j] + b[j]);
    for (let j = 0; j < size; j++) mean += (q[j] /= total) * logits[at + j];
    value += Math.log(total);
    first[0] += mean;
    for (let j = 0; j < size; j++) {
      const gap = logits[at + j] - mean;
      const diagonal = (j + 1) * (size + 2);
      first[j + 1] += q[j];
      second[0] += q[j] * gap * gap;
      second[j + 1] += q[j] * gap;
      second[diagonal] += q[j] * (1 - q[j]);
      for (let k = j + 1; k < size; k++) second[diagonal + k - j] -= q[j] * q[k];
    }
  }
  return { value, first, second };
}

/**
 * Solves hessian × step = −gradient in the free parameters, by Gauss-Jordan elimination.
 * @param {{ gradient: number[], hessian: number[][] }} derivatives
 * @param {number[]} free
 */
function newtonStep({ gradient, hessian }, free) {
  let rows = free.map((k) => [...free.map((m) => hessian[k][m]), -gradient[k]]);
  for (const i of range(free.length)) {
    const pivot = rows[i].map((value) => value / rows[i][i]);
    rows = rows.map((row, r) => (r === i ? pivot : row.map((v, c) => v - row[i] * pivot[c])));
  }
  return gradient.map((_, k) => rows[free.indexOf(k)]?.[free.length] ?? 0);
}
