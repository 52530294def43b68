// The photographs' features, grades and patients, and the folds into which they fall.

import { range } from "../maths/vectors.js";

export const FOLDS = 5;

/**
 * What `_eyes.py` sends.
 * @typedef {object} Packed
 * @property {string} features Signed bytes in base64, one photograph's after another's.
 * @property {number[]} scale The value of one step of each feature.
 * @property {number[]} grades
 * @property {number[]} patients
 */

/** @param {Packed} packed */
export function unpack({ features, scale, grades, patients }) {
  const width = scale.length;
  const bytes = atob(features);
  const inputs = new Float64Array(bytes.length);
  for (let at = 0; at < inputs.length; at++) {
    const signed = (bytes.charCodeAt(at) << 24) >> 24;
    inputs[at] = Math.fround(signed * scale[at % width]); // `load_eyes` has single precision
  }
  const rows = range(grades.length);
  const folds = range(FOLDS).map((fold) => ({
    training: rows.filter((row) => patients[row] % FOLDS !== fold),
    heldOut: rows.filter((row) => patients[row] % FOLDS === fold),
  }));
  const byPatient = [...new Set(patients)].map((it) => rows.filter((row) => patients[row] === it));
  return { inputs, width, labels: grades, byPatient, folds };
}

/** @typedef {ReturnType<typeof unpack>} Eyes */
