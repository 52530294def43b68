// Everything that DecisionExplorer shows below its controls, and the sentences that explain it.

import { RULES } from "../maths/rules.js";
import { range } from "../maths/vectors.js";
import { Chart, Drawing, note, panel, panelRow } from "../ui/chart.js";
import { html, updateChildren } from "../ui/dom.js";
import { list, number } from "../ui/format.js";
import { matrixInput } from "../ui/matrix.js";
import { drawCases } from "./cases.js";
import {
  confusionTable,
  costTable,
  drawCosts,
  drawReliability,
  drawTradeOff,
  finePercent,
  scoreTiles,
} from "./charts.js";
import { needsPatients, readingOf } from "./files.js";
import { policyOffer } from "./offer.js";
import { CONFIDENCE } from "./sensitivity.js";
import { METHODS, gradeOf, lambdasOf, namesOf, planOf, resize } from "./settings.js";

/** @import { Rule } from "../maths/rules.js" */
/** @import { View } from "../ui/view.js" */
/** @import { Rows } from "./index.js" */
/** @import { Analysis, Method, Outcome, Source } from "./outcomes.js" */
/** @import { Plan, State } from "./settings.js" */

/**
 * @param {State} state
 * @param {Plan} plan
 * @param {Outcome} chosen
 */
function finding(state, { choice: { threshold } }, chosen) {
  const { probs } = state;
  const lambdas = lambdasOf(probs);
  const rule = `${RULES[state.decision].label.toLowerCase().replace(" ", "-")} rule`;
  const decider = threshold === null ? rule : `threshold of ${finePercent(threshold)}`;
  let [start, baseline] = ["The", "the most probable grade, uncalibrated"];
  if (probs.length > 1) {
    start = lambdas ? `At λ = ${number(state.lambd)} the` : `With “${state.model}”, the`;
    baseline = `${lambdas ? `λ = ${number(lambdas[0])}` : `“${probs[0][0]}”`} with ${baseline}`;
  }
  const unused = namesOf(state).filter((_, grade) => chosen.picked[grade] === 0);
  return (
    `${start} ${decider} misses ${number(chosen.missed)} of ${number(chosen.due)} referrals.` +
    (unused.length ? ` It never answers ${list(unused, "or")}.` : "") +
    ` The baseline is ${baseline}.`
  );
}

/**
 * What a sensitivity promises for new cases, if one is in force.
 * @param {State} state
 * @param {Plan} plan
 */
function promised(state, { promise }) {
  if (state.sensitivity === null || !promise || promise.threshold === null) return "";
  if (needsPatients(state)) return "";
  const { rows, count } = promise;
  return (
    `With ${finePercent(CONFIDENCE)} confidence, this threshold catches at least ` +
    `${finePercent(state.sensitivity)} of new referrals like these. It rests on ${number(rows)} ` +
    `rows that need one, counted as ${number(count)} patients. `
  );
}

/**
 * Says whether the figures come from the rows that were used for fitting.
 * @param {Analysis} analysis
 * @param {Plan} plan
 */
function provenance(analysis, { source: { method, holdOut }, choice: { threshold }, promise }) {
  const { fit, scored } = analysis.split(holdOut);
  if (fit !== scored) {
    const byEye = " A threshold that you pick by these figures will do a little worse on new rows.";
    return (
      `${number(fit.length)} rows are set aside to fit the calibration` +
      `${promise ? " and the threshold" : ""}. Every figure comes from the other ` +
      `${number(scored.length)}.${threshold !== null && !promise ? byEye : ""}`
    );
  }
  const rows = `Every figure comes from all ${number(scored.length)} rows`;
  if (method === "none" && threshold === null) return `${rows}. Nothing is fitted to them.`;
  const uses = [
    ...(method === "none" ? [] : ["fit the calibration"]),
    ...(threshold === null ? [] : ["choose the threshold"]),
  ];
  return `${rows}, which were also used to ${list(uses)}. Expect somewhat worse on new rows.`;
}

/**
 * @param {State} state
 * @param {Analysis} analysis
 * @param {Source} source
 */
function calibrationNote(state, analysis, source) {
  const lossWith = (/** @type {Method} */ method) =>
    analysis.calibrated({ ...source, method }).logLoss.toFixed(3);
  const { temperature, biases } = analysis.calibrated(source).calibration;
  const shifts = biases.map((bias) => number(Number(bias.toFixed(2))));
  return (
    `A dot is a group of rows. Risk is the probability of ${namesOf(state)[gradeOf(state)]} or ` +
    `worse. Log loss is ${lossWith("none")} as given, ${lossWith("temperature")} with a ` +
    `temperature and ${lossWith("bias")} with biases too.` +
    (state.calibration === "auto" ? ` Automatic picks “${METHODS[source.method]}”.` : "") +
    (source.method === "none" ? "" : ` The temperature is ${number(temperature)}`) +
    { none: "", temperature: ".", bias: `; the biases are ${list(shifts)}.` }[source.method]
  );
}

/**
 * @param {View<State>} view
 * @param {Rows} rowsOf
 */
export function results(view, rowsOf) {
  const [tradeOff, reliability, costChart] = range(3).map(() => new Chart(view));
  const cases = new Drawing(view);
  const [confusion, choices] = [html("div"), html("div")];
  const tiles = html("dl", { class: "lw-tiles" });
  const [rowsNote, fitNote, casesNote] = range(3).map(() => note());
  const offer = policyOffer(view, rowsOf);
  const editor = matrixInput(view, "M", {
    rows: "true",
    columns: "answer",
    names: namesOf,
    link: "costs",
    // What is tried on the example stays with the example.
    lasting: (state) => readingOf(state)?.before ?? state,
    linked: { referral_grade: (grade, size) => range(size).slice(1).includes(grade) },
    // Predictions fix the number of grades. Until there are any, a link or a paste may set it.
    get resize() {
      return rowsOf(view.state) ? undefined : resize;
    },
  });
  const counts = panel("Confusion matrix", confusion, note("Outlined cells are missed referrals."));
  counts.classList.add("lw-needs-rows");
  view.add(
    html("div", { class: "lw-needs-rows" }, offer.alarm, tiles, rowsNote),
    view.readout,
    panelRow(
      counts,
      panel(
        "Cost matrix",
        editor,
        note("An edit changes the costs and the least-cost answers. It retrains nothing."),
      ),
    ),
    html(
      "div",
      { class: "lw-stack lw-needs-rows" },
      panelRow(
        panel("Calibration of the risk", reliability.element, fitNote),
        panel(
          "Every threshold",
          tradeOff.element,
          note("Missed: of the cases that need a referral. Needless: of those that do not."),
        ),
      ),
      panelRow(
        panel("Answers", cases.element, casesNote),
        html(
          "div",
          {},
          panel("Mean cost of every choice", costChart.element, choices),
          offer.download,
        ),
      ),
      offer.code,
    ),
  );

  view.on("draw", (state) => {
    const analysis = rowsOf(state);
    const names = namesOf(state);
    view.colorGrades(names.length);
    view.body.classList.toggle("lw-no-rows", analysis?.size !== names.length);
    if (analysis?.size !== names.length) {
      const misfit = `The cost matrix has ${names.length} grades and the predictions have `;
      const again = "Open the file again.";
      view.say(analysis ? `${misfit}${analysis.size}. ${again}` : "No predictions to show.");
      return;
    }
    const plan = planOf(state, analysis);
    const { source, choice } = plan;
    const { grade, threshold } = choice;
    const plans = range(state.probs.length || 1).map((model) => planOf(state, analysis, model));
    const costs = /** @type {Rule[]} */ (Object.keys(RULES)).map((rule) => {
      const outcomes = plans.map((it) => analysis.outcome(it.source, { ...it.choice, rule }));
      return { rule, outcomes, costs: outcomes.map(({ cost }) => cost) };
    });
    const chosen = costs.filter(({ rule }) => rule === choice.rule)[0].outcomes[source.model];
    const raw = { ...source, method: /** @type {Method} */ ("none") };
    const plain = { ...raw, model: 0 };
    const baseline = analysis.outcome(plain, { ...choice, rule: "argmax", threshold: null });
    const sentence = finding(state, plan, chosen);

    updateChildren(tiles, scoreTiles(chosen, baseline));
    rowsNote.textContent = promised(state, plan) + provenance(analysis, plan);
    view.say(sentence);
    updateChildren(confusion, [confusionTable(chosen.confusion, names, grade)]);

    const before = analysis.reliability(raw, grade);
    const after = source.method === "none" ? null : analysis.reliability(source, grade);
    if (reliability.needs(before, after)) drawReliability(reliability, before, after);
    fitNote.textContent = calibrationNote(state, analysis, source);
    const shares = analysis.tradeOff(source, grade);
    // What this chart takes from `chosen`, the counts of referrals, follows from these two.
    if (tradeOff.needs(shares, threshold)) drawTradeOff(tradeOff, shares, threshold, chosen);

    const arranged = analysis.cases(source.holdOut);
    const options = { names, referralGrade: grade, description: sentence };
    drawCases(cases, arranged.blocks, chosen.decide, options);
    casesNote.textContent =
      `A square is ${arranged.every === 1 ? "a case" : `one case in ${arranged.every}`}, beside ` +
      "its true grade and in the colour of its answer. Hollow ones are missed referrals.";

    const several = state.probs.length > 1;
    const lambdas = several && lambdasOf(state.probs);
    const current = { rule: choice.rule, model: source.model };
    const models = several ? state.probs.map(([name]) => String(name)) : ["mean cost"];
    costChart.element.hidden = !lambdas;
    if (lambdas) drawCosts(costChart, costs, lambdas, current);
    else updateChildren(choices, [costTable(costs, models, current)]);
  });
}
