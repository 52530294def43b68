// The controls that make the loss.

import { note, panel, panelRow } from "../ui/chart.js";
import { controlRow, enable, select, slider } from "../ui/controls.js";
import { html } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { matrixChoice, matrixInput } from "../ui/matrix.js";
import { MATRICES } from "./matrices.js";
import { CHOICES, RANGES, namesOf } from "./settings.js";

/** @import { View } from "../ui/view.js" */
/** @import { Settings } from "./settings.js" */

const LAMBDAS = [0, 1, 3, 10, 30, 100, 300];
const COSTS =
  "Type in a cell, and the model retrains. The matrix is used three times: in the loss, by the " +
  "least-cost rule, and to work out the cost. Kappa does not use it, so compare matrices by kappa.";

// Cross-entropy is focal loss with a gamma of 0, so the slider leads from one to the other.
const FOCUSING = {
  get: (/** @type {Settings} */ { base_loss, gamma }) => (base_loss === "focal" ? gamma : 0),
  set: (/** @type {number} */ gamma) =>
    gamma ? { base_loss: "focal", gamma } : { base_loss: "ce" },
};

/** @param {View<Settings>} view */
export function lossControls(view) {
  const formula = html("span", { class: "lw-eyes-formula" });
  const gamma = slider(view, FOCUSING, {
    label: "Focusing γ",
    max: 5,
    step: 0.5,
    limits: RANGES.gamma,
  });
  view.on("draw", ({ base_loss, lambd, oversampling }) => {
    enable(gamma, base_loss === "ce" || base_loss === "focal");
    const cost = lambd ? ` + ${number(lambd)} × cost` : "";
    const repeated = oversampling === "none" ? "" : ", oversampled";
    formula.textContent = `${CHOICES.base_loss[base_loss]}${cost}${repeated}`;
  });
  const controls = controlRow(
    slider(view, "lambd", { label: "Cost weight λ", stops: LAMBDAS, limits: RANGES.lambd }),
    gamma,
    select(view, "base_loss", { label: "Base loss", options: CHOICES.base_loss }),
    select(view, "oversampling", { label: "Oversample grades", options: CHOICES.oversampling }),
  );
  return panel(html("span", {}, "Your loss: ", formula), controls);
}

/** @param {View<Settings>} view */
export function costControls(view) {
  const side = panel("What does each mistake cost?", matrixChoice(view, MATRICES), note(COSTS));
  const matrix = matrixInput(view, "M", { rows: "true", columns: "answer", names: namesOf });
  return panelRow(side, matrix);
}
