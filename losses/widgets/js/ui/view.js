// The frame that every widget shares: its question, presets, reset and readout, and the loop
// that redraws it when the reader or Python changes a setting.

import { html } from "./dom.js";
import { saveWithoutKernel } from "./jupyterlab.js";

/**
 * The part of anywidget's model that is used here. The book supplies a stand-in.
 * @typedef {object} Model
 * @property {(key: string) => any} get
 * @property {(key: string, value: any) => void} set
 * @property {() => void} save_changes
 * @property {boolean} [standalone] Set by the stand-in alone.
 * @property {import("./jupyterlab.js").Manager} [widget_manager]
 * @property {(event: string, listener: () => void) => void} on
 * @property {(event: string, listener: () => void) => void} off
 */

/**
 * @typedef {object} Widget
 * @property {(host: { model: Model }) => void} initialize Runs even if the widget is never shown.
 * @property {(host: { model: Model, el: HTMLElement }) => () => void} render
 */

/**
 * @template S
 * @typedef {Record<string, Partial<S> | ((state: S) => Partial<S>)>} Presets
 */

/**
 * Whether two values of a setting are equal.
 * @param {unknown} a
 * @param {unknown} b
 */
export function same(a, b) {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/**
 * One display of a widget.
 * @template S The settings, named as the Python traits.
 */
export class View {
  /** @type {Record<"draw" | "replace" | "dispose", ((state: S) => void)[]>} */
  #listeners = { draw: [], replace: [], dispose: [] };
  #pending = false;
  #model;
  #keys;
  /** The settings to which "undo" and "redo" lead, the nearest last.
   * @type {Record<"undo" | "redo", S[]>} */
  #history = { undo: [], redo: [] };
  /** What led to the next draw, if it was an edit of the matrix, an undo or redo, or a link.
   * @type {"edit" | "step" | "link" | undefined} */
  cause;
  body = html("div", { class: "lw-body" });
  readout = html("p", { class: "lw-readout", role: "status" });

  /**
   * @param {Model} model
   * @param {(keyof S & string)[]} keys
   */
  constructor(model, keys) {
    this.#model = model;
    this.#keys = keys;
    /** True in the built book, where the page's address is ours; false in a notebook. */
    this.standalone = model.standalone === true;
    /** The settings with which the widget appeared. */
    this.initial = this.state;
    const changed = () => this.redraw();
    for (const key of keys) model.on(`change:${key}`, changed);
    this.on("dispose", () => keys.forEach((key) => model.off(`change:${key}`, changed)));
  }

  /** The current settings. Treat them as read-only: a change goes through `set`. */
  get state() {
    const state = /** @type {S} */ ({});
    for (const key of this.#keys) state[key] = this.#model.get(key);
    return state;
  }

  /**
   * Changes settings, here and in Python.
   * @param {Partial<S>} patch
   */
  set(patch) {
    for (const [key, value] of Object.entries(patch)) this.#model.set(key, value);
    this.#model.save_changes();
    this.redraw();
  }

  /**
   * Changes settings in one step that can be undone. Use it wherever typed values are overwritten.
   * @param {Partial<S>} patch
   */
  replace(patch) {
    const before = this.state;
    this.emit("replace");
    this.set(patch);
    if (this.#differs(before)) this.remember(before);
  }

  /**
   * Makes these settings the place to which the next undo leads.
   * @param {S} state
   */
  remember(state) {
    this.#history.undo.push(state);
    this.#history.redo = [];
  }

  /** @param {"undo" | "redo"} direction */
  canStep(direction) {
    return this.#history[direction].some((state) => this.#differs(state));
  }

  /** @param {"undo" | "redo"} direction */
  step(direction) {
    const states = this.#history[direction];
    // An edit that was abandoned leaves settings that equal the present ones.
    const index = states.findLastIndex((state) => this.#differs(state));
    if (index < 0) return;
    this.#history[direction === "undo" ? "redo" : "undo"].push(this.state);
    this.emit("replace");
    this.cause = "step";
    this.set(states.splice(index)[0]);
  }

  /** @param {S} state */
  #differs(state) {
    return this.#keys.some((key) => !same(state[key], this.#model.get(key)));
  }

  /**
   * Makes `color(0)`, `color(1)`, ... the palette of this many ordered grades.
   * @param {number | null} count `null` is for classes that have no order.
   */
  colorGrades(count) {
    if (this.body.dataset.grades !== String(count)) this.body.dataset.grades = String(count);
  }

  /**
   * "draw" follows any change of setting or width, "replace" comes before a preset, a reset or an
   * undo, and "dispose" when the output is cleared.
   * @param {"draw" | "replace" | "dispose"} event
   * @param {(state: S) => void} listener
   */
  on(event, listener) {
    this.#listeners[event].push(listener);
  }

  /** @param {"draw" | "replace" | "dispose"} event */
  emit(event) {
    const state = this.state;
    for (const listener of this.#listeners[event]) listener(state);
    if (event === "draw") this.cause = undefined;
  }

  /** Draws once when the current task ends, however many settings it changes. */
  redraw() {
    if (this.#pending) return;
    this.#pending = true;
    queueMicrotask(() => {
      this.#pending = false;
      this.emit("draw");
    });
  }

  /** @param {...Node} parts */
  add(...parts) {
    this.body.append(...parts);
  }

  /**
   * Puts the picture's finding into a sentence, which screen readers announce.
   * @param {string} sentence
   */
  say(sentence) {
    if (this.readout.textContent !== sentence) this.readout.textContent = sentence;
  }

  /**
   * Follows an element's width, so that drawing need not ask the browser for a layout.
   * @param {HTMLElement} element
   * @returns {() => number}
   */
  trackWidth(element) {
    let width = 0;
    const observer = new ResizeObserver(() => {
      if (!element.clientWidth || element.clientWidth === width) return;
      width = element.clientWidth;
      requestAnimationFrame(() => this.redraw());
    });
    observer.observe(element);
    this.on("dispose", () => observer.disconnect());
    return () => (width ||= element.clientWidth || 300);
  }
}

/**
 * @template S
 * @param {View<S>} view
 * @param {string} label
 * @param {Presets<S>[string]} preset
 */
function presetButton(view, label, preset) {
  const button = html("button", { type: "button" }, label);
  const patch = () => (typeof preset === "function" ? preset(view.state) : preset);
  button.addEventListener("click", () => view.replace(structuredClone(patch())));
  view.on("draw", (state) => {
    const active = Object.entries(patch()).every(([key, value]) => {
      return same(state[/** @type {keyof S} */ (key)], value);
    });
    button.setAttribute("aria-pressed", String(active));
  });
  return button;
}

/**
 * Keeps JupyterLab from reading the keys pressed in a widget as its shortcuts, but for "save".
 * @param {View<any>} view
 * @param {HTMLElement} root
 */
function claimKeys(view, root) {
  const decide = (/** @type {KeyboardEvent} */ { ctrlKey, metaKey, code, key }) => {
    const saving = (ctrlKey || metaKey) && (key === "s" || code === "KeyS");
    root.toggleAttribute("data-lm-suppress-shortcuts", !saving);
  };
  // The window hears a key before JupyterLab does.
  addEventListener("keydown", decide, true);
  view.on("dispose", () => removeEventListener("keydown", decide, true));
}

/**
 * Makes the default export of a widget's module.
 * @template S
 * @param {object} definition
 * @param {string} definition.title The question that the widget answers.
 * @param {(keyof S & string)[]} definition.keys The traits that it reads.
 * @param {Presets<S>} definition.presets Buttons, by label.
 * @param {(view: View<S>) => void} definition.build Adds the parts and listens for "draw".
 * @param {Partial<S>} [definition.added] The settings that older placeholders lack, each with the
 *   value under which they show what they showed.
 * @returns {Widget}
 */
export function defineWidget({ title, keys, presets, build, added = {} }) {
  return {
    initialize: saveWithoutKernel,
    render({ model, el }) {
      for (const [key, value] of Object.entries(added)) {
        if (model.get(key) === undefined) model.set(key, value);
      }
      /** @type {View<S>} */
      const view = new View(model, keys);
      const reset = html("button", { type: "button", class: "lw-reset" }, "Reset");
      reset.addEventListener("click", () => view.replace(view.initial));
      const buttons = Object.entries(presets).map(([label, it]) => presetButton(view, label, it));
      const root = html(
        "div",
        {
          // MathJax must not read dollar signs in names.
          class: "lw mathjax_ignore tex2jax_ignore",
          role: "group",
          "aria-label": title,
        },
        html("div", { class: "lw-head" }, html("p", { class: "lw-title" }, title), reset),
        html("div", { class: "lw-presets", role: "group", "aria-label": "Presets" }, ...buttons),
        view.body,
      );
      claimKeys(view, root);
      build(view);
      if (!view.readout.parentNode) view.add(view.readout); // last, unless `build` has placed it
      el.append(root);
      view.emit("draw");
      return () => {
        view.emit("dispose");
        root.remove();
      };
    },
  };
}
