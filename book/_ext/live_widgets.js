// Brings the widgets' placeholders to life in the built book, where there is no kernel.

import { html } from "../../losses/widgets/js/ui/dom.js";

/** @import { Model, Widget } from "../../losses/widgets/js/ui/view.js" */

// STATE_VERSION in losses/widgets/_base.py.
const NEWEST_VERSION = 1;

/**
 * Stands in for the model that Jupyter would keep in step with Python.
 * @param {Record<string, unknown>} state
 * @returns {Model}
 */
function standIn(state) {
  const events = new EventTarget();
  return {
    standalone: true,
    get: (key) => state[key],
    set(key, value) {
      state[key] = value;
      events.dispatchEvent(new Event(`change:${key}`));
    },
    save_changes() {},
    on: (event, listener) => events.addEventListener(event, listener),
    off: (event, listener) => events.removeEventListener(event, listener),
  };
}

/**
 * Why a placeholder of this version cannot be drawn, if it cannot.
 * @param {string} version
 */
function versionFault(version) {
  if (!/^[1-9]\d*$/.test(version)) {
    return "This figure’s saved output is damaged: it has no version number. Run its cell again.";
  }
  if (Number(version) <= NEWEST_VERSION) return undefined;
  return (
    `This figure was saved by a newer version of losses (format ${version}; this page reads up ` +
    `to ${NEWEST_VERSION}). Update the package and build the book again, or run its cell again.`
  );
}

/** @param {Record<string, Widget>} widgets By the name of the Python class. */
export function mountAll(widgets) {
  /** @type {NodeListOf<HTMLElement>} */
  const placeholders = document.querySelectorAll(".lw-placeholder");
  for (const el of placeholders) {
    const fault = versionFault(el.dataset.version ?? "");
    if (fault) {
      el.append(html("p", { role: "alert" }, fault));
      continue;
    }
    const sentence = [...el.childNodes];
    try {
      const name = el.dataset.widget ?? "";
      // Set by `data_script` of live_widgets.py, for a widget that has data of its own.
      const bundled = Reflect.get(window, `lwData${name}`);
      const model = standIn({ ...JSON.parse(el.dataset.state ?? ""), ...bundled });
      el.replaceChildren();
      widgets[name].render({ model, el });
    } catch (error) {
      // One broken widget keeps its sentence and does not stop the others.
      el.replaceChildren(...sentence);
      reportError(error);
    }
  }
}
