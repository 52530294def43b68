// The box beside a slider, which shows its value and takes an exact one.

import { html, setAttributes, uniqueId } from "./dom.js";
import { parseCell } from "./editor/entries.js";
import { list } from "./format.js";

/**
 * @typedef {object} Allowed
 * @property {[number, number]} limits The least and the greatest value that may be typed.
 * @property {string | ((value: number) => string)} [unit] The words after the number. With "%", a
 *   share is shown and typed as a percentage.
 * @property {boolean} [whole]
 * @property {number[]} [only] The only values that there are.
 */

/**
 * A round number in full, and a few digits of one that was computed.
 * @param {number} value
 * @param {number} [most] The significant digits up to which a number counts as round.
 */
function digits(value, most = 5) {
  const short = Number(value.toPrecision(most));
  if (Math.abs(short - value) <= 1e-13 * value) return String(short);
  if (Number.isInteger(value)) return String(value);
  return value < 1 ? String(Number(value.toPrecision(2))) : value.toFixed(1);
}

/**
 * The value that was typed, or what to type instead.
 * @param {string} text
 * @param {Allowed} allowed
 */
function parse(text, { limits: [low, high], unit, whole, only }) {
  const typed = parseCell(text.replace(/%\s*$/, ""));
  if (typeof typed === "string" && typed.startsWith("is ambiguous")) return `That ${typed}.`;
  const share = unit === "%" || text.includes("%");
  const value = share ? Number((Number(typed) / 100).toPrecision(15)) : Number(typed);
  if (only) return only.includes(value) ? value : `Type ${list(only.map(String), "or")}.`;
  if (value >= low && value <= high && (!whole || Number.isInteger(value))) return value;
  const [from, to] = [low, high].map((it) => (unit === "%" ? `${digits(100 * it)}%` : digits(it)));
  return `Type a ${whole ? "whole " : ""}number from ${from} to ${to}.`;
}

/**
 * A value is used on Enter or on leaving the box, since half of a number is another number.
 * @param {Allowed} allowed
 * @param {(value: number) => void} use
 */
export function exactBox(allowed, use) {
  const { unit = "" } = allowed;
  const error = html("span", { class: "lw-error", role: "alert", id: uniqueId(), hidden: true });
  const attributes = { type: "text", inputmode: "decimal", autocomplete: "off" };
  const input = html("input", { ...attributes, placeholder: "off" });
  const words = html("span");
  let shown = "";
  let lastTyped = NaN;

  function warn(text = "") {
    error.textContent = text;
    error.hidden = !text;
    setAttributes(input, { "aria-describedby": Boolean(text) && error.id });
  }
  function write(text = shown) {
    input.value = text;
    input.style.setProperty("--lw-digits", String(text.length));
  }
  function commit() {
    if (input.value === shown) return;
    const value = parse(input.value, allowed);
    write();
    if (typeof value === "string") return warn(value);
    warn();
    lastTyped = value;
    use(value);
  }
  input.addEventListener("focus", () => input.select());
  input.addEventListener("input", () => write(input.value));
  input.addEventListener("blur", commit);
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") commit();
    if (key !== "Escape") return;
    write();
    warn();
  });

  return {
    element: html("span", { class: "lw-value" }, input, words),
    error,
    /**
     * @param {string} label The slider's.
     * @param {number | null} value `null` reads "off".
     * @returns The value in words.
     */
    show(label, value) {
      const most = Math.abs(Number(value) - lastTyped) <= 1e-13 * lastTyped ? 13 : undefined;
      const text = value === null ? "" : digits(unit === "%" ? 100 * value : value, most);
      const after = typeof unit === "string" ? unit : unit(value ?? 0);
      if (words.textContent !== after) words.textContent = after;
      setAttributes(input, { "aria-label": `${label}, exact value${unit === "%" ? " in %" : ""}` });
      if (text !== shown) {
        write((shown = text));
        warn();
      }
      return text ? text + after : "off";
    },
  };
}
