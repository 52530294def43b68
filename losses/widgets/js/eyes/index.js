// EyesExplorer: cross-entropy against a chosen loss, retrained in a worker on real patients.

import { startSession } from "../playground/session.js";
import { Drawing, note, panel, panelRow } from "../ui/chart.js";
import { copyButton, select } from "../ui/controls.js";
import { html, updateChildren } from "../ui/dom.js";
import { linkSettings } from "../ui/link.js";
import { defineWidget } from "../ui/view.js";
import { chartKey } from "./chart.js";
import { pythonCode } from "./code.js";
import { costControls, lossControls } from "./controls.js";
import { STEPS } from "./grader.js";
import { confusionTables, drawRecalls, drawScores, verdict } from "./results.js";
import { GRADERS, QUADRATIC } from "./matrices.js";
import { CHOICES, FIELDS, GRADES, LINK, namesOf } from "./settings.js";

/** @import { Presets, View } from "../ui/view.js" */
/** @import { Frame } from "./run.js" */
/** @import { Settings } from "./settings.js" */

const HOW_TO_READ =
  "A rule turns the model’s probabilities into one grade. Kappa is agreement with the graders: 1 " +
  "is perfect, and 0 is chance. The line through a dot is a 95% interval for its distance from " +
  "the grey mark. If it reaches the mark, the difference could be noise.";
const CAUTION =
  "Sliding until the score peaks is tuning on the test set: the peak is partly luck, and new " +
  "patients would score lower. For a real model, choose settings on separate validation patients.";
const METHOD =
  "A linear layer learns from a frozen network’s features. The patients fall into five folds, " +
  "and each fold is graded by a model trained on the other four. Cut-points divide the expected " +
  "grade so that each grade is given as often as the training patients have it. The photographs " +
  "were graded by the DeepDRiD team (Liu et al., 2022). Not for clinical use.";

/** The code is long, so it is folded. @param {View<Settings>} view */
function codeFold(view) {
  const code = html("code");
  view.on("draw", (state) => (code.textContent = pythonCode(state)));
  const summary = html("summary", {}, "The same training in Python");
  return html("details", {}, summary, html("div", { class: "lw-code" }, code));
}

/** @param {View<Settings>} view */
function build(view) {
  const { warning, sharing } = linkSettings(view, LINK);
  const [scores, recalls] = [new Drawing(view), new Drawing(view)];
  const tables = [html("div"), html("div")];
  const status = html("p", { class: "lw-eyes-status" });
  const progress = html("div", { class: "lw-progress" });
  const failure = html("p", { class: "lw-error", role: "alert", hidden: true });
  const rule = select(view, "decision", { label: "Rule", options: CHOICES.decision });
  const top = html("div", { class: "lw-eyes-top" }, chartKey(), status);
  const copy = copyButton("Copy code", () => pythonCode(view.state));
  scores.element.classList.add("lw-eyes-scores");
  recalls.element.classList.add("lw-eyes-recalls");
  view.body.classList.add("lw-eyes");
  view.colorGrades(GRADES.length);
  view.say("The first models are training in your browser.");
  view.add(
    warning,
    failure,
    html(
      "div",
      { class: "lw-bench" },
      html("div", { class: "lw-sticky" }, top, scores.element, progress),
      lossControls(view),
      view.readout,
      note(HOW_TO_READ),
      html("p", { class: "lw-eyes-caution" }, CAUTION),
      html("div", { class: "lw-eyes-heading" }, panel("Whom does each one miss?"), rule),
      recalls.element,
      panelRow(panel("Cross-entropy", tables[0]), panel("Your loss", tables[1])),
      costControls(view),
    ),
    note(METHOD),
    codeFold(view),
    html("div", { class: "lw-eyes-sharing" }, html("div", { class: "lw-tools" }, copy), sharing),
  );

  /** @type {Frame | undefined} */
  let latest;
  function drawResults() {
    if (!latest) return;
    const { state } = view;
    const names = namesOf(state);
    drawScores(scores, latest);
    drawRecalls(recalls, latest, state.decision, names);
    confusionTables(latest, state.decision, names).forEach((table, side) => {
      updateChildren(tables[side], [table]);
    });
  }

  /**
   * Until training ends, the results do not match the controls, and are pale.
   * @param {number | null} steps Null when it has ended.
   */
  function showProgress(steps) {
    view.body.setAttribute("aria-busy", String(steps !== null));
    progress.style.width = `${(100 * (steps ?? 0)) / STEPS}%`;
    status.textContent =
      steps === null ? `${latest?.patients} held-out patients` : `Training: ${steps} of ${STEPS}`;
  }

  const session = startSession(
    "join:./worker.js",
    (/** @type {Frame} */ frame, final) => {
      latest = frame;
      drawResults();
      showProgress(final ? null : frame.steps);
      if (final) view.say(verdict(frame));
    },
    (reason) => {
      failure.textContent = `Training could not run: ${reason}.`;
      failure.hidden = false;
      status.textContent = "Not trained";
    },
  );
  view.on("dispose", session.stop);

  let requested = "";
  view.on("draw", (state) => {
    const { base_loss, gamma, lambd, oversampling, M } = state;
    const wanted = JSON.stringify([base_loss, gamma, lambd, oversampling, M]);
    drawResults();
    if (wanted === requested) return;
    requested = wanted;
    showProgress(0);
    session.train(state);
  });
}

// The defaults of the code of Galdran et al. (2020).
const AUTHORS = { base_loss: "ce", lambd: 10, oversampling: "none", M: QUADRATIC };

/** @type {Presets<Settings>} */
const presets = {
  "The authors’ default": AUTHORS,
  "Their oversampling": { ...AUTHORS, oversampling: "authors" },
  "A larger λ": { ...AUTHORS, lambd: 100 },
  "Graders’ matrix": { ...AUTHORS, M: GRADERS },
  "Focal loss alone": { ...AUTHORS, base_loss: "focal", gamma: 2, lambd: 0 },
};

export default defineWidget({
  title: "Does your loss grade real eyes better?",
  keys: [...FIELDS, "_eyes"],
  presets,
  build,
});
