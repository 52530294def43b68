// A policy, as `lab.load_policy` reads it: a calibration, costs and perhaps a referral threshold.

import { RULES } from "../maths/rules.js";

/** @import { Calibration } from "../maths/calibration.js" */
/** @import { Rule } from "../maths/rules.js" */

// Numbers this close count as equal, here and in Python, whose exp and log round differently.
export const TIE = 1e-9;

/**
 * The costs whose least-cost answer is the rule's answer. Adding one number to a whole row changes
 * no answer, so rewards become costs of at least 0.
 * @param {Rule} rule
 * @param {number[][]} M
 * @param {number[]} prior
 */
export function ruleCosts(rule, M, prior) {
  return RULES[rule].matrix(M, prior).map((row) => row.map((cost) => cost - Math.min(0, ...row)));
}

/**
 * For each row, the probability of a grade or a higher one.
 * @param {Float64Array} probs
 * @param {number} size
 * @param {number} grade
 */
export function referralRisks(probs, size, grade) {
  const risks = new Float64Array(probs.length / size);
  for (let n = 0; n < risks.length; n++) {
    for (let j = grade; j < size; j++) risks[n] += probs[n * size + j];
  }
  return risks;
}

/**
 * @param {number} risk
 * @param {number} threshold
 */
export function isReferred(risk, threshold) {
  return risk >= threshold * (1 - TIE);
}

/**
 * The policy's file, version 1. Grades that are whole numbers or booleans are written as such.
 * @param {{ grades: string[], calibration: Calibration, costs: number[][], grade: number,
 *   threshold: number | null }} policy
 */
export function policyFile({ grades, calibration, costs, grade, threshold }) {
  const numeric = grades.every((name) => /^(0|-?[1-9]\d{0,14})$/.test(name));
  const boolean = grades.every((name) => /^(true|false)$/i.test(name));
  const fields = {
    format: "losses-policy",
    version: 1,
    grades: numeric || boolean ? grades.map((name) => JSON.parse(name.toLowerCase())) : grades,
    calibration,
    costs,
    referral: threshold === null ? null : { from_index: grade, threshold },
  };
  const lines = Object.entries(fields).map(([key, it]) => `  "${key}": ${JSON.stringify(it)}`);
  return new File([`{\n${lines.join(",\n")}\n}\n`], "policy.json", { type: "application/json" });
}
