// Native, labelled inputs, each bound to one setting in both directions.

import { html, uniqueId } from "./dom.js";
import { exactBox } from "./exact.js";

/** @import { Allowed } from "./exact.js" */
/** @import { View } from "./view.js" */

/**
 * The name of a setting, or how to read a value from the settings and write it back.
 * @template S, V
 * @typedef {(keyof S & string) | { get(state: S): V, set(value: V, state: S): Partial<S> }} Binding
 */

/**
 * @template S, V
 * @param {View<S>} view
 * @param {Binding<S, V>} binding
 * @param {(value: V) => void} show Is given the setting on each draw.
 * @param {boolean} [undoable]
 * @returns {(value: V) => void} Changes the setting.
 */
function bind(view, binding, show, undoable = false) {
  const named = typeof binding === "string";
  view.on("draw", (state) => show(named ? /** @type {V} */ (state[binding]) : binding.get(state)));
  return (value) => {
    const patch = named ? /** @type {S} */ ({ [binding]: value }) : binding.set(value, view.state);
    if (undoable) view.replace(patch);
    else view.set(patch);
  };
}

/**
 * @param {string} label
 * @param {HTMLElement} input
 * @param {...Node} beside
 */
function labelled(label, input, ...beside) {
  input.id = uniqueId();
  const caption = html("label", { for: input.id }, label);
  return html("div", { class: "lw-control" }, caption, ...beside, input);
}

/**
 * A slider over an even range or, for a scale such as 1, 2, 5, 10, over a list of stops, with a box
 * for an exact value. For a value that is off the scale, the thumb goes to the nearest place.
 * @template S
 * @param {View<S>} view
 * @param {Binding<S, number>} binding
 * @param {Partial<Allowed> & { label: string | ((state: S) => string), min?: number, max?: number,
 *   step?: number, stops?: number[], off?: (state: S) => boolean }} options `limits` are by default
 *   the slider's ends. Give those of the Python trait if they are wider, and never go beyond them.
 */
export function slider(view, binding, options) {
  const { label, stops, off, min = 0, max = 1, step = 1 } = options;
  const input = html("input", { type: "range", min, max: stops ? stops.length - 1 : max, step });
  const [low, high] = stops ? [stops[0], stops[stops.length - 1]] : [min, max];
  const box = exactBox({ limits: [low, high], ...options }, (value) => set(value));
  const control = labelled("", input, box.element);
  const caption = control.children[0];
  const set = bind(view, binding, (value) => {
    const text = typeof label === "string" ? label : label(view.state);
    if (caption.textContent !== text) caption.textContent = text;
    const gaps = stops?.map((stop) => Math.abs(stop - value));
    input.valueAsNumber = gaps ? gaps.indexOf(Math.min(...gaps)) : value;
    input.setAttribute("aria-valuetext", box.show(text, off?.(view.state) ? null : value));
  });
  input.addEventListener("input", () => set(stops?.[input.valueAsNumber] ?? input.valueAsNumber));
  control.append(box.error);
  return control;
}

/**
 * A drop-down list.
 * @template S
 * @param {View<S>} view
 * @param {Binding<S, string>} binding
 * @param {{ label: string, options: Record<string, string> | ((state: S) => string[]),
 *   undoable?: boolean }} settings `options` gives the text of each value; where it is a function,
 *   the values are "0", "1", ... A list that overwrites typed values must be `undoable`.
 */
export function select(view, binding, { label, options, undoable }) {
  const input = html("select");
  let listed = "";
  const show = (/** @type {string} */ chosen) => {
    const entries = Object.entries(typeof options === "function" ? options(view.state) : options);
    if (listed !== JSON.stringify(entries)) {
      listed = JSON.stringify(entries);
      input.replaceChildren(...entries.map(([value, text]) => html("option", { value }, text)));
    }
    input.value = chosen;
  };
  const set = bind(view, binding, show, undoable);
  input.addEventListener("input", () => set(input.value));
  return labelled(label, input);
}

/**
 * Greys out a slider or a list while it has no effect.
 * @param {HTMLElement} control
 * @param {unknown} applies
 */
export function enable(control, applies) {
  for (const it of control.querySelectorAll("input, select")) {
    it.toggleAttribute("disabled", !applies);
  }
}

/**
 * A row of controls that wraps on a narrow page.
 * @param {...Node} controls
 */
export function controlRow(...controls) {
  return html("div", { class: "lw-controls" }, ...controls);
}

/**
 * @param {string} label
 * @param {() => void} pressed
 */
export function button(label, pressed) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", pressed);
  return element;
}

/**
 * A button that puts text on the clipboard, and says beside itself whether that worked.
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const outcome = html("span", { "aria-live": "polite" });
  const copy = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text());
      outcome.textContent = "Copied";
      setTimeout(() => outcome.replaceChildren(), 2000);
    } catch {
      outcome.textContent = "The browser did not allow it. Select the text and copy it by hand.";
    }
  });
  return html("span", { class: "lw-copy" }, copy, outcome);
}

/**
 * Python for the reader to copy.
 * @template S
 * @param {View<S>} view
 * @param {(state: S) => string} text
 */
export function codeBox(view, text) {
  const code = html("code");
  view.on("draw", (state) => (code.textContent = text(state)));
  return html("div", { class: "lw-code" }, code, copyButton("Copy code", () => text(view.state)));
}
