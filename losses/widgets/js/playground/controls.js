// The playground's controls, in the order in which a model is made.

import { distanceMatrix } from "../maths/costs.js";
import { note, panelRow } from "../ui/chart.js";
import { controlRow, enable, select, slider } from "../ui/controls.js";
import { html } from "../ui/dom.js";
import { matrixChoice, matrixInput } from "../ui/matrix.js";
import { LOSSES } from "./criterion.js";
import { DATASETS } from "./data.js";
import { CHOICES, RANGES, fittedCosts, namesOf } from "./settings.js";

/** @import { View } from "../ui/view.js" */
/** @import { Settings } from "./settings.js" */

const LAMBDAS = [0, 0.1, 0.3, 1, 3, 10, 30, 100];
const RATES = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];

/** @type {[string, (size: number) => number[][]][]} */
const MATRICES = [
  ["0/1", (size) => distanceMatrix(size, 0)],
  ["Linear", (size) => distanceMatrix(size, 1)],
  ["Quadratic", (size) => distanceMatrix(size, 2)],
  [
    "Missing the rarest costs 20",
    (size) => distanceMatrix(size, 0).map((row, i) => row.map((v) => (i < size - 1 ? v : 20 * v))),
  ],
];

/** @param {string} legend @param {...Node} parts */
function group(legend, ...parts) {
  return html("fieldset", {}, html("legend", {}, legend), ...parts);
}

/** @param {View<Settings>} view */
export function controlGroups(view) {
  /** @type {(key: keyof Settings, label: string) => HTMLElement} */
  const choice = (key, label) => select(view, key, { label, options: CHOICES[key] });

  /** @type {(control: HTMLElement, applies: (loss: typeof LOSSES.ce) => unknown) => HTMLElement} */
  const onlyIf = (control, applies) => {
    view.on("draw", ({ loss }) => enable(control, applies(LOSSES[loss])));
    return control;
  };

  const dataset = {
    get: (/** @type {Settings} */ state) => state.dataset,
    set(/** @type {string} */ name, /** @type {Settings} */ state) {
      const M = fittedCosts({ dataset: name, M: state.M });
      return { dataset: name, M, class_names: M === state.M ? state.class_names : null };
    },
  };
  const loss = controlRow(
    choice("loss", "Loss"),
    onlyIf(choice("class_weights", "Class weights"), ({ base }) => base),
    onlyIf(
      slider(view, "gamma", { label: "Focusing γ", max: 5, step: 0.25, limits: RANGES.gamma }),
      ({ base }) => base === "focal",
    ),
    onlyIf(
      slider(view, "lambd", { label: "Weight λ", stops: LAMBDAS, limits: RANGES.lambd }),
      ({ base, costs }) => base && costs,
    ),
  );
  const data = controlRow(
    select(view, dataset, { label: "Data set", options: CHOICES.dataset, undoable: true }),
    slider(view, "imbalance", {
      label: "Imbalance",
      stops: [1, 2, 3, 5, 10, 20, 30, 50, 100],
      unit: " to 1",
    }),
    slider(view, "noise", {
      label: "Label noise",
      max: 0.4,
      step: 0.02,
      unit: "%",
      limits: RANGES.noise,
    }),
    slider(view, "seed", { label: "Seed", max: 9, whole: true, limits: [0, 1e9] }),
  );
  const deciding = controlRow(
    choice("baseline_decision", "Left decision rule"),
    choice("decision", "Right decision rule"),
  );
  const training = controlRow(
    choice("model", "Model"),
    choice("optimizer", "Optimiser"),
    slider(view, "lr", { label: "Learning rate", stops: RATES, limits: RANGES.lr }),
  );
  const matrix = matrixInput(view, "M", {
    rows: "true",
    columns: "answer",
    names: namesOf,
    values: fittedCosts,
    makeRoom(size, state) {
      const fits = (/** @type {string} */ name) => DATASETS[name].names.length === size;
      const name = [state.dataset, view.initial.dataset, "rare", "grades"].find(fits);
      return name && name !== state.dataset ? { dataset: name } : undefined;
    },
  });
  const uses =
    "Costs set the optimal boundary and the scores. They change a model’s answers only " +
    "through a loss with a cost term, or the least-cost rule. Type in a cell, or paste a table " +
    "with as many classes as the data set.";
  const side = html("div", {}, matrixChoice(view, MATRICES, fittedCosts), note(uses));
  return [
    group("Loss on the right", loss),
    group("Model and training, on both sides", training),
    group("Data", data),
    group("Decisions", deciding),
    group("Costs", panelRow(side, matrix)),
  ];
}
