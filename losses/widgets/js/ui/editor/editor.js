// The matrix editor's reading and writing of a widget's settings. Its parts share one of these.

import { range } from "../../maths/vectors.js";
import { button } from "../controls.js";
import { html, uniqueId } from "../dom.js";
import { classNames } from "../format.js";
import { same } from "../view.js";
import { MAX_CLASSES, Refusal, checkFilled, checkNames } from "./entries.js";
import { orderOf } from "./spreadsheet.js";

/** @import { View } from "../view.js" */
/** @import { Block } from "./spreadsheet.js" */
/** @import { Keeping } from "./yours.js" */

/**
 * @template S
 * @typedef {TableOptions<S> & Keeping<S>} EditorOptions
 */

/**
 * @template S
 * @typedef {object} TableOptions
 * @property {string} rows What a row stands for, such as "true".
 * @property {string} columns What a column stands for, such as "answer".
 * @property {(state: S) => string[]} names The names on display; new ones go to `class_names`.
 * @property {(state: S) => number[][]} [values] Stands in for a setting that may not fit.
 * @property {(size: number, state: S) => Partial<S>} [resize] The matrix at another size, and the
 *   other settings that must follow it. Without this, the number of classes is fixed.
 * @property {boolean} [filled] Refuse a row or column of zeros.
 * @property {string} [link] The widget's name in the page's address.
 * @property {Record<string, (value: any, size: number) => boolean>} [linked] Other settings that
 *   travel in the link, each with a test of its value.
 * @property {(state: S) => S} [lasting] While edits are only a trial, the settings from before it.
 *   Those stay in the address, and the edits are not kept.
 * @property {string} [paint]
 * @property {(values: number[][]) => number[][]} [strengths] Shades by other than the values.
 */

/** @template S */
export class Editor {
  message = html("p", { role: "alert", id: uniqueId(), tabindex: -1 });

  /**
   * @param {View<S>} view
   * @param {keyof S & string} key
   * @param {EditorOptions<S>} options
   */
  constructor(view, key, options) {
    this.view = view;
    this.key = key;
    this.options = options;
    view.on("replace", () => this.tell(""));
  }

  values(state = this.view.state) {
    return this.options.values?.(state) ?? /** @type {number[][]} */ (state[this.key]);
  }

  names(state = this.view.state) {
    return this.options.names(state);
  }

  /** The matrix and the names, as the settings hold them. */
  snapshot(state = this.view.state) {
    const { class_names } = /** @type {{ class_names?: string[] | null }} */ (state);
    return /** @type {Partial<S> & { class_names?: string[] | null }} */ ({
      [this.key]: state[this.key],
      class_names,
    });
  }

  /** @param {string} text */
  tell(text, kind = "lw-note") {
    this.message.textContent = text;
    this.message.className = kind;
  }

  /**
   * Does something that may be refused, and tells whether it was done.
   * @param {(answer?: string) => void} action It is tried again if the reader answers a refusal.
   * @param {(reason: string) => string} explain The message for a refusal.
   */
  attempt(action, explain) {
    try {
      this.tell("");
      action();
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.tell(explain(error.message), "lw-error");
      for (const [label, answer] of Object.entries(error.answers)) {
        const retry = () => {
          this.view.cause = "edit";
          this.attempt(() => action(answer), explain);
          this.message.focus();
        };
        this.message.append(" ", button(label, retry));
      }
      return false;
    }
  }

  /**
   * The settings that put a square matrix, and perhaps names, in place.
   * @param {number[][]} values
   * @param {string[] | null} [names]
   * @returns {Partial<S>}
   */
  patch(values, names) {
    const { view, options } = this;
    const size = values.length;
    /** @type {Record<string, unknown>} */
    const patch = {};
    if (size !== this.values().length) {
      if (!options.resize || size < 2 || size > MAX_CLASSES) {
        const taken = options.resize ? `2 to ${MAX_CLASSES}` : this.values().length;
        throw new Refusal(`It has ${size} grades, and this widget’s matrix has ${taken}.`);
      }
      const kept = this.snapshot().class_names;
      patch.class_names = kept ? classNames(kept, size) : null;
      Object.assign(patch, options.resize(size, view.state));
    }
    if (names) checkNames(names);
    if (names !== undefined) patch.class_names = names;
    if (options.filled) checkFilled(values, names ?? classNames(this.names(), size));
    return /** @type {Partial<S>} */ ({ ...patch, [this.key]: values });
  }

  /**
   * Where the grades belong to data, a table of the same grades follows the data's order.
   * @param {Block} block
   * @returns {Block}
   */
  inOrder({ values, names, remark = "" }) {
    const fixed = !this.options.resize && values.length === this.values().length;
    const order = names && fixed && orderOf(names, this.names());
    if (!order) return { values, names, remark };
    if (!same(order, range(order.length))) remark += " Its grades were put in this order by name.";
    return { values: order.map((i) => order.map((j) => values[i][j])), remark };
  }

  /**
   * Puts a block in place. A square is the whole matrix, unless it is a smaller one that was
   * pasted away from the corner; anything else fills cells from row `top` and column `left`.
   * @param {Block} block
   */
  place({ values, names, remark = "" }, top = 0, left = 0) {
    const { view, options } = this;
    const [height, width, size] = [values.length, values[0].length, this.values().length];
    const whole = height === width && height > 1 && (names || height >= size || top + left === 0);
    if (!whole) {
      if (top + height > size || left + width > size) {
        throw new Refusal(`Its ${height} by ${width} numbers do not fit from that cell.`);
      }
      const old = this.values();
      values = old.map((row, i) => row.map((value, j) => values[i - top]?.[j - left] ?? value));
    }
    const block = this.inOrder({ values, names, remark });
    view.replace(this.patch(block.values, block.names));
    const what = `${height} by ${width} numbers${block.names ? " and their names" : ""}`;
    this.tell(`Took ${what}; rows are “${options.rows}”. ${block.remark?.trim()}`.trim());
  }
}
