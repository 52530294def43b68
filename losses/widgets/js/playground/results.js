// The two panels' pictures and numbers, and the sentence that compares them.

import { RULE_LABELS } from "../maths/rules.js";
import { sum } from "../maths/vectors.js";
import { note, panel, panelRow } from "../ui/chart.js";
import { color, html } from "../ui/dom.js";
import { list, number, percent, shortNames } from "../ui/format.js";
import { matrixTable } from "../ui/matrix.js";
import { LOSSES } from "./criterion.js";
import { Picture } from "./picture.js";
import { namesOf } from "./settings.js";

/** @import { View } from "../ui/view.js" */
/** @import { Frame } from "./run.js" */
/** @import { Settings } from "./settings.js" */
/** @import { Survey } from "./survey.js" */

const DIVERGED = "Training diverged: lower the learning rate.";

/** The name of each side's loss, and its other settings. @param {Settings} settings */
function titles({ model, loss, gamma, lambd, class_weights, decision, baseline_decision }) {
  const { label, base, costs } = LOSSES[loss];
  const linear = model === "linear" ? "linear, " : "";
  const parts = [
    base && class_weights !== "none" && "weighted",
    base === "focal" && `γ ${number(gamma)}`,
    base && costs && `λ ${number(lambd)}`,
    RULE_LABELS[decision].toLowerCase(),
  ];
  return [
    [LOSSES.ce.label, linear + RULE_LABELS[baseline_decision].toLowerCase()],
    [label, linear + parts.filter(Boolean).join(", ")],
  ];
}

/**
 * Recall per class, as bars that are also the key to the colours.
 * @param {Survey} survey @param {string[]} names
 */
function recallBars({ recall }, names) {
  const letters = Math.floor(24 / names.length);
  const labels = shortNames(names.map((name) => name.replace(/^grade /, "")), letters);
  const bars = recall.map((share, c) => {
    const style = `--lw-paint: ${color(c)}; --lw-fill: ${100 * share}%`;
    const name = html("b", { title: names[c] }, labels[c]);
    return html("span", { style }, name, `${Math.round(100 * share)}%`);
  });
  return html("div", { class: "lw-recalls" }, html("span", {}, "Recall"), ...bars);
}

/** @param {Survey} survey @param {Frame} frame */
function headline(survey, { settings, leastCost }) {
  if (survey.diverged) return [html("p", { class: "lw-error" }, DIVERGED)];
  const ratio = survey.cost / leastCost;
  const cost = leastCost ? `${ratio < 10 ? ratio.toFixed(2) : number(ratio)}× optimal` : null;
  const kappa = (Math.round(100 * survey.kappa) / 100 + 0).toFixed(2).replace("-", "−");
  const scores = [
    html("span", {}, "Cost ", html("b", {}, cost ?? number(survey.cost))),
    html("span", {}, "Kappa ", html("b", {}, kappa)),
  ];
  return [html("p", {}, ...scores), recallBars(survey, namesOf(settings))];
}

/** @param {Survey} survey @param {Frame} frame */
function details(survey, { settings, points, leastCost }) {
  if (survey.diverged) return [DIVERGED];
  const { confusion } = survey;
  const wrong = points.labels.filter((label, n) => label !== points.truths[n]).length;
  const table = matrixTable(confusion, namesOf(settings), {
    rows: "true",
    columns: "answer, per 1,000 cases",
    paint: color("decision"),
    format: (share) => String(Math.round(1000 * share)),
    strengths: confusion.map((row) => row.map((share) => share / sum(row))),
  });
  const facts = [
    ["Mean cost", `${number(survey.cost)} (least possible ${number(leastCost)})`],
    ["Probability error", survey.probabilityError.toFixed(2)],
  ];
  if (wrong) {
    const shares = [survey.wrongLabelShare, wrong / points.labels.length].map(percent);
    facts.push(["Wrong labels", `${shares[1]} of points, ${shares[0]} of the gradient`]);
  }
  const lines = facts.map(([name, value]) => html("p", {}, `${name}: `, html("b", {}, value)));
  return [table, ...lines];
}

/** The finding of a finished run. @param {Frame} frame */
export function verdict({ settings, panels, leastCost }) {
  const names = namesOf(settings);
  const sentences = panels.map((survey, side) => {
    const subject = side ? "On the right" : "On the left";
    if (survey.diverged) return `${subject}, ${DIVERGED.toLowerCase()}`;
    const lost = names.filter((_, c) => survey.recall[c] < 0.005);
    const missed = lost.length ? `, with a recall of 0% for ${list(lost)}` : "";
    return `${subject} a case costs ${number(survey.cost)}${missed}.`;
  });
  return `${sentences.join(" ")} The least possible is ${number(leastCost)}.`;
}

/**
 * `stage` holds what must stay in view beside the controls, and `tables` the rest.
 * @param {View<Settings>} view
 */
export function resultPanels(view) {
  const sides = [0, 1].map(() => ({
    name: html("span"),
    subtitle: html("p", { class: "lw-subtitle" }),
    picture: new Picture(view),
    scores: html("div", { class: "lw-scores" }),
    heading: html("span"),
    body: html("div"),
  }));
  const pictures = sides.map((it) => panel(it.name, it.subtitle, it.picture.element, it.scores));
  return {
    stage: html("div", { class: "lw-stage lw-sticky" }, ...pictures),
    tables: panelRow(...sides.map(({ heading, body }) => panel(heading, body))),

    /** @param {Frame} frame */
    drawStage(frame) {
      sides.forEach(({ picture }, k) => picture.draw(frame, frame.panels[k]));
      titles(frame.settings).forEach(([name, rest], k) => {
        sides[k].name.textContent = name;
        sides[k].subtitle.textContent = rest;
        sides[k].scores.replaceChildren(...headline(frame.panels[k], frame));
      });
    },

    /** @param {Frame} frame */
    drawTables(frame) {
      titles(frame.settings).forEach(([name, rest], k) => {
        sides[k].heading.textContent = `${k ? "Right" : "Left"}: ${name.toLowerCase()}`;
        sides[k].body.replaceChildren(note(rest), ...details(frame.panels[k], frame));
      });
    },
  };
}
