// Horizontal bars, one for each class: a list to read, and a distribution to drag.

import { sum, withShare } from "../maths/vectors.js";
import { ticks } from "./chart.js";
import { color, html } from "./dom.js";
import { exactBox } from "./exact.js";
import { number, percent } from "./format.js";

/** @import { View } from "./view.js" */

/**
 * @param {string} name
 * @param {HTMLElement} track
 * @param {HTMLElement} value
 */
function row(name, track, value) {
  return [html("span", { class: "lw-bar-name", title: name }, name), track, value];
}

/**
 * @param {number} top
 * @param {(value: number) => string} format
 */
function axis(top, format) {
  const marks = ticks(0, top, 2).map((value) =>
    html("span", { style: `left: ${(100 * value) / top}%` }, format(value)),
  );
  return html("span", { class: "lw-bar-axis", "aria-hidden": "true" }, ...marks);
}

/**
 * @param {number[]} values
 * @param {string[]} names
 * @param {object} [options]
 * @param {number} [options.top] The value of a full bar; by default the values are probabilities.
 * @param {number[]} [options.marks] Values to compare with, each drawn as a line across its bar.
 * @param {(index: number) => string} [options.paint]
 * @param {number[]} [options.chosen] The rows to stress.
 */
export function barList(values, names, { top, marks, paint = color, chosen } = {}) {
  const format = top === undefined ? percent : number;
  const full = top || 1;
  const rows = values.flatMap((value, i) => {
    const style = `--lw-paint: ${paint(i)}; --lw-share: ${value / full}`;
    const track = html("span", { class: "lw-bar", style });
    if (marks) track.append(html("i", { style: `left: ${(100 * marks[i]) / full}%` }));
    const parts = row(names[i], track, html("span", { class: "lw-bar-value" }, format(value)));
    if (chosen) parts.forEach((it) => it.classList.add(chosen.includes(i) ? "lw-on" : "lw-off"));
    return parts;
  });
  return html("div", { class: "lw-bars" }, ...rows, axis(full, format));
}

/**
 * Makes shares sum to 1 by scaling those that were not typed, so that a whole distribution can be
 * typed. The oldest typed shares give way if they must.
 * @param {number[]} shares
 * @param {number[]} typed Their indices, the latest first.
 */
function withTyped(shares, typed) {
  const total = (/** @type {number[]} */ some) => sum(some.map((k) => shares[k]));
  const indices = typed.filter(
    (_, n) => n < shares.length - 1 && total(typed.slice(0, n + 1)) <= 1 + 1e-12,
  );
  const free = shares.map((_, k) => k).filter((k) => !indices.includes(k));
  const [left, held] = [Math.max(0, 1 - total(indices)), total(free)];
  const scaled = (/** @type {number} */ share) => left * (held ? share / held : 1 / free.length);
  return { indices, probs: shares.map((share, k) => (free.includes(k) ? scaled(share) : share)) };
}

/**
 * Bars that are native sliders, so that they answer to mouse, touch and arrow keys alike.
 * @template S
 * @param {View<S>} view
 * @param {keyof S & string} key
 * @param {{ label: string, names: (state: S) => string[],
 *   values?: (state: S) => number[] }} options `values` stands in for a setting that may be null.
 */
export function distributionInput(view, key, options) {
  const { values = (state) => /** @type {number[]} */ (state[key]) } = options;
  const element = html("div", { class: "lw-bars" });
  /** @type {{ input: HTMLInputElement, track: HTMLElement, box: ReturnType<typeof exactBox> }[]} */
  let bars = [];
  let built = "";
  // A drag rescales the distribution that it began with, so going to 100% and back loses nothing.
  let drag = { index: -1, start: [0], last: "" };
  /** The shares that were typed one after another, the latest first, and where they led. */
  let typed = { indices: [0], last: "" };

  /** @type {(index: number, share: number) => void} */
  function type(index, share) {
    const now = values(view.state);
    const earlier = typed.last === String(now) ? typed.indices.filter((k) => k !== index) : [];
    const { probs, indices } = withTyped(now.with(index, share), [index, ...earlier]);
    typed = { indices, last: String(probs) };
    view.set(/** @type {S} */ ({ [key]: probs }));
  }

  /** @type {(name: string, index: number) => (typeof bars)[0]} */
  const bar = (name, index) => {
    const label = `${options.label} of ${name}`;
    const input = html("input", { type: "range", min: 0, max: 1, step: 0.01, "aria-label": label });
    input.addEventListener("input", () => {
      const now = values(view.state);
      if (drag.index !== index || drag.last !== String(now)) drag = { index, start: now, last: "" };
      const next = withShare(drag.start, index, input.valueAsNumber);
      drag.last = String(next);
      view.set(/** @type {S} */ ({ [key]: next }));
    });
    const track = html("span", { class: "lw-bar", style: `--lw-paint: ${color(index)}` }, input);
    return { input, track, box: exactBox({ limits: [0, 1], unit: "%" }, (it) => type(index, it)) };
  };

  view.on("draw", (state) => {
    const names = options.names(state);
    if (built !== JSON.stringify(names)) {
      built = JSON.stringify(names);
      bars = names.map(bar);
      const rows = bars.flatMap(({ track, box }, i) => [
        ...row(names[i], track, box.element),
        box.error,
      ]);
      element.replaceChildren(...rows, axis(1, percent));
    }
    values(state).forEach((value, i) => {
      bars[i].input.valueAsNumber = value;
      const words = bars[i].box.show(`${options.label} of ${names[i]}`, value);
      bars[i].input.setAttribute("aria-valuetext", words);
      bars[i].track.style.setProperty("--lw-share", String(value));
    });
  });
  return element;
}
