// What each choice of model, calibration, rule and threshold makes of the rows. Every step
// remembers its last results, so that a control repeats only the steps that depend on it.

import {
  FLOOR,
  calibrate,
  fitCalibration,
  floorFor,
  takeRows,
  toLogits,
} from "../maths/calibration.js";
import { argmin, range, sum } from "../maths/vectors.js";
import { scoreConfusion, scoreReferrals } from "../scores.js";
import { answerFinder } from "./answers.js";
import { arrangeCases } from "./cases.js";
import { findInversion } from "./inversion.js";
import { TIE, isReferred, referralRisks, ruleCosts } from "./policy.js";
import { effectiveCount, mustCatch } from "./sensitivity.js";

/** @import { Rule } from "../maths/rules.js" */

/**
 * Each model's probabilities are flat. `groups` is equal for the rows of a patient.
 * @typedef {{ labels: Uint8Array, models: ArrayLike<number>[], groups: number[] | null }} Rows
 */
/** @typedef {"none" | "temperature" | "bias"} Method */
/**
 * Which probabilities: a model's, after a calibration. With `holdOut`, some rows fit the
 * calibration and the others are scored; without it, all rows do both.
 * @typedef {{ model: number, method: Method, holdOut: boolean }} Source
 */
/**
 * @typedef {{ rule: Rule, M: number[][], prior: number[] | null, grade: number,
 *   threshold: number | null }} Choice
 */
/** @typedef {{ rule: Rule, costs: number[][], grade: number, threshold: number | null }} Decider */

/** The stops of the threshold's slider: finer near 0, where a rare grade needs its threshold. */
export const THRESHOLDS = [
  ...[1, 2, 5, 10, 20, 30, 50, 75, 100, 150].map((k) => k / 10000),
  ...range(48).map((k) => (k + 2) / 100),
  ...range(10).map((k) => (k + 10) / 20),
  0.99,
];

const RISK_EDGES = [0.005, 0.02, 0.05, ...range(9).map((k) => (k + 1) / 10), 0.98];
const FEWEST_IN_GROUP = 60;
const MOST_RESULTS = 12; // of each step, for each model

/**
 * @param {Rows} rows
 * @param {boolean[] | null} marked The rows that fit when others are held out. The default is
 *   every second patient of each grade.
 */
export function analyse({ labels, models, groups }, marked) {
  const size = models[0].length / labels.length;
  /** @type {Map<string, unknown>[]} */
  const memories = [];
  /** @type {<F extends (...values: any[]) => any>(step: F) => F} */
  const remembered = (step) => {
    const results = new Map();
    memories.push(results);
    return remember(step, results, MOST_RESULTS * models.length);
  };

  const split = remembered((/** @type {boolean} */ holdOut) => {
    const all = range(labels.length);
    const fits = holdOut ? (marked ?? everySecond(labels, groups ?? all)) : [];
    if (!fits.includes(false)) return { fit: all, scored: all };
    return { fit: all.filter((n) => fits[n]), scored: all.filter((n) => !fits[n]) };
  });

  const parts = remembered(
    (/** @type {number} */ model, /** @type {boolean} */ holdOut, /** @type {number} */ floor) => {
      const all = { labels, logits: toLogits(models[model], size, floor) };
      if (!holdOut) return { fit: all, scored: all };
      return { fit: takeRows(all, split(true).fit), scored: takeRows(all, split(true).scored) };
    },
  );

  const calibrated = remembered((/** @type {Source} */ { model, method, holdOut }) => {
    const floor = method === "none" ? FLOOR : floorFor(models[model], size, split(holdOut).fit);
    const { fit, scored } = parts(model, holdOut, floor);
    const fitted =
      method === "none"
        ? { temperature: 1, biases: Array(size).fill(0) }
        : fitCalibration(fit.labels, fit.logits, method === "bias");
    const calibration = { ...fitted, floor };
    const probs = calibrate(scored.logits, calibration);
    const totals = Array(size).fill(0);
    probs.forEach((p, k) => (totals[k % size] += p));
    const count = scored.labels.length;
    const mean = totals.map((total) => total / count);
    const logLoss = summedLogLoss(scored.labels, probs) / count;
    return { calibration, labels: scored.labels, probs, mean, logLoss };
  });

  /** The rows that fit the calibration, once it is applied to them. @param {Source} source */
  function fitting(source) {
    const { calibration, labels, probs } = calibrated(source);
    if (!source.holdOut) return { labels, probs };
    const { fit } = parts(source.model, true, calibration.floor);
    return { labels: fit.labels, probs: calibrate(fit.logits, calibration) };
  }

  const risks = remembered((/** @type {Source} */ source, /** @type {number} */ grade) =>
    referralRisks(calibrated(source).probs, size, grade),
  );

  // Each rule has its own finders, since a finder is quick for costs like its last ones.
  const finder = remembered(
    (/** @type {Source} */ source, /** @type {{ rule: Rule, from: number, to: number }} */ of) =>
      answerFinder(calibrated(source).probs, size, of.from, of.to),
  );

  const decided = remembered((/** @type {Source} */ source, /** @type {Decider} */ decider) => {
    const { rule, costs, grade, threshold } = decider;
    const among = (/** @type {number} */ from, /** @type {number} */ to) =>
      finder(source, { rule, from, to })(costs);
    // A threshold only picks between the best answer below the grade and the best from it up.
    const below = among(0, threshold === null ? size : grade);
    const above = threshold === null ? below : among(grade, size);
    const rows = { below, above, risks: risks(source, grade), threshold: threshold ?? 0 };
    const counts = countPairs(calibrated(source).labels, size, rows);
    return {
      confusion: range(size).map((i) => [...counts.subarray(i * size, (i + 1) * size)]),
      decide: (/** @type {number} */ n) =>
        (isReferred(rows.risks[n], rows.threshold) ? above : below)[n],
    };
  });

  return {
    size,
    patients: groups && new Set(groups).size,
    split,
    calibrated,

    /** Frees the memory of the results, which are worked out again if they are asked for. */
    forget: () => memories.forEach((results) => results.clear()),

    /** @param {Source} source @param {Choice} choice */
    outcome(source, { rule, M, prior, grade, threshold }) {
      const costs = ruleCosts(rule, M, prior ?? calibrated(source).mean);
      const { decide, confusion } = decided(source, { rule, costs, grade, threshold });
      const scores = { ...scoreConfusion(confusion, M), ...scoreReferrals(confusion, grade) };
      return { costs, decide, confusion, ...scores };
    },

    /** The first model's probabilities, as given, set the places of the cases for every choice. */
    cases: remembered((/** @type {boolean} */ holdOut) =>
      arrangeCases(calibrated({ model: 0, method: "none", holdOut })),
    ),

    tradeOff: remembered((/** @type {Source} */ source, /** @type {number} */ grade) =>
      tradeOff(calibrated(source).labels, risks(source, grade), grade),
    ),

    reliability: remembered((/** @type {Source} */ source, /** @type {number} */ grade) =>
      reliability(calibrated(source).labels, risks(source, grade), grade),
    ),

    inversion: remembered((/** @type {number} */ model) => findInversion(labels, models[model])),

    /** As `calibration="auto"` in Python: each fitted number must gain 1 in log likelihood. */
    bestMethod: remembered((/** @type {number} */ model, /** @type {boolean} */ holdOut) => {
      const methods = /** @type {Method[]} */ (["none", "temperature", "bias"]);
      const losses = methods.map((method, k) => {
        const fit = fitting({ model, method, holdOut });
        return summedLogLoss(fit.labels, fit.probs) + [0, 1, size][k];
      });
      return methods[argmin(losses)];
    }),

    /**
     * The highest threshold that promises a sensitivity, or null if there are too few cases. Of
     * the fitting rows, `rows` need a referral, and they count as `count` independent ones.
     */
    promise: remembered(
      (/** @type {Source} */ source, /** @type {number} */ grade, /** @type {number} */ share) => {
        const fit = fitting(source);
        const due = referralRisks(fit.probs, size, grade).filter((_, n) => fit.labels[n] >= grade);
        const members = split(source.holdOut).fit.filter((n) => labels[n] >= grade);
        const rows = due.length;
        const count = groups ? effectiveCount(members.map((n) => groups[n])) : rows;
        const k = mustCatch(count, share);
        if (k === null) return { threshold: null, rows, count };
        // A shade lower, so that a program which rounds differently still refers the last case.
        const threshold = due.sort()[rows - Math.ceil((k * rows) / count)] * (1 - TIE);
        return { threshold, rows, count };
      },
    ),
  };
}

/** @typedef {ReturnType<typeof analyse>} Analysis */
/** @typedef {ReturnType<Analysis["outcome"]>} Outcome */

/**
 * @template {(...values: any[]) => any} F
 * @param {F} step A function of small JSON values.
 * @param {Map<string, any>} results
 * @param {number} most How many results to keep; the one unused for longest goes first.
 */
function remember(step, results, most) {
  return /** @type {F} */ (
    (...values) => {
      const key = JSON.stringify(values);
      const result = results.has(key) ? results.get(key) : step(...values);
      results.delete(key);
      if (results.set(key, result).size > most) results.delete([...results.keys()][0]);
      return result;
    }
  );
}

/**
 * Marks the rows of every second patient, counting through one grade after another, so that each
 * grade is split evenly. A patient's grade is that of their highest row.
 * @param {Uint8Array} labels
 * @param {number[]} patients For each row, a number below the number of rows.
 */
function everySecond(labels, patients) {
  const highest = new Int8Array(labels.length).fill(-1);
  patients.forEach((patient, n) => (highest[patient] = Math.max(highest[patient], labels[n])));
  const marks = Array(labels.length).fill(false);
  let next = true;
  for (const grade of [...new Set(labels)].sort()) {
    highest.forEach((label, patient) => {
      if (label === grade) next = !(marks[patient] = next);
    });
  }
  return patients.map((patient) => marks[patient]);
}

/**
 * @param {Uint8Array} labels
 * @param {Float64Array} probs
 */
function summedLogLoss(labels, probs) {
  const size = probs.length / labels.length;
  return labels.reduce((total, y, n) => total - Math.log(Math.max(probs[n * size + y], 1e-300)), 0);
}

/**
 * The confusion matrix, row after row. A referred row's answer is in `above`, another's in `below`.
 * @param {Uint8Array} labels
 * @param {number} size
 * @param {{ below: Uint8Array, above: Uint8Array, risks: Float64Array, threshold: number }} rows
 */
function countPairs(labels, size, { below, above, risks, threshold }) {
  const counts = new Int32Array(size * size);
  for (let n = 0; n < labels.length; n++) {
    // Arithmetic, because a processor cannot predict an `if` that follows the data.
    const answer = below[n] + (above[n] - below[n]) * +isReferred(risks[n], threshold);
    counts[labels[n] * size + answer]++;
  }
  return counts;
}

/**
 * How many of the ascending thresholds a risk reaches.
 * @param {number} risk
 * @param {ArrayLike<number>} thresholds
 */
function reached(risk, thresholds) {
  let [low, high] = [0, thresholds.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isReferred(risk, thresholds[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The shares of missed and of needless referrals at each of `THRESHOLDS`.
 * @param {Uint8Array} labels
 * @param {Float64Array} risks
 * @param {number} grade
 */
function tradeOff(labels, risks, grade) {
  const [notDue, due] = [0, 1].map(() => Array(THRESHOLDS.length + 1).fill(0));
  for (let n = 0; n < risks.length; n++) {
    (labels[n] >= grade ? due : notDue)[reached(risks[n], THRESHOLDS)]++;
  }
  return {
    missed: THRESHOLDS.map((_, k) => sum(due.slice(0, k + 1)) / (sum(due) || 1)),
    needless: THRESHOLDS.map((_, k) => sum(notDue.slice(k + 1)) / (sum(notDue) || 1)),
  };
}

/**
 * The mean risk, and the share that needs a referral, in groups of rows of like risk. Neighbouring
 * groups are merged until each has enough rows for its share to mean something.
 * @param {Uint8Array} labels
 * @param {Float64Array} risks
 * @param {number} grade
 * @returns {[number, number][]}
 */
function reliability(labels, risks, grade) {
  const bins = range(RISK_EDGES.length + 1).map(() => ({ rows: 0, risk: 0, due: 0 }));
  for (let n = 0; n < risks.length; n++) {
    const bin = bins[reached(risks[n], RISK_EDGES)];
    bin.rows++;
    bin.risk += risks[n];
    bin.due += Number(labels[n] >= grade);
  }
  const enough = Math.min(FEWEST_IN_GROUP, risks.length / 3);
  const groups = [{ rows: 0, risk: 0, due: 0 }];
  let left = risks.length;
  for (const { rows, risk, due } of bins) {
    const last = groups[groups.length - 1];
    if (last.rows >= enough && left >= enough) groups.push({ rows, risk, due });
    else [last.rows, last.risk, last.due] = [last.rows + rows, last.risk + risk, last.due + due];
    left -= rows;
  }
  return groups.map(({ rows, risk, due }) => [risk / rows, due / rows]);
}
