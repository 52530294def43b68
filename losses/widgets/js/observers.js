// ObserverExplorer: from graders' counts, through a conditional, to a cost matrix.

import { CSERNI_2022, KRAUSE_2018, VADER } from "./maths/graders.js";
import { blend, conditionalTable } from "./maths/observers.js";
import { resizeCounts } from "./maths/resize.js";
import { argmax, normalize, range, sum, withShare } from "./maths/vectors.js";
import { Chart, note, panel, panelRow } from "./ui/chart.js";
import { button, codeBox, controlRow, enable, select, slider } from "./ui/controls.js";
import { color, html } from "./ui/dom.js";
import { classNames, number, percent, python } from "./ui/format.js";
import { matrixInput, matrixTable } from "./ui/matrix.js";
import { defineWidget, same } from "./ui/view.js";

/** @import { Presets, View } from "./ui/view.js" */
/**
 * @typedef {{ counts: number[][], conditional: string, mix: number, exp: number,
 *   prior: number[] | null, normalize: boolean, class_names: string[] | null }} State
 */

const CONDITIONALS = {
  label_given_truth: "P(label | truth)",
  truth_given_label: "P(truth | label)",
};

const STUDIES = [
  {
    name: "Eyes",
    counts: KRAUSE_2018,
    class_names: null,
    credit: "Retinopathy grades from Krause et al. (2018), against a more careful reference.",
  },
  {
    name: "Tweets (VADER)",
    counts: VADER,
    class_names: ["very bad", "bad", "neutral", "good", "very good"],
    credit:
      "The sentiment of 4,000 tweets, each rated by 20 or more people for Hutto and Gilbert " +
      "(2014). A tweet’s median grade stands in for the truth.",
  },
  {
    name: "Breast cancers",
    counts: CSERNI_2022,
    class_names: ["low", "intermediate", "high"],
    credit:
      "100 breast cancers, each graded by nine pathologists in Cserni et al. (2022). " +
      "A case’s median grade stands in for the truth.",
  },
];

/** The settings that travel in a link beside the counts, within the limits of the Python traits.
 * @type {Record<string, (value: any, size: number) => boolean>} */
const LINKED = {
  conditional: (name) => Object.keys(CONDITIONALS).includes(name),
  mix: (mix) => Number.isFinite(mix) && mix >= 0 && mix <= 1,
  exp: (exp) => Number.isFinite(exp) && exp >= 0 && exp <= 8,
  normalize: (flag) => typeof flag === "boolean",
  prior: (prior, size) =>
    prior === null ||
    (prior?.length === size &&
      prior.every?.((/** @type {any} */ p) => Number.isFinite(p) && p > 0)),
};

/** @param {State} state */
const namesOf = ({ counts, class_names }) => classNames(class_names, counts.length);

/** @param {State} state */
const usesPrior = ({ conditional }) => conditional === "truth_given_label";

/** @param {State} state */
const priorOf = ({ counts, prior }) => normalize(prior ?? counts.map(sum));

/** @param {State} state */
const studyOf = ({ counts }) => STUDIES.find((study) => same(study.counts, counts));

/**
 * A list that loads a study's counts, and shows "Others" for any other counts.
 * @param {View<State>} view
 */
function studyChoice(view) {
  const names = STUDIES.map(({ name }) => name);
  const binding = {
    get: (/** @type {State} */ state) => {
      const study = studyOf(state);
      return String(study ? STUDIES.indexOf(study) : STUDIES.length);
    },
    set(/** @type {string} */ option, /** @type {State} */ state) {
      const { counts, class_names } = STUDIES[Number(option)] ?? state;
      return structuredClone({ counts, class_names, prior: null });
    },
  };
  return select(view, binding, {
    label: "Graders",
    options: (state) => (studyOf(state) ? names : [...names, "Others"]),
    undoable: true,
  });
}

/**
 * How much the graders' confusion takes off the cost for a miss by one grade.
 * @param {Chart} chart
 * @param {number[][]} T
 * @param {number} mix
 */
function drawDiscounts(chart, T, mix) {
  const down = T.map((row, i) => mix * (row[i - 1] ?? 0));
  const up = T.map((row, i) => mix * (row[i + 1] ?? 0));
  const top = Math.max(0.5, 1.1 * Math.max(...down, ...up));
  const spoken = (/** @type {number[]} */ values) => values.map((v) => v.toFixed(2)).join(", ");
  chart.axes({
    x: { domain: [-0.5, T.length - 0.5], ticks: range(T.length), label: "label" },
    y: { domain: [0, top], label: "taken off the cost" },
    height: 204,
    description: `By label, one grade lower: ${spoken(down)}. One grade higher: ${spoken(up)}.`,
  });
  [
    { values: down, side: -1, text: "■ answer one lower", paint: color("cost") },
    { values: up, side: 1, text: "■ answer one higher", paint: color("accent") },
  ].forEach(({ values, side, text, paint }, k) => {
    values.forEach((value, i) => {
      chart.box(chart.at(i + 0.02 * side, 0), chart.at(i + 0.38 * side, value), paint);
    });
    const [x, y] = chart.at(T.length - 0.5, top);
    chart.text([x - 140, y + 9 + 15 * k], text, { anchor: "start", paint, halo: true });
  });
}

/**
 * @param {State} state
 * @param {number[][]} T
 * @param {number[][]} M
 */
function verdict(state, T, M) {
  const { counts, mix } = state;
  const names = namesOf(state);
  const under = sum(counts.map((row, i) => sum(row.slice(0, i))));
  const over = sum(counts.map((row, i) => sum(row.slice(i + 1))));
  if (under + over === 0) return "The graders never disagree, so no mistake is excused.";
  const tally = `${number(under)} of the ${number(under + over)} disagreements are under-grades.`;
  if (mix === 0) return `${tally} With a mix of 0, only the distance between grades counts.`;
  const most = argmax(T.flatMap((row, i) => row.map((p, j) => (i === j ? -1 : p))));
  const [i, j] = [Math.floor(most / T.length), most % T.length];
  const reason = usesPrior(state)
    ? `of cases labelled ${names[i]} are truly ${names[j]}`
    : `of true ${names[i]} cases are labelled ${names[j]}`;
  return (
    `${tally} The most excused mistake is answering ${names[j]} when the label is ${names[i]}: ` +
    `its cost is ${number(M[i][j], 2)} instead of ${number(M[i][j] + mix * T[i][j], 2)}, ` +
    `because ${percent(T[i][j])} ${reason}.`
  );
}

/** @param {State} state */
function prevalenceNote(state) {
  const counted = percent(1 - normalize(state.counts.map(sum))[0]);
  const source = state.prior
    ? `It was set by hand and no longer follows the counts, which give ${counted}.`
    : "It follows the counts.";
  const effect = usesPrior(state)
    ? "It changes what a label implies."
    : "It has no effect on P(label | truth).";
  const lowest = namesOf(state)[0];
  return `Prevalence is the share of cases that are truly above ${lowest}. ${effect} ${source}`;
}

/** @param {State} state */
function pythonLine(state) {
  const parts = [python(state.counts), `exp=${python(state.exp)}`, `mix=${python(state.mix)}`];
  parts.push(`conditional="${state.conditional}"`);
  if (usesPrior(state) && state.prior) parts.push(`prior=${python(state.prior)}`);
  if (state.normalize) parts.push("normalize=True");
  return `import losses\n\nM = losses.observer_cost_matrix(${parts.join(", ")})`;
}

/** @param {View<State>} view */
function build(view) {
  const prevalence = slider(
    view,
    {
      get: (state) => 1 - priorOf(state)[0],
      set: (share, state) => ({ prior: withShare(priorOf(state), 0, 1 - share) }),
    },
    { label: "Prevalence", min: 0.01, max: 0.99, step: 0.01, unit: "%", limits: [1e-4, 0.9999] },
  );
  const [conditionalTitle, conditional, costs] = [html("span"), html("div"), html("div")];
  const distances = select(
    view,
    { get: (state) => String(state.normalize), set: (it) => ({ normalize: it === "true" }) },
    { label: "Distances", options: { false: "as they are", true: "scaled to 1" } },
  );
  const [hint, credit] = [note(), note()];
  const follow = button("Follow the counts", () => {
    view.replace({ prior: null });
    prevalence.querySelector("input")?.focus();
  });
  const discounts = new Chart(view);
  const code = codeBox(view, pythonLine);
  view.add(
    controlRow(
      studyChoice(view),
      select(view, "conditional", { label: "Conditional", options: CONDITIONALS }),
      prevalence,
      slider(view, "mix", { label: "Mix", max: 1, step: 0.05 }),
      distances,
    ),
    credit,
    html("div", { class: "lw-tools" }, hint, follow),
    panelRow(
      panel(
        "1. Graders’ counts (type, or paste a table)",
        matrixInput(view, "counts", {
          rows: "truth",
          columns: "label",
          names: namesOf,
          paint: color("ce"),
          strengths: (counts) => counts.map(normalize),
          filled: true,
          resize: (size, { counts }) => ({ counts: resizeCounts(counts, size), prior: null }),
          kind: "graders",
          home: true,
          link: "graders",
          linked: LINKED,
        }),
      ),
      panel(conditionalTitle, conditional),
    ),
    panelRow(
      panel("3. Cost: distance mixed with 1 − T", costs),
      panel("4. The discount on a near miss", discounts.element),
    ),
    view.readout,
    code,
  );
  view.on("draw", (state) => {
    const [names, bayes] = [namesOf(state), usesPrior(state)];
    view.colorGrades(names.length);
    const T = conditionalTable(state.counts, state.conditional, state.prior);
    const M = blend(T, state);
    enable(prevalence, bayes);
    // Between two grades the only distance is 1, scaled or not.
    enable(distances, state.mix < 1 && state.exp > 0 && names.length > 2);
    credit.textContent = studyOf(state)?.credit ?? "";
    credit.hidden = !credit.textContent;
    hint.textContent = prevalenceNote(state);
    follow.hidden = !state.prior;
    conditionalTitle.textContent = `2. T = ${Object.values(CONDITIONALS)[Number(bayes)]}`;
    const [rows, columns] = bayes ? ["label", "truth"] : ["truth", "label"];
    conditional.replaceChildren(
      matrixTable(T, names, { rows, columns, paint: color("ce"), format: percent }),
    );
    const format = (/** @type {number} */ cost) => cost.toFixed(cost < 9.995 ? 2 : 0);
    costs.replaceChildren(
      matrixTable(M, names, { rows: "label", columns: "answer", paint: color("cost"), format }),
    );
    drawDiscounts(discounts, T, state.mix);
    view.say(verdict(state, T, M));
  });
}

const NOTEBOOK = { conditional: "label_given_truth", mix: 0.5, prior: null, normalize: false };
const IMPLIED = { ...NOTEBOOK, conditional: "truth_given_label", mix: 1 };

/** @type {Presets<State>} */
const presets = {
  "What graders do": { ...NOTEBOOK, mix: 1 },
  "What the label implies": IMPLIED,
  "The blend": { ...IMPLIED, mix: 0.5, exp: 2 },
  "The notebook’s blend": { ...NOTEBOOK, exp: 2 },
  "Referral clinic": ({ counts }) => ({ ...IMPLIED, prior: withShare(counts.map(sum), 0, 0.2) }),
};

export default defineWidget({
  title: "Which mistakes do the graders’ errors excuse?",
  keys: ["counts", "conditional", "mix", "exp", "prior", "normalize", "class_names"],
  presets,
  build,
});
