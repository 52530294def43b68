// Everything that DecisionExplorer shows below its controls, and the sentences that explain it.

import { RULES } from "../maths/rules.js";
import { range } from "../maths/vectors.js";
import { Chart, Drawing, note, panel, panelRow } from "../ui/chart.js";
import { codeBox } from "../ui/controls.js";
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
import { downloadButton } from "./files.js";
import { policyFile } from "./policy.js";
import { METHODS, choiceOf, gradeOf, lambdasOf, namesOf, resize, sourceOf } from "./settings.js";

/** @import { Rule } from "../maths/rules.js" */
/** @import { View } from "../ui/view.js" */
/** @import { Rows } from "./index.js" */
/** @import { Analysis, Method, Outcome } from "./outcomes.js" */
/** @import { State } from "./settings.js" */

const PYTHON = `from losses import lab

policy = lab.load_policy("policy.json")
answers = policy.predict(probs)`;

/**
 * @param {State} state
 * @param {Outcome} chosen
 */
function finding(state, chosen) {
  const { probs, threshold } = state;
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
 * Says whether the figures come from the rows that were used for fitting.
 * @param {State} state
 * @param {Analysis} analysis
 */
function provenance(state, analysis) {
  const { method, holdOut } = sourceOf(state);
  const { fit, scored } = analysis.split(holdOut);
  const byEye = "A threshold that you pick by watching these figures will do a little worse";
  if (fit !== scored) {
    return (
      `${number(fit.length)} rows are set aside to fit the calibration and the 90% threshold. ` +
      `Every figure comes from the other ${number(scored.length)}. ${byEye} on new rows.`
    );
  }
  const rows = `Every figure comes from all ${number(scored.length)} rows`;
  if (method === "none" && state.threshold === null) return `${rows}. Nothing is fitted to them.`;
  const uses = [
    ...(method === "none" ? [] : ["fit the calibration"]),
    ...(state.threshold === null ? [] : ["choose the threshold"]),
  ];
  return `${rows}, which were also used to ${list(uses)}. Expect somewhat worse on new rows.`;
}

/**
 * @param {State} state
 * @param {Analysis} analysis
 */
function calibrationNote(state, analysis) {
  const source = sourceOf(state);
  const lossWith = (/** @type {Method} */ method) =>
    analysis.calibrated({ ...source, method }).logLoss.toFixed(3);
  const { temperature, biases } = analysis.calibrated(source).calibration;
  const shifts = biases.map((bias) => number(Number(bias.toFixed(2))));
  return (
    `A dot is a group of rows. Risk is the probability of ${namesOf(state)[gradeOf(state)]} or ` +
    `worse. Log loss is ${lossWith("none")} as given, ${lossWith("temperature")} with a ` +
    `temperature and ${lossWith("bias")} with biases too.` +
    (source.method === "none" ? "" : ` The temperature is ${number(temperature)}`) +
    { none: "", temperature: ".", bias: `; the biases are ${list(shifts)}.` }[source.method]
  );
}

/** @param {State} state */
function policyNote({ calibration, decision, threshold }) {
  const parts = [
    calibration === "none" ? "no calibration" : `the ${METHODS[calibration].toLowerCase()}`,
    decision === "min_cost"
      ? "your costs"
      : `costs that give the ${RULES[decision].label.toLowerCase()} answer (not your matrix)`,
    threshold === null ? "no threshold" : "the threshold",
  ];
  return `The file holds the grades, ${list(parts)}. It holds no row.`;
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
  const [rowsNote, fitNote, casesNote, fileNote] = range(4).map(() => note());
  const download = downloadButton("Download the policy", () => {
    const state = view.state;
    const analysis = /** @type {Analysis} */ (rowsOf(state));
    const [source, choice] = [sourceOf(state), choiceOf(state)];
    return policyFile({
      ...choice,
      grades: state.class_names ?? range(analysis.size).map(String),
      calibration: analysis.calibrated(source).calibration,
      costs: analysis.outcome(source, choice).costs,
    });
  });
  const editor = matrixInput(view, "M", {
    rows: "true",
    columns: "answer",
    names: namesOf,
    link: "costs",
    linked: { referral_grade: (grade, size) => range(size).slice(1).includes(grade) },
    // Predictions fix the number of grades. Until there are any, a link or a paste may set it.
    get resize() {
      return rowsOf(view.state) ? undefined : resize;
    },
  });
  const counts = panel("Confusion matrix", confusion, note("Outlined cells are missed referrals."));
  counts.classList.add("lw-needs-rows");
  view.add(
    html("div", { class: "lw-needs-rows" }, tiles, rowsNote),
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
          panel("Take the policy with you", download, fileNote),
        ),
      ),
      codeBox(view, () => PYTHON),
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
    const [source, choice] = [sourceOf(state), choiceOf(state)];
    const { grade } = choice;
    const costs = /** @type {Rule[]} */ (Object.keys(RULES)).map((rule) => {
      const outcomes = range(state.probs.length || 1).map((model) =>
        analysis.outcome({ ...source, model }, { ...choice, rule }),
      );
      return { rule, outcomes, costs: outcomes.map(({ cost }) => cost) };
    });
    const chosen = costs.filter(({ rule }) => rule === choice.rule)[0].outcomes[source.model];
    const raw = { ...source, method: /** @type {Method} */ ("none") };
    const plain = { ...raw, model: 0 };
    const baseline = analysis.outcome(plain, { ...choice, rule: "argmax", threshold: null });
    const sentence = finding(state, chosen);

    updateChildren(tiles, scoreTiles(chosen, baseline));
    rowsNote.textContent = provenance(state, analysis);
    view.say(sentence);
    updateChildren(confusion, [confusionTable(chosen.confusion, names, grade)]);

    const before = analysis.reliability(raw, grade);
    const after = source.method === "none" ? null : analysis.reliability(source, grade);
    if (reliability.needs(before, after)) drawReliability(reliability, before, after);
    fitNote.textContent = calibrationNote(state, analysis);
    const [shares, { threshold }] = [analysis.tradeOff(source, grade), state];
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
    fileNote.textContent = policyNote(state);
  });
}
