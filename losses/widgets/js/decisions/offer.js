// The policy for download, and its Python. Neither is offered while something speaks against it.

import { RULES } from "../maths/rules.js";
import { range, sum } from "../maths/vectors.js";
import { note, panel } from "../ui/chart.js";
import { button, codeBox } from "../ui/controls.js";
import { html } from "../ui/dom.js";
import { list, number } from "../ui/format.js";
import { same } from "../ui/view.js";
import { finePercent } from "./charts.js";
import { isNumber, keyOf, quote } from "./csv.js";
import { downloadButton, needsPatients, readingOf } from "./files.js";
import { describeInversion } from "./inversion.js";
import { policyFile } from "./policy.js";
import { pythonFor } from "./python.js";
import { CONFIDENCE, casesNeeded } from "./sensitivity.js";
import { METHODS, namesOf, planOf } from "./settings.js";

/** @import { View } from "../ui/view.js" */
/** @import { Rows } from "./index.js" */
/** @import { Analysis } from "./outcomes.js" */
/** @import { Plan, State } from "./settings.js" */

/**
 * @typedef {object} Obstacle
 * @property {string} text The cause, and what settles it.
 * @property {string} [passable] Set if the reader may overrule it: what they then vouch for.
 * @property {boolean} [rewards] The matrix can be turned into costs.
 */

/**
 * Whether right answers cost more than random ones on average, which the lab refuses too.
 * @param {number[][]} M
 */
function areRewards(M) {
  const right = sum(M.map((row, y) => row[y])) / M.length;
  return right - sum(M.flat()) / M.length ** 2 > 1e-9 * Math.max(...M.flat());
}

/**
 * @param {State} state
 * @returns {Obstacle | undefined}
 */
function misnamed(state) {
  const [names, labels] = [namesOf(state), readingOf(state)?.layout.grades.map(keyOf) ?? []];
  const keys = names.map(keyOf);
  const twice = names.find((_, g) => keys.indexOf(keys[g]) < g);
  if (twice) return { text: `Two grades’ names are both read as ${quote(twice)}. Rename one.` };
  const renumbered = keys.every((key, g) => isNumber(key) && !(Number(keys[g - 1]) > Number(key)));
  const moved = names.find((_, g) => labels.includes(keys[g]) && labels[g] !== keys[g]);
  if (!moved || renumbered) return undefined;
  return {
    text:
      `In your file, ${quote(moved)} is another grade than in the cost matrix. Rename it, or put ` +
      "the grades in another order under “Change the columns”.",
  };
}

/**
 * @param {number} sensitivity
 * @param {NonNullable<Plan["promise"]>} promise
 */
function tooFew(sensitivity, { rows, count }) {
  if (sensitivity === 1) return "No number of cases can promise 100%. Lower the sensitivity.";
  const several = count < rows ? ` (from ${number(rows)} rows, as patients have several)` : "";
  const reachable = Math.floor(100 * (1 - CONFIDENCE) ** (1 / count)) / 100;
  return (
    `Too few cases to promise ${finePercent(sensitivity)}. With ${finePercent(CONFIDENCE)} ` +
    `confidence, that takes ${number(casesNeeded(sensitivity))} patients who need a referral. ` +
    `The rows that fit the threshold count as ${number(count)}${several}, which gives a ` +
    `confidence of ${Math.floor(100 * (1 - sensitivity ** count))}%. Add cases, ` +
    (reachable >= 0.5 ? `lower the sensitivity to ${finePercent(reachable)}, ` : "") +
    "or set a threshold yourself. The figures below are without one."
  );
}

/**
 * @param {State} state
 * @param {Analysis} analysis
 * @param {Plan} plan
 * @returns {Obstacle[]}
 */
function obstacles(state, analysis, { source, promise }) {
  const reading = readingOf(state);
  /** @type {(Obstacle | undefined)[]} */
  const found = [misnamed(state)];
  if (reading && needsPatients(state)) {
    const names = reading.layout.repeating.slice(0, 3).map(quote);
    found.push({
      text:
        `Values repeat in ${list(names)}, and the rows of one patient must count ` +
        "as one. Under “Column of patients”, pick the column that names them, or none.",
    });
  }
  if (state.sensitivity !== null && promise?.threshold === null) {
    found.push({ text: tooFew(state.sensitivity, promise) });
  }
  if (same(state.M, reading?.adapted)) {
    found.push({
      text:
        "Your costs were made for other grades than this file has, and have been carried over " +
        "by position. Edit them, or say that they are right.",
      passable: JSON.stringify([state.M, state.class_names]),
    });
  }
  if (areRewards(state.M)) {
    found.push({
      text:
        "In the matrix, right answers cost more than random ones, so the least-cost rule would " +
        "seek out mistakes. If it holds rewards, turn them into costs. If it holds counts, " +
        "replace them with what each mistake costs.",
      passable: JSON.stringify(state.M),
      rewards: true,
    });
  }
  // A file's columns have been checked as it was read.
  const inversion = reading ? null : analysis.inversion(source.model);
  if (inversion) {
    found.push({
      text: `${describeInversion(inversion, namesOf(state))} Check the order of their columns.`,
      passable: `model ${source.model}`,
    });
  }
  return found.filter((it) => it !== undefined);
}

/**
 * @param {State} state
 * @param {Plan} plan
 */
function contents(state, { source: { method }, choice: { rule, threshold } }) {
  const parts = [
    method === "none" ? "no calibration" : `the ${METHODS[method].toLowerCase()}`,
    rule === "min_cost"
      ? "your costs"
      : `costs that give the ${RULES[rule].label.toLowerCase()} answer (not your matrix)`,
    threshold === null ? "no threshold" : "the threshold",
  ];
  const reading = readingOf(state);
  return (
    `The file holds the grades, ${list(parts)}. It holds no row. The Python below applies it. ` +
    `Run that beside policy.json${reading ? ` and ${quote(reading.name)}` : ""}.`
  );
}

/**
 * @param {View<State>} view
 * @param {Rows} rowsOf
 */
export function policyOffer(view, rowsOf) {
  /** @type {Set<string | undefined>} */
  const passed = new Set();
  /** @type {Obstacle | undefined} */
  let obstacle;
  const download = downloadButton("Download the policy", () => {
    const state = view.state;
    const analysis = /** @type {Analysis} */ (rowsOf(state));
    const { source, choice } = planOf(state, analysis);
    return policyFile({
      ...choice,
      grades: state.class_names ?? range(analysis.size).map(String),
      calibration: analysis.calibrated(source).calibration,
      costs: analysis.outcome(source, choice).costs,
    });
  });
  const convert = button("Turn rewards into costs", () => {
    const lost = (/** @type {number[]} */ row) =>
      row.map((reward) => Number((Math.max(...row) - reward).toPrecision(12)));
    view.replace({ M: view.state.M.map(lost) });
  });
  const pass = button("It is as I mean it", () => {
    passed.add(obstacle?.passable);
    view.redraw();
  });
  const reason = html("p", { class: "lw-error", role: "alert" });
  const alarm = html("div", { class: "lw-obstacle" }, reason, convert, pass);
  const code = codeBox(view, (state) => pythonFor(state, readingOf(state)));
  const about = note();

  view.on("draw", (state) => {
    const analysis = rowsOf(state);
    if (analysis?.size !== state.M.length) return;
    const plan = planOf(state, analysis);
    obstacle = obstacles(state, analysis, plan).find((it) => !passed.has(it.passable));
    if (reason.textContent !== (obstacle?.text ?? "")) reason.textContent = obstacle?.text ?? "";
    alarm.hidden = !obstacle;
    convert.hidden = !obstacle?.rewards;
    pass.hidden = !obstacle?.passable;
    download.disabled = code.hidden = Boolean(obstacle);
    about.textContent = obstacle
      ? "There is no policy yet. The message above the scores says why."
      : contents(state, plan);
  });
  return { alarm, code, download: panel("Take the policy with you", download, about) };
}
