// DecisionExplorer's scores, tables and charts. Each shows numbers that `outcomes.js` has computed.

import { RULES } from "../maths/rules.js";
import { range, sum } from "../maths/vectors.js";
import { color, html, tint } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { matrixTable } from "../ui/matrix.js";
import { THRESHOLDS } from "./outcomes.js";

/** @import { Rule } from "../maths/rules.js" */
/** @import { Chart, Point } from "../ui/chart.js" */
/** @import { Outcome } from "./outcomes.js" */

/** @typedef {{ rule: Rule, costs: number[] }[]} Costs Each rule's mean cost with each model. */

/** @type {Record<string, (outcome: Outcome) => string>} */
const SCORES = {
  "Missed referrals": ({ missed, due }) => `${number(missed)} of ${number(due)}`,
  "Needless referrals": ({ needless, notDue }) => `${number(needless)} of ${number(notDue)}`,
  "Mean cost": ({ cost }) => number(cost),
  Kappa: ({ kappa }) => (Number.isNaN(kappa) ? "undefined" : kappa.toFixed(3).replace("-", "−")),
};

/** A percentage that keeps the digits of a small threshold. @param {number} share */
export const finePercent = (share) => `${number(100 * share)}%`;

/**
 * The scores, each over that of the baseline.
 * @param {Outcome} chosen
 * @param {Outcome} baseline
 */
export function scoreTiles(chosen, baseline) {
  return Object.entries(SCORES).map(([name, text]) =>
    html(
      "div",
      {},
      html("dt", {}, name),
      html("dd", {}, text(chosen)),
      html("dd", { class: "lw-before" }, `baseline ${text(baseline)}`),
    ),
  );
}

/**
 * Shaded by the share of each row, so that a rare grade shows; missed referrals are outlined.
 * A count too long for its cell loses its comma or, failing that, is given in thousands.
 * @param {number[][]} confusion
 * @param {string[]} names
 * @param {number} grade
 */
export function confusionTable(confusion, names, grade) {
  const strengths = confusion.map((row) => row.map((count) => count / (sum(row) || 1)));
  const room = Math.max(5, 11 - confusion.length); // the characters that fit a cell on a phone
  const format = (/** @type {number} */ count) =>
    [number(count), String(count)].find((it) => it.length <= room) ??
    `${Math.round(count / 1000)}k`;
  const options = { rows: "true", columns: "answer", paint: color("decision"), strengths, format };
  const table = matrixTable(confusion, names, options);
  table.querySelectorAll(".lw-cell").forEach((cell, k) => {
    const [truth, decision] = [Math.floor(k / confusion.length), k % confusion.length];
    cell.classList.toggle("lw-missed", truth >= grade && decision < grade);
  });
  return table;
}

/**
 * @param {Chart} chart
 * @param {{ missed: number[], needless: number[] }} shares At each of `THRESHOLDS`.
 * @param {number | null} threshold
 * @param {Outcome} chosen
 */
export function drawTradeOff(chart, shares, threshold, chosen) {
  // On an axis of square roots, the small thresholds that rare grades need have room.
  chart.axes({
    x: {
      domain: [0, 1],
      ticks: [0, 0.02, 0.1, 0.25, 0.5, 1].map(Math.sqrt),
      format: (root) => percent(root ** 2),
      label: "referral threshold",
    },
    y: { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], format: percent },
    height: 190,
    right: 72,
    description: "A higher threshold misses more referrals and makes fewer needless ones.",
  });
  const now = Math.sqrt(threshold ?? 0);
  if (threshold !== null) chart.curve([[now, 0], [now, 1]], color("axis"), { width: 1 });
  const curves = [
    { text: "missed", paint: color("alarm"), all: shares.missed, of: chosen.due },
    { text: "needless", paint: color("accent"), all: shares.needless, of: chosen.notDue },
  ];
  const labels = curves.map(({ text, paint, all, of }, k) => {
    const points = all.map((y, i) => /** @type {Point} */ ([Math.sqrt(THRESHOLDS[i]), y]));
    chart.curve(points, paint);
    const share = (k ? chosen.needless : chosen.missed) / (of || 1);
    if (threshold !== null) chart.disc(chart.at(now, share), paint);
    return { end: points[points.length - 1], text, paint };
  });
  chart.endLabels(labels);
}

/**
 * @param {Chart} chart
 * @param {Point[]} before
 * @param {Point[] | null} after
 */
export function drawReliability(chart, before, after) {
  const largest = Math.max(...before.flat(), ...(after ?? []).flat());
  const top = [0.02, 0.05, 0.1, 0.2, 0.5].find((limit) => largest <= limit) ?? 1;
  chart.axes({
    x: { domain: [0, top], format: finePercent, label: "predicted risk" },
    y: { domain: [0, top], format: finePercent, label: "share that needs referral" },
    height: 210,
    right: 16,
    description: "Predicted against observed risk. Calibrated risks lie on the diagonal.",
  });
  chart.curve([[0, 0], [top, top]], color("axis"), { width: 1, dashed: true });
  const curves = [{ text: after ? "before" : "as given", points: before, paint: color("ce") }];
  if (after) curves.push({ text: "after", points: after, paint: color("decision") });
  curves.forEach(({ text, points, paint }, k) => {
    chart.curve(points, paint, { width: 1.75 });
    for (const point of points) chart.disc(chart.at(...point), paint, { radius: 3.5, hollow: !k });
    const [x, y] = chart.at(0, top);
    chart.disc([x + 12, y + 14 + 16 * k], paint, { radius: 3.5, hollow: !k });
    chart.text([x + 21, y + 14 + 16 * k], text, { anchor: "start", paint, halo: true });
  });
}

/**
 * For models that differ in lambda: a curve for each rule.
 * @param {Chart} chart
 * @param {Costs} curves
 * @param {number[]} lambdas
 * @param {{ rule: Rule, model: number }} chosen
 */
export function drawCosts(chart, curves, lambdas, chosen) {
  const top = 1.1 * Math.max(...curves.flatMap(({ costs }) => costs)) || 1;
  const every = Math.ceil((34 * lambdas.length) / Math.max(34, chart.width - 150));
  chart.axes({
    x: {
      domain: [-0.3, lambdas.length - 0.8],
      label: "λ in training",
      ticks: range(lambdas.length).filter((k) => k % every === 0),
      format: (k) => number(lambdas[k]),
    },
    y: { domain: [0, top], label: "mean cost" },
    height: 200,
    right: 104,
    description: "The mean cost of each decision rule at each trained lambda.",
  });
  const labels = curves.map(({ rule, costs }) => {
    const points = costs.map((cost, k) => /** @type {Point} */ ([k, cost]));
    const paint = color(RULES[rule].paint);
    chart.curve(points, paint, { width: 1.75 });
    points.forEach((point, k) => {
      const hollow = rule === chosen.rule && k === chosen.model;
      chart.disc(chart.at(...point), paint, { radius: hollow ? 6 : 3, hollow });
    });
    return { end: points[points.length - 1], text: RULES[rule].label.toLowerCase(), paint };
  });
  chart.endLabels(labels);
}

/**
 * For named models: a row for each model and a column for each rule, shaded by cost.
 * @param {Costs} columns
 * @param {string[]} models
 * @param {{ rule: Rule, model: number }} chosen
 */
export function costTable(columns, models, chosen) {
  const largest = Math.max(...columns.flatMap(({ costs }) => costs)) || 1;
  const head = columns.map(({ rule }) => html("th", { scope: "col" }, RULES[rule].label));
  const rows = models.map((name, m) => {
    const cells = columns.map(({ rule, costs }) => {
      const style = `background: ${tint(color("cost"), (0.4 * costs[m]) / largest)}`;
      const current = rule === chosen.rule && m === chosen.model;
      return html("td", { style, "aria-current": current }, number(costs[m]));
    });
    return html("tr", {}, html("th", { scope: "row" }, name), ...cells);
  });
  return html("table", { class: "lw-choices" }, html("tr", {}, html("td"), ...head), ...rows);
}
