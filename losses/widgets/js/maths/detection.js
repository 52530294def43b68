// A detector's map against its target: what it detects, and where its gradient comes from.
// Maps are flat, row after row. A target is 1 at a lesion, 0 in the background, else ignored.

import { focalPull } from "./focal.js";

/** The share of the background, by highest probability, that is called hard. */
export const HARD = 0.01;

/**
 * Reads a map as _detection.py stores it: a base64 string of signed bytes for each row.
 * @param {string[]} rows
 */
export function readMap(rows) {
  const bytes = rows.map((row) => atob(row)).join("");
  return Array.from(bytes, (byte) => (byte.charCodeAt(0) << 24) >> 24);
}

/**
 * The probabilities in a stored map of logits.
 * @param {string[]} rows
 */
export function readProbabilities(rows) {
  return readMap(rows).map((code) => 1 / (1 + Math.exp(-Math.sinh(code / 36))));
}

/**
 * The places of the lesions found and missed, and of the false alarms.
 * @param {number[]} probs
 * @param {number[]} target
 * @param {number} threshold
 */
export function detections(probs, target, threshold) {
  /** @type {Record<"found" | "missed" | "alarms", number[]>} */
  const places = { found: [], missed: [], alarms: [] };
  probs.forEach((p, i) => {
    if (target[i] === 1) places[p >= threshold ? "found" : "missed"].push(i);
    else if (target[i] === 0 && p >= threshold) places.alarms.push(i);
  });
  return places;
}

/**
 * The mean, over the lesion pixels, of the precision at the threshold that just finds each.
 * @param {number[]} probs
 * @param {number[]} target
 */
export function averagePrecision(probs, target) {
  const falling = (/** @type {number} */ label) => {
    return Float64Array.from(probs.filter((_, i) => target[i] === label)).sort().reverse();
  };
  const [lesions, background] = [falling(1), falling(0)];
  let [found, alarms, total] = [0, 0, 0];
  for (const threshold of lesions) {
    while (lesions[found] >= threshold) found++;
    while (background[alarms] >= threshold) alarms++;
    total += found / (found + alarms);
  }
  return total / lesions.length;
}

/**
 * Each pixel's share of the summed size of focal loss's gradient on the logits, and the totals
 * for the lesions, the hard background and the rest of it.
 * @param {number[]} probs
 * @param {number[]} target
 * @param {number} gamma
 * @param {number} alpha
 */
export function gradientShares(probs, target, gamma, alpha) {
  const sizes = probs.map((p, i) => {
    if (target[i] === 1) return alpha * focalPull(p, gamma);
    return target[i] === 0 ? (1 - alpha) * focalPull(1 - p, gamma) : 0;
  });
  const add = (/** @type {number} */ a, /** @type {number} */ b) => a + b;
  const total = sizes.reduce(add) || 1;
  const pixels = sizes.map((size) => size / total);
  const background = [...probs.keys()].filter((i) => target[i] === 0);
  const ranked = background.sort((i, j) => probs[j] - probs[i]).map((i) => pixels[i]);
  const cut = Math.ceil(HARD * ranked.length);
  return {
    pixels,
    lesions: pixels.filter((_, i) => target[i] === 1).reduce(add, 0),
    hard: ranked.slice(0, cut).reduce(add, 0),
    easy: ranked.slice(cut).reduce(add, 0),
  };
}
