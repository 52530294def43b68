// What a frame says: the charts, the confusion matrices and the finding.

import { sum } from "../maths/vectors.js";
import { color } from "../ui/dom.js";
import { number, numbered, percent } from "../ui/format.js";
import { matrixTable } from "../ui/matrix.js";
import { drawPairs } from "./chart.js";
import { judge } from "./compare.js";
import { DECISIONS } from "./settings.js";

/** @import { Drawing, Point } from "../ui/chart.js" */
/** @import { Pair } from "./compare.js" */
/** @import { Frame } from "./run.js" */
/** @import { Decision } from "./settings.js" */

const RULES = /** @type {Decision[]} */ (Object.keys(DECISIONS));

/** @param {number} value */
const kappa = (value) => (Number(value.toFixed(3)) + 0).toFixed(3).replace("-", "−");
/** Three digits even where the last is 0, as in "0.0500" beside "0.0428". @param {number} value */
const cost = (value) => (value >= 0.001 && value < 100 ? value.toPrecision(3) : number(value));

/**
 * An axis around cross-entropy's scores, so that it holds still while the dots move. It grows only
 * for a finished result that would not fit.
 * @param {Pair[]} pairs @param {number} room
 * @returns {Point}
 */
function domainOf(pairs, room) {
  const ends = pairs.flatMap(({ base, yours, margin }) => [
    base - room,
    base + room,
    ...(margin === undefined ? [] : [yours - margin, yours + margin]),
  ]);
  return [Math.min(...ends), Math.max(...ends)];
}

/** Kappa and cost under each rule. @param {Drawing} drawing @param {Frame} frame */
export function drawScores(drawing, { byRule }) {
  const kappas = RULES.map((rule) => byRule[rule].kappa);
  const costs = RULES.map((rule) => byRule[rule].cost);
  const costRoom = byRule.min_cost.cost.base / 6 || 1;
  drawPairs(drawing, "Rule", Object.values(DECISIONS), [
    { title: "Kappa", better: 1, domain: domainOf(kappas, 0.03), format: kappa, pairs: kappas },
    { title: "Cost", better: -1, domain: domainOf(costs, costRoom), format: cost, pairs: costs },
  ]);
}

/**
 * @param {Drawing} drawing @param {Frame} frame @param {Decision} rule @param {string[]} names
 */
export function drawRecalls(drawing, { byRule }, rule, names) {
  const pairs = byRule[rule].recall;
  drawPairs(drawing, "True grade", names.map(numbered), [
    { title: "Recall", better: 1, domain: [0, 1], format: percent, pairs },
  ]);
}

/**
 * Cross-entropy's table and the chosen loss's.
 * @param {Frame} frame @param {Decision} rule @param {string[]} names
 */
export function confusionTables({ byRule }, rule, names) {
  return byRule[rule].confusions.map((confusion, side) =>
    matrixTable(confusion, names, {
      rows: "true",
      columns: "answer, in photographs",
      paint: color(side ? "regularized" : "ce"),
      strengths: confusion.map((row) => row.map((count) => count / sum(row))),
    }),
  );
}

/** The finding of a finished run. @param {Frame} frame */
export function verdict({ byRule, againstCuts, sameLoss }) {
  const top = byRule.argmax;
  const [byCuts, outcome] = [kappa(againstCuts.base), judge(againstCuts)];
  if (sameLoss) {
    const noise = outcome === "within noise" ? outcome : "more than noise";
    return (
      "Your loss is plain cross-entropy. Cut-points in place of the most probable grade take its " +
      `kappa from ${kappa(top.kappa.base)} to ${byCuts} (${noise}). ` +
      "Now raise λ, and see whether the loss can do as much."
    );
  }
  /** @type {(pair: Pair, format: (value: number) => string, better?: 1 | -1) => string} */
  const change = (pair, format, better) =>
    `from ${format(pair.base)} to ${format(pair.yours)} (${judge(pair, better)})`;
  const rival = { worse: "beats", "within noise": "is within noise of", better: "falls short of" };
  const worst = top.recall.length - 1;
  return (
    `By the most probable grade, your loss takes kappa ${change(top.kappa, kappa)}, ` +
    `cost ${change(top.cost, cost, -1)}, ` +
    `and the recall of grade ${worst} ${change(top.recall[worst], percent)}. ` +
    `Plain cross-entropy with cut-points ${rival[outcome]} that kappa, at ${byCuts}.`
  );
}
