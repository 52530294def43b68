// The line that says whose matrix is in use, keeps what the reader types, and offers it again.

import { claimName } from "../address.js";
import { button } from "../controls.js";
import { html } from "../dom.js";
import { same } from "../view.js";
import { Refusal } from "./entries.js";
import { loadTables, saveTables } from "./store.js";

/** @import { Editor } from "./editor.js" */
/** @import { Table } from "./store.js" */

/**
 * @template S
 * @typedef {object} Keeping
 * @property {"costs" | "graders"} [kind] Which of the reader's tables this is; by default "costs".
 * @property {boolean} [home] The widget in which the reader makes this table. In the book it opens
 *   with theirs, and typing replaces theirs. Other widgets do neither unless the reader asks.
 * @property {(size: number, state: S) => Partial<S> | undefined} [makeRoom] Other settings under
 *   which a matrix of this size fits, such as another data set.
 */

/**
 * One unbroken run of edits, which makes one kept table.
 * @typedef {object} Run
 * @property {Table} origin What was shown before it. A run that is undone keeps nothing.
 * @property {Table[]} before What was kept before it.
 * @property {boolean} own Whether it began from the reader's table.
 * @property {Set<string>} steps The tables that it has led to, among which Undo and Redo move.
 */

/** @template S */
class Keeper {
  /** @type {Run | undefined} */
  #run;
  /** @type {Table | undefined} */
  #shown;
  /** How each matrix came to be shown, by its values.
   * @type {Map<string, "edit" | "link">} */
  #sources = new Map();
  #failed = false;

  /** @param {Editor<S>} editor */
  constructor(editor) {
    this.editor = editor;
    this.kind = editor.options.kind ?? "costs";
    const { standalone } = editor.view;
    const first = editor.options.home && claimName(`yours.${this.kind}`) === `yours.${this.kind}`;
    // A notebook's widget shows what its cell asks for, and its edits go when the cell runs again.
    this.opensWithYours = standalone && first;
    this.keepsEveryEdit = !standalone || first;
  }

  get tables() {
    return loadTables(this.kind) ?? [];
  }

  get works() {
    return !this.#failed && loadTables(this.kind) !== null;
  }

  /** @param {Table[]} tables */
  save(tables) {
    const distinct = tables.filter((it, i) => tables.findIndex((other) => same(it, other)) === i);
    if (loadTables(this.kind)) this.#failed = !saveTables(this.kind, distinct);
  }

  /** @returns {Table} */
  present(state = this.editor.view.state) {
    const { editor } = this;
    return { values: editor.values(state), names: editor.snapshot(state).class_names ?? null };
  }

  /**
   * The settings that put a table in use, or why it does not fit.
   * @param {Table} table
   * @returns {Partial<S> | string}
   */
  fit({ values, names }) {
    const { view, key, options } = this.editor;
    const room = options.makeRoom?.(values.length, view.state);
    if (room) return { ...room, [key]: values, class_names: names };
    try {
      if (options.resize) return this.editor.patch(values, names);
      const order = this.editor.inOrder({ values, names: names ?? undefined });
      return this.editor.patch(order.values, order.names);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return error.message;
    }
  }

  /** @param {Table | undefined} table */
  isInUse(table, shown = this.present()) {
    const settings = table ? this.fit(table) : "";
    if (typeof settings === "string") return false;
    return same(this.present({ ...this.editor.view.state, ...settings }), shown);
  }

  /** The settings under which the widget shows the matrix with which it appeared. */
  original() {
    const { view, key, options } = this.editor;
    const table = this.present(view.initial);
    const settings = this.fit(table);
    if (typeof settings === "string") return settings;
    // Where a file names the grades, they keep its names.
    const names = options.lasting && !options.resize ? {} : { class_names: table.names };
    return { ...settings, ...names, [key]: view.initial[key] };
  }

  /** "book", "link", "edit" or "other": where the matrix came from, if it is not the reader's. */
  source() {
    const now = this.present();
    if (same(now, this.present(this.editor.view.initial))) return "book";
    return this.#sources.get(JSON.stringify(now.values)) ?? "other";
  }

  /** Whether the widget is in a state whose edits are only a trial. */
  get onTrial() {
    const { state } = this.editor.view;
    return (this.editor.options.lasting?.(state) ?? state) !== state;
  }

  /** Ends the run of edits, so that the next edit starts from what is kept then. */
  rest() {
    this.#run = undefined;
  }

  /** Keeps what the reader has just typed, if it is theirs to keep. Call it on each draw. */
  follow() {
    const { cause } = this.editor.view;
    const [last, now] = [this.#shown, this.present()];
    this.#shown = now;
    if (same(last, now)) return;
    if (cause === "edit" || cause === "link") this.#sources.set(JSON.stringify(now.values), cause);
    if (!last || this.onTrial || (cause !== "edit" && cause !== "step")) return this.rest();
    if (cause === "edit" && !this.#run) {
      const before = this.tables;
      const own = same(before[0], last) || this.isInUse(before[0], last);
      if (!own && !this.keepsEveryEdit && before.length) return;
      this.#run = { origin: last, before, own, steps: new Set() };
    }
    if (!this.#run) return;
    const { origin, before, own, steps } = this.#run;
    if (same(now, origin)) return this.save(before);
    if (cause === "step" && !steps.has(JSON.stringify(now))) return this.rest();
    steps.add(JSON.stringify(now));
    // A widget whose data name the grades has matched the reader's names to those.
    const names = now.names ?? (own && before[0].names ? this.editor.names() : null);
    const replaced = own && origin.values.length === now.values.length;
    this.save([{ ...now, names }, ...before.slice(Number(replaced))]);
  }
}

/**
 * @template S
 * @param {Keeper<S>} keeper
 * @param {string} noun
 */
function status(keeper, noun) {
  const [yours] = keeper.tables;
  const { standalone } = keeper.editor.view;
  if (keeper.isInUse(yours)) {
    const text = standalone ? " The text describes the book’s." : "";
    return [`Your ${noun} is in use.`, `This browser keeps it.${text}`];
  }
  const source = keeper.source();
  const whose = {
    book: standalone ? `The book’s ${noun} is in use.` : `The notebook’s ${noun} is in use.`,
    link: `The link’s ${noun} is in use.`,
    edit: keeper.onTrial ? "These edits stay with the example." : "These edits are not kept.",
    other: standalone ? `A ready-made ${noun} is in use.` : `Another ${noun} is in use.`,
  }[source];
  if (!keeper.works) return [whose, "This browser cannot keep yours. Copy the table to keep it."];
  const settings = yours && keeper.fit(yours);
  if (typeof settings === "string") return [whose, `Yours does not fit here. ${settings}`];
  if (yours) return [whose, source === "book" ? "" : "Yours is safe."];
  const where = noun === "matrix" ? "in any chapter" : "here";
  return [whose, keeper.onTrial ? "" : `This browser will keep one that you type ${where}.`];
}

/**
 * Call it before the widget reads its link, which comes before the reader's own table.
 * @template S
 * @param {Editor<S>} editor
 */
export function yoursLine(editor) {
  const { view } = editor;
  const keeper = new Keeper(editor);
  const noun = keeper.kind === "costs" ? "matrix" : "table";
  /** @type {Table[]} */
  let forgotten = [];
  const fits = (/** @type {Table | undefined} */ it) => it && typeof keeper.fit(it) !== "string";
  const show = (/** @type {Partial<S> | string} */ settings) => {
    if (typeof settings !== "string") view.replace(settings);
  };
  /** @param {Table[]} tables */
  function adopt(tables) {
    keeper.save(tables);
    forgotten = [];
    show(keeper.fit(tables[0]));
  }

  const actions = {
    use: button("Use yours", () => show(keeper.fit(keeper.tables[0]))),
    back: button(view.standalone ? "Use the book’s" : "Use the notebook’s", () => {
      show(keeper.original());
    }),
    keep: button("Keep as yours", () => adopt([keeper.present(), ...keeper.tables])),
    earlier: button("Your earlier one", () => {
      const [first, ...others] = keeper.tables;
      adopt([...others, first]);
    }),
    forget: button("Forget yours", () => {
      forgotten = keeper.tables;
      if (keeper.isInUse(forgotten[0])) show(keeper.original());
      keeper.save([]);
    }),
    recall: button("Bring yours back", () => adopt([...forgotten, ...keeper.tables])),
  };
  const [whose, detail] = [html("strong"), html("span")];
  const sentence = html("p", { "aria-live": "polite", tabindex: -1 }, whose, " ", detail);
  const line = html("div", { class: "lw-yours" }, sentence, ...Object.values(actions));

  function draw() {
    const { tables } = keeper;
    const [inUse, source] = [keeper.isInUse(tables[0]), keeper.source()];
    const focus = line.querySelector("button:focus");
    actions.use.hidden = inUse || !fits(tables[0]);
    actions.back.hidden = source === "book" || typeof keeper.original() === "string";
    actions.keep.hidden = inUse || source === "book" || !keeper.works;
    actions.earlier.hidden = tables.length < 2;
    actions.forget.hidden = !tables.length;
    actions.recall.hidden = !forgotten.length;
    status(keeper, noun).forEach((text, k) => {
      if ([whose, detail][k].textContent !== text) [whose, detail][k].textContent = text;
    });
    line.classList.toggle("lw-own", inUse);
    if (focus?.hasAttribute("hidden")) sentence.focus({ preventScroll: true });
  }
  function changedElsewhere() {
    keeper.rest();
    draw();
  }
  line.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) keeper.rest();
  });
  view.on("draw", () => {
    keeper.follow();
    draw();
  });
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("lw-stored", draw, { signal });
  addEventListener("storage", changedElsewhere, { signal });
  addEventListener("pageshow", changedElsewhere, { signal });
  view.on("dispose", () => listening.abort());

  const opening = keeper.opensWithYours && keeper.tables[0] && keeper.fit(keeper.tables[0]);
  if (opening && typeof opening !== "string") view.set(opening);
  return line;
}
