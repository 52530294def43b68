// How many of the known cases a threshold must catch, to promise a sensitivity for new ones. It is
// the arithmetic of `lab.fit_policy`.

import { sum } from "../maths/vectors.js";

export const CONFIDENCE = 0.95;

/**
 * The least k for which P(Binomial(n, sensitivity) < k) reaches the confidence, or null if even
 * catching all n cases is not enough.
 * @param {number} n
 * @param {number} sensitivity
 */
export function mustCatch(n, sensitivity) {
  // The upper tail is summed from n down. Its first terms would underflow without logarithms.
  let [k, logTerm, tail] = [n, n * Math.log(sensitivity), 0];
  for (; k > 0; k--) {
    tail += Math.exp(logTerm);
    if (!(tail <= 1 - CONFIDENCE)) break;
    logTerm += Math.log((k * (1 - sensitivity)) / ((n - k + 1) * sensitivity));
  }
  return k === n ? null : k + 1;
}

/** The fewest cases that can promise a sensitivity below 1. @param {number} sensitivity */
export const casesNeeded = (sensitivity) =>
  Math.ceil(Math.log(1 - CONFIDENCE) / Math.log(sensitivity));

/**
 * How many independent cases these rows are worth, if a patient's rows are caught or missed
 * together. Patients with equally many rows count as one each, and uneven ones as less.
 * @param {number[]} patients The patient of each row.
 */
export function effectiveCount(patients) {
  /** @type {Map<number, number>} */
  const sizes = new Map();
  for (const patient of patients) sizes.set(patient, (sizes.get(patient) ?? 0) + 1);
  return Math.floor(patients.length ** 2 / sum([...sizes.values()].map((n) => n * n))) || 0;
}
