// The panel that opens a reader's file and lets them pick its columns. The rows stay in this
// module: the settings, which a notebook sends to Python, hold only the key `_file`.

import { resizeCosts } from "../maths/resize.js";
import { range } from "../maths/vectors.js";
import { note } from "../ui/chart.js";
import { button } from "../ui/controls.js";
import { html, uniqueId } from "../ui/dom.js";
import { list, number } from "../ui/format.js";
import { same } from "../ui/view.js";
import { REST, UNPICKED, proposeLabel } from "./columns.js";
import { FileError, MOST_BYTES, MOST_ROWS, keyOf, parseTable, quote } from "./csv.js";
import { EXAMPLE_GRADES, exampleFile } from "./example.js";
import { pickers } from "./picker.js";
import { TO_THE_LAB, read } from "./reading.js";
import { isTyped, resize } from "./settings.js";

/** @import { View } from "../ui/view.js" */
/** @import { Layout } from "./columns.js" */
/** @import { Reading } from "./reading.js" */
/** @import { State } from "./settings.js" */

/**
 * A file, and where its settings came from. What is tried on the example stays with the example.
 * @typedef {object} Opened
 * @property {string} name
 * @property {Reading["table"]} table
 * @property {State} [before] Of the example: the settings from which the next file starts.
 * @property {number[][]} [tried] Of the next file: the costs that were left with the example.
 * @property {number[][]} [adapted] Its costs, if they were made from those for other grades.
 */

const MOST_READINGS = 8; // kept so that Undo can return to an earlier file

/** @type {Map<string, Opened & Reading & { costs: number[][] }>} */
const readings = new Map();

/** @param {State} state */
export const readingOf = (state) => readings.get(state._file);

/**
 * Whether the settings depend on who the patients are, while the file leaves that open.
 * @param {State} state
 */
export const needsPatients = (state) =>
  readingOf(state)?.layout.patient === UNPICKED &&
  (state.sensitivity !== null || state.fit_rows !== "all");

/**
 * A button that saves a file made in the page.
 * @param {string} label
 * @param {() => File} make
 */
export function downloadButton(label, make) {
  return button(label, () => {
    const file = make();
    const href = URL.createObjectURL(file);
    html("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** @param {View<State>} view */
export function filePanel(view) {
  const { threshold } = view.state;
  const input = html("input", { type: "file", accept: ".csv,.tsv,.txt", hidden: true });
  const error = html("p", { class: "lw-error", role: "alert" });
  const [summary, picker] = [html("summary"), html("div", { class: "lw-picker" })];
  const details = html("details", {}, summary, picker);
  const zone = html(
    "div",
    { class: "lw-drop" },
    html("p", {}, "Drop a CSV of labels and probabilities here. It stays in your browser."),
    html(
      "div",
      { class: "lw-file-buttons" },
      button("Choose a file", () => input.click()),
      button("Try an example", () => open(exampleFile(), true)),
      downloadButton("Download the example", exampleFile),
    ),
    note(`Up to ${number(MOST_ROWS)} rows and ${MOST_BYTES / 1e6} MB, with 2 to 8 grades.`),
    input,
  );

  /** A file that is no table changes nothing. @param {File} file */
  async function open(file, isExample = false) {
    zone.setAttribute("aria-busy", "true");
    try {
      if (file.size > MOST_BYTES) {
        throw new FileError(`It has more than ${MOST_BYTES / 1e6} MB, the limit here.`);
      }
      const table = parseTable(await file.text());
      error.textContent = "";
      details.open = false;
      const [state, last] = [view.state, readingOf(view.state)];
      const before = isExample ? (last?.before ?? state) : undefined;
      const left = isExample ? undefined : last?.before;
      const tried = left && !same(state.M, resize(state.M.length, left).M) ? state.M : undefined;
      // A threshold that was set by hand suits only the risks for which it was set.
      const start = { ...(left ?? state), threshold };
      if (threshold !== null) start.sensitivity = null;
      use({ name: file.name, table, before, tried }, proposeLabel(table), start);
    } catch (fault) {
      // A DOMException comes from a folder, or from a file that has gone.
      if (!(fault instanceof FileError || fault instanceof DOMException)) throw fault;
      error.textContent = `${quote(file.name)} was not read. ${fault.message} ${TO_THE_LAB}`;
    } finally {
      zone.removeAttribute("aria-busy");
    }
  }

  /** @type {(file: Opened, choice: Layout | number, start?: State) => void} */
  function use({ name, table, before, tried, adapted }, choice, start = view.state) {
    const reading = read(name, table, choice, [start.class_names, EXAMPLE_GRADES]);
    const state = { ...start, ...(reading.analysis && settingsFor(reading.layout.grades, start)) };
    if (!before && isTyped(start.M) && !sameGrades(start, state)) adapted = state.M;
    const key = uniqueId();
    for (const earlier of readings.values()) earlier.analysis?.forget();
    readings.set(key, { ...reading, before, tried, adapted, costs: state.M });
    for (const old of [...readings.keys()].slice(0, -MOST_READINGS)) readings.delete(old);
    view.replace({ ...state, prior: null, _file: key });
  }

  const bring = button("Use them here", () => {
    view.replace({ M: resizeCosts(readingOf(view.state)?.tried ?? [], view.state.M.length) });
  });
  const leftBehind = note("The costs that you set for the example stayed with it. ");
  leftBehind.append(bring);

  input.addEventListener("change", () => {
    if (input.files?.length) open(input.files[0]);
    input.value = ""; // so that the same file can be chosen again after it is mended
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    view.body.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      zone.classList.toggle("lw-over", type === "dragover");
      const files = type === "drop" ? event.dataTransfer.files : [];
      if (files.length === 1) open(files[0]);
      if (files.length > 1) error.textContent = "Drop one file, with labels and probabilities.";
    });
  }

  /** @type {Reading | undefined} */
  let shown;
  view.on("draw", (state) => {
    const reading = readingOf(state);
    details.hidden = !reading;
    details.open ||= needsPatients(state);
    leftBehind.hidden = !(reading?.analysis && reading.tried && same(state.M, reading.costs));
    if (reading === shown) return;
    shown = reading;
    error.textContent = reading?.problem ?? "";
    if (!reading) return;
    summary.replaceChildren(describe(reading), " ", html("span", {}, "Change the columns"));
    details.open ||= !reading.analysis;
    const focus = [...picker.children].findIndex((it) => it.matches(":focus-within"));
    picker.replaceChildren(...pickers(reading, (it) => use(reading, it)));
    // A button is not given the focus, lest a second Enter dismiss a message unread.
    if (focus >= 0) (picker.querySelectorAll("select")[focus] ?? summary).focus();
  });
  return html("div", { class: "lw-file" }, zone, error, details, leftBehind);
}

/**
 * The settings under which a file's grades are shown, keeping what the reader has typed if it fits.
 * @param {string[]} grades
 * @param {State} state
 * @returns {Partial<State>}
 */
function settingsFor(grades, state) {
  const { M, class_names: names } = state;
  const size = grades.length;
  const fresh = { class_names: String(grades) === String(range(size)) ? null : grades };
  if (M.length !== size) return { ...fresh, ...resize(size, state) };
  // Costs that the reader has typed follow their grades' names into a new order.
  const lower = (names ?? []).map((name) => name.toLowerCase());
  const from = grades.map((grade) => lower.indexOf(grade.toLowerCase()));
  if (new Set([-1, ...from]).size === size + 1) {
    return isTyped(M) ? { ...fresh, M: from.map((i) => from.map((j) => M[i][j])) } : fresh;
  }
  // Names that the reader has typed say more than a file's numbers. Another file's names do not.
  const others = [...readings.values()].map(({ layout }) => layout.grades);
  const borrowed = [...others, EXAMPLE_GRADES].some((other) => String(other) === String(names));
  const numbered = grades.every((grade) => Number.isFinite(Number(grade)));
  return names && numbered && !borrowed ? { class_names: names } : fresh;
}

/**
 * Whether two matrices are for the same grades, in any order. Grades without names fit any.
 * @param {State} first
 * @param {State} second
 */
function sameGrades(first, second) {
  const [a, b] = [first, second].map((state) => state.class_names?.map(keyOf).sort());
  return first.M.length === second.M.length && (!a || !b || same(a, b));
}

/** What was understood of the file. @param {Reading} reading */
function describe({ name, table: { header, rows }, layout, spelling, analysis }) {
  const { label, grades, columns, patient } = layout;
  const start = `${quote(name)}: ${number(rows.length)} row${rows.length > 1 ? "s" : ""}`;
  if (!analysis) return `${start}.`;
  const owner = 1 - columns.indexOf(REST);
  return [
    start,
    patient >= 0 && ` of ${number(analysis.patients ?? 0)} patients (${quote(header[patient])})`,
    `, with labels in ${quote(header[label])}.`,
    ` From lowest to highest, the grades are ${list(grades)}.`,
    columns.includes(REST) &&
      ` ${quote(header[columns[owner]])} is the probability of ${grades[owner]}.`,
    spelling?.percentages && " The numbers are percentages.",
  ].filter(Boolean).join("");
}
