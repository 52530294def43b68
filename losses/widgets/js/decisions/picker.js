// The lists with which a reader says what each column of their file holds.

import { button } from "../ui/controls.js";
import { html, uniqueId } from "../ui/dom.js";
import { NONE, REST, UNPICKED } from "./columns.js";

/** @import { Layout } from "./columns.js" */
/** @import { Reading } from "./reading.js" */

/**
 * @param {Reading} reading
 * @param {(choice: Layout | number) => void} choose
 */
export function pickers({ table: { header }, layout, asks, problem = "" }, choose) {
  const { label, grades, columns, tied, patient } = layout;
  const change = (/** @type {Partial<Layout>} */ patch) =>
    choose({ ...layout, overruled: [], ...patch });
  /** @type {[number, string][]} */
  const all = [[UNPICKED, "pick one"], ...header.entries()];
  const others = all.filter(([k]) => k !== label);
  /** @type {[number, string][]} */
  const offered = grades.length === 2 ? [...others, [REST, "1 minus the other"]] : others;
  const parts = [dropDown("Column of true labels", all, label, choose)];
  if (!grades.length) return parts;

  /** @type {[number, string][]} */
  const patients = [...others.slice(patient === UNPICKED ? 0 : 1), [NONE, "none: one row each"]];
  const setPatient = (/** @type {number} */ k) => choose({ ...layout, patient: k });
  parts.push(dropDown("Column of patients", patients, patient, setPatient));
  grades.forEach((grade, g) => {
    const end = { 0: " (lowest)", [grades.length - 1]: " (highest)" }[g] ?? "";
    parts.push(
      dropDown(`Label of grade ${g}${end}`, [...grades.entries()], g, (to) =>
        change({ grades: swap(grades, g, to), columns: tied ? swap(columns, g, to) : columns }),
      ),
      dropDown(`Probability of ${grade}`, offered, columns[g], (k) =>
        change({ columns: withColumn(columns, g, k), tied: true }),
      ),
    );
  });
  if (asks === "doubt") {
    parts.push(button("Confirm these grades", () => change({ confirmed: true })));
  }
  if (asks === "suspicion") {
    const overruled = [...(layout.overruled ?? []), problem];
    const insist = button("Use them as they are", () => change({ overruled }));
    insist.classList.add("lw-insist");
    parts.push(insist);
  }
  return parts;
}

/**
 * Gives a grade a column. A grade that had that column gets the old one in return.
 * @param {number[]} columns
 * @param {number} grade
 * @param {number} column
 */
function withColumn(columns, grade, column) {
  if (column !== UNPICKED && columns.includes(column)) {
    return swap(columns, grade, columns.indexOf(column));
  }
  const picked = columns.with(grade, column);
  const alone = columns.length === 2 && column >= 0 && picked.includes(UNPICKED);
  return alone ? picked.with(1 - grade, REST) : picked;
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} i
 * @param {number} j
 */
const swap = (items, i, j) => items.with(i, items[j]).with(j, items[i]);

/**
 * @param {string} label
 * @param {[number, string][]} options
 * @param {number} chosen
 * @param {(value: number) => void} change
 * @returns {HTMLElement}
 */
function dropDown(label, options, chosen, change) {
  const items = options.map(([value, text]) => html("option", { value }, text));
  const input = html("select", { id: uniqueId() }, ...items);
  input.value = String(chosen);
  input.addEventListener("input", () => change(Number(input.value)));
  return html("div", { class: "lw-control" }, html("label", { for: input.id }, label), input);
}
