// Whether probabilities point the wrong way, as they do when their columns are mixed up.

import { range, sum } from "../maths/vectors.js";
import { percent } from "../ui/format.js";
import { quote } from "./csv.js";

const MOST_ROWS = 1000; // of each grade; more are thinned
// One pair of grades is enough if it is this far below chance, and by more than luck.
const [CLEARLY_WRONG, STANDARD_ERRORS] = [0.4, 3];

/** @typedef {{ low: number, high: number, right: number }} Inversion */

/**
 * Of a case of one grade and a case of another, a sound model more often than not gives the first
 * the higher odds of the first grade against the second. This returns the two grades that it most
 * clearly gets the wrong way round, if the model is worse than chance on them or as a whole.
 * @param {Uint8Array} labels
 * @param {ArrayLike<number>} probs Row after row.
 * @returns {Inversion | null}
 */
export function findInversion(labels, probs) {
  const size = probs.length / labels.length;
  /** @type {number[][]} */
  const members = range(size).map(() => []);
  labels.forEach((label, n) => members[label].push(n));
  const samples = members.map((rows) =>
    rows.filter((_, k) => k % Math.ceil(rows.length / MOST_ROWS) === 0),
  );
  const present = range(size).filter((grade) => samples[grade].length);
  const pairs = present.flatMap((high, k) =>
    present.slice(0, k).map((low) => {
      const share = (/** @type {number} */ n) => {
        const both = probs[n * size + low] + probs[n * size + high];
        return both ? probs[n * size + high] / both : 0.5;
      };
      const right = shareInOrder(samples[low].map(share), samples[high].map(share));
      const [a, b] = [samples[low].length, samples[high].length];
      return { low, high, right, z: (right - 0.5) / Math.sqrt((a + b + 1) / (12 * a * b)) };
    }),
  );
  pairs.sort((a, b) => a.z - b.z);
  if (sum(pairs.map(({ z }) => z)) < 0) return pairs[0];
  return pairs.find(({ right, z }) => right < CLEARLY_WRONG && z < -STANDARD_ERRORS) ?? null;
}

/**
 * The share of pairs, one number from each list, in which the second is larger. A tie counts half.
 * @param {number[]} lows
 * @param {number[]} highs
 */
function shareInOrder(lows, highs) {
  const sorted = Float64Array.from(lows).sort();
  let [below, upTo, total] = [0, 0, 0];
  for (const value of Float64Array.from(highs).sort()) {
    while (sorted[below] < value) below++;
    while (sorted[upTo] <= value) upTo++;
    total += (below + upTo) / 2;
  }
  return total / (lows.length * highs.length);
}

/**
 * @param {Inversion} inversion
 * @param {string[]} names
 */
export function describeInversion({ low, high, right }, names) {
  return (
    `These probabilities are worse than chance: given a case of ${quote(names[low])} and one of ` +
    `${quote(names[high])}, they tell which is which ${percent(right)} of the time.`
  );
}
