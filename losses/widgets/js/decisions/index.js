// DecisionExplorer: predictions, from Python or from a reader's file, under a choice of model,
// calibration, decision rule, referral threshold and costs.

import { RULE_LABELS } from "../maths/rules.js";
import { range } from "../maths/vectors.js";
import { controlRow, select, slider } from "../ui/controls.js";
import { html } from "../ui/dom.js";
import { saveWithoutKernel } from "../ui/jupyterlab.js";
import { defineWidget } from "../ui/view.js";
import { finePercent } from "./charts.js";
import { filePanel, readingOf } from "./files.js";
import { THRESHOLDS, analyse } from "./outcomes.js";
import { results } from "./results.js";
import {
  METHODS,
  SENSITIVITY,
  gradeOf,
  lambdasOf,
  namesOf,
  planOf,
  sourceModel,
} from "./settings.js";

/** @import { Presets, View, Widget } from "../ui/view.js" */
/** @import { Analysis } from "./outcomes.js" */
/** @import { State } from "./settings.js" */

/** @typedef {(state: State) => Analysis | undefined} Rows */

const MISS_FACTOR = 5;
const SENSITIVITIES = range(50).map((k) => (k + 50) / 100);
const CALIBRATIONS = { auto: "Automatic", ...METHODS };
const REFER_BY = {
  answer: "The rule’s answer",
  risk: "A threshold on risk",
  share: "A sensitivity",
};
const BY_ANSWER = { threshold: null, sensitivity: null };

/** @param {View<State>} view */
function modelControls(view) {
  const { probs } = view.state;
  const lambdas = lambdasOf(probs);
  if (probs.length < 2) return [];
  if (lambdas) {
    return [slider(view, "lambd", { label: "λ in training", stops: lambdas, only: lambdas })];
  }
  const names = probs.map(([name]) => String(name));
  const model = {
    get: (/** @type {State} */ state) => String(sourceModel(state)),
    set: (/** @type {string} */ option) => ({ model: names[Number(option)] }),
  };
  return [select(view, model, { label: "Model", options: () => names })];
}

/**
 * @param {View<State>} view
 * @param {Rows} rowsOf
 */
function controls(view, rowsOf) {
  const fitRows = select(view, "fit_rows", {
    label: "Fit on",
    options: { all: "All rows", half: "Half; score the rest" },
  });
  view.on("draw", (state) => (fitRows.hidden = Array.isArray(state.fit_rows)));
  const grade = {
    get: (/** @type {State} */ state) => String(gradeOf(state) - 1),
    set: (/** @type {string} */ option) => ({ referral_grade: Number(option) + 1 }),
  };
  /** The threshold, whether it is set by hand or follows from a sensitivity. */
  const inForce = (/** @type {State} */ state) => {
    const analysis = rowsOf(state);
    return analysis?.size === state.M.length ? planOf(state, analysis).choice.threshold : null;
  };
  const threshold = {
    get: (/** @type {State} */ state) => inForce(state) ?? 0.5,
    set: (/** @type {number} */ value) => ({ ...BY_ANSWER, threshold: value }),
  };
  const sensitivity = {
    get: (/** @type {State} */ state) => state.sensitivity ?? SENSITIVITY,
    set: (/** @type {number} */ value) => ({ ...BY_ANSWER, sensitivity: value }),
  };
  const referBy = {
    get(/** @type {State} */ state) {
      if (state.sensitivity !== null) return "share";
      return state.threshold === null ? "answer" : "risk";
    },
    set(/** @type {string} */ option, /** @type {State} */ state) {
      if (option === "share") return sensitivity.set(SENSITIVITY);
      return option === "risk" ? threshold.set(threshold.get(state)) : BY_ANSWER;
    },
  };
  const sliders = controlRow(
    slider(view, threshold, {
      label: "Referral threshold",
      stops: THRESHOLDS,
      limits: [0, 1],
      unit: "%",
      off: (state) => inForce(state) === null,
    }),
    slider(view, sensitivity, {
      label: "Sensitivity",
      stops: SENSITIVITIES,
      limits: [0.01, 0.9999],
      unit: "%",
      off: (state) => state.sensitivity === null,
    }),
  );
  return [
    controlRow(
      ...modelControls(view),
      select(view, "calibration", { label: "Calibration", options: CALIBRATIONS }),
      fitRows,
      select(view, "decision", { label: "Decision rule", options: RULE_LABELS }),
    ),
    controlRow(
      select(view, grade, { label: "Refer from", options: (state) => namesOf(state).slice(1) }),
      select(view, referBy, { label: "Refer by", options: REFER_BY }),
    ),
    html("div", { class: "lw-referral-sliders" }, sliders),
  ];
}

/**
 * @param {State["probs"]} probs
 * @returns {Presets<State>}
 */
function presetsFor(probs) {
  const lambdas = lambdasOf(probs) ?? [];
  const first = lambdas.length ? { lambd: lambdas[0] } : {};
  const named = probs.length && !lambdas.length ? { model: String(probs[0][0]) } : {};
  /** @type {Partial<State>} */
  const baseline = { ...first, ...named, ...BY_ANSWER, calibration: "none", decision: "argmax" };
  const middle = lambdas[Math.floor(lambdas.length / 2)];
  return {
    Baseline: baseline,
    ...(lambdas.length > 1 && { "Costs in the loss": { ...baseline, lambd: middle } }),
    "Costs in the decision": { ...first, ...BY_ANSWER, decision: "min_cost" },
    // A miss comes to cost several times the opposite mistake. No cost is lowered.
    "Missed referrals cost more": (state) => {
      const [M, grade] = [state.M, gradeOf(state)];
      const raised = M.map((row, i) =>
        row.map((cost, j) => {
          const least = i >= grade && j < grade ? Math.min(1e9, MISS_FACTOR * M[j][i]) : 0;
          return Math.max(cost, least);
        }),
      );
      return { ...BY_ANSWER, M: raised, decision: "min_cost" };
    },
    [`Catch ${finePercent(SENSITIVITY)} of referrals`]: { ...BY_ANSWER, sensitivity: SENSITIVITY },
  };
}

/** @type {Widget} */
const widget = {
  initialize: saveWithoutKernel,
  render(host) {
    /** @type {[number[], State["probs"]]} */
    const [labels, probs] = [host.model.get("labels"), host.model.get("probs")];
    const marked = host.model.get("fit_rows");
    const given = probs.length
      ? analyse(
          {
            labels: Uint8Array.from(labels),
            models: probs.map(([, table]) => table.flat()),
            groups: host.model.get("groups") ?? null,
          },
          Array.isArray(marked) ? marked : null,
        )
      : undefined;
    /** @type {Rows} */
    const rowsOf = (state) => given ?? readingOf(state)?.analysis;
    return defineWidget({
      title: "What do these predictions cost, and whom do they miss?",
      keys: [
        "probs", "M", "class_names", "referral_grade", "prior", "lambd", "model",
        "calibration", "fit_rows", "decision", "threshold", "sensitivity", "_file",
      ],
      added: { model: null, calibration: "none", fit_rows: "all", ...BY_ANSWER, _file: "" },
      presets: presetsFor(probs),
      /** @param {View<State>} view */
      build(view) {
        if (!given) view.add(filePanel(view));
        view.add(html("div", { class: "lw-stack lw-needs-rows" }, ...controls(view, rowsOf)));
        results(view, rowsOf);
      },
    }).render(host);
  },
};

export default widget;
