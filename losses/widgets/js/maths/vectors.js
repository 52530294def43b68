// Small operations on arrays of numbers.

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/**
 * @param {number[]} a
 * @param {number[]} b
 */
export function dot(a, b) {
  return sum(a.map((value, i) => value * b[i]));
}

/** @param {number[]} weights */
export function normalize(weights) {
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** @param {number[]} values */
export function argmax(values) {
  return values.indexOf(Math.max(...values));
}

/** @param {number[]} values */
export function argmin(values) {
  return values.indexOf(Math.min(...values));
}

/** @param {number} length */
export function range(length) {
  return [...Array(length).keys()];
}

/**
 * `count` evenly spaced numbers, both ends included.
 * @param {number} first
 * @param {number} last
 * @param {number} count
 */
export function linspace(first, last, count) {
  return range(count).map((i) => first + ((last - first) * i) / (count - 1));
}

/** @param {number[][]} matrix */
export function transpose(matrix) {
  return matrix[0].map((_, j) => matrix.map((row) => row[j]));
}

/** @param {number[]} logits */
export function logSoftmax(logits) {
  const top = Math.max(...logits);
  const logTotal = Math.log(sum(logits.map((z) => Math.exp(z - top))));
  return logits.map((z) => z - top - logTotal);
}

/** @param {number[]} logits */
export function softmax(logits) {
  return logSoftmax(logits).map(Math.exp);
}

/**
 * Gives one class a new probability; the others share the rest in their old proportions.
 * @param {number[]} probs
 * @param {number} index
 * @param {number} share
 */
export function withShare(probs, index, share) {
  const others = sum(probs.filter((_, i) => i !== index));
  return probs.map((p, i) => {
    if (i === index) return share;
    return (1 - share) * (others > 0 ? p / others : 1 / (probs.length - 1));
  });
}

/**
 * `share` on one class and the rest spread evenly.
 * @param {number} size
 * @param {number} index
 * @param {number} share
 */
export function peaked(size, index, share) {
  return withShare(Array(size).fill(1), index, share);
}

/**
 * Every index whose value is the least, to rounding.
 * @param {number[]} values
 */
export function lowest(values) {
  const limit = Math.min(...values) + 1e-12 * Math.max(...values.map(Math.abs));
  return range(values.length).filter((i) => values[i] <= limit);
}

/** @param {number[]} values */
export function highest(values) {
  return lowest(values.map((value) => -value));
}
