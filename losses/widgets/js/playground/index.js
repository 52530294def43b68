// Playground: cross-entropy against a chosen loss, trained in a worker while the reader watches.

import { note, panel } from "../ui/chart.js";
import { codeBox } from "../ui/controls.js";
import { html } from "../ui/dom.js";
import { list, percent } from "../ui/format.js";
import { linkSettings } from "../ui/link.js";
import { defineWidget, same } from "../ui/view.js";
import { pythonCode } from "./code.js";
import { controlGroups } from "./controls.js";
import { LINK } from "./link.js";
import { SHADES } from "./picture.js";
import { resultPanels, verdict } from "./results.js";
import { STEPS } from "./run.js";
import { startSession } from "./session.js";
import { ADDED, FIELDS, fittedCosts } from "./settings.js";
import { STORIES } from "./stories.js";

/** @import { View } from "../ui/view.js" */
/** @import { Frame } from "./run.js" */
/** @import { Settings } from "./settings.js" */

const KEY =
  "The line is the optimal boundary. Colours are the model’s decisions, a shade stronger " +
  `where it is ${list(SHADES.map(percent))} sure. A dot’s area follows its gradient.`;

const NO_STORY = "Pick a story above, or move any control.";
/** A story's text describes these, so it goes when one of them changes.
 * @type {(keyof Settings)[]} */
const PREMISES = ["dataset", "imbalance", "noise", "M", "class_names"];

/**
 * The last preset's story. It stays, in grey, while the reader tries other losses on its problem.
 * @param {View<Settings>} view
 */
function storyLine(view) {
  const text = html("span");
  // Every story lies unseen under the one shown, so that the controls never move under a drag.
  const unseen = Object.values(STORIES).map((it) => html("span", { "data-text": it.text }));
  const line = html("p", { class: "lw-story" }, text, ...unseen);
  /** @type {(typeof STORIES)[string] | undefined} */
  let last;
  view.on("draw", (state) => {
    /** @type {(settings: Partial<Settings>, keys: (keyof Settings)[]) => boolean} */
    const holds = (settings, keys) =>
      keys.every((key) => !(key in settings) || same(state[key], settings[key]));
    const story = Object.values(STORIES).find(({ settings }) => holds(settings, FIELDS));
    last = story ?? last;
    text.textContent = last && holds(last.settings, PREMISES) ? last.text : NO_STORY;
    line.classList.toggle("lw-past", !story);
  });
  return line;
}

/** @param {View<Settings>} view */
function build(view) {
  const { warning, sharing } = linkSettings(view, LINK);
  const results = resultPanels(view);
  const code = codeBox(view, (state) => pythonCode({ ...state, M: fittedCosts(state) }));
  const progress = html("div", { class: "lw-progress" });
  const failure = html("p", { class: "lw-error", role: "alert", hidden: true });
  results.stage.append(progress);
  view.body.classList.add("lw-playground");
  view.add(
    warning,
    failure,
    storyLine(view),
    // The stage sticks for as long as the element that it shares with the controls is in view.
    html(
      "div",
      { class: "lw-bench" },
      results.stage,
      note(KEY),
      ...controlGroups(view),
    ),
    view.readout,
    results.tables,
    panel("The right-hand side in Python", code),
    sharing,
  );

  /** @type {Frame | undefined} */
  let latest;
  const session = startSession(
    "join:./worker.js",
    (/** @type {Frame} */ frame, final) => {
      latest = frame;
      view.colorGrades(frame.settings.dataset === "grades" ? frame.settings.M.length : null);
      results.drawStage(frame);
      progress.style.width = final ? "0" : `${(100 * frame.steps) / STEPS}%`;
      results.stage.setAttribute("aria-busy", String(!final));
      if (!final) return;
      results.drawTables(frame);
      view.say(verdict(frame));
    },
    (reason) => {
      failure.textContent = `Training could not run: ${reason}.`;
      failure.hidden = false;
      results.stage.setAttribute("aria-busy", "false");
    },
  );
  view.on("dispose", session.stop);

  let requested = "";
  view.on("draw", (state) => {
    // From Python, a new data set arrives one message before its matrix.
    const settings = { ...state, M: fittedCosts(state) };
    if (JSON.stringify(settings) === requested) {
      if (latest) results.drawStage(latest);
      return;
    }
    requested = JSON.stringify(settings);
    results.stage.setAttribute("aria-busy", "true");
    session.train(settings);
  });
}

export default defineWidget({
  title: "What does each loss make a model decide?",
  keys: FIELDS,
  added: ADDED,
  presets: Object.fromEntries(Object.entries(STORIES).map(([name, it]) => [name, it.settings])),
  build,
});
