// What a matrix and its names may hold, and the words for what they may not.

import { LARGEST } from "../../maths/resize.js";
import { number } from "../format.js";

export const MAX_CLASSES = 8; // as in _traits.py
/** A number whose thousands are set apart. */
export const GROUPED = /^[1-9]\d{0,2}([,.\s'’]\d{3})+$/;

/** Something that the reader typed or pasted cannot be used. The message is for them. */
export class Refusal extends Error {
  /** The answers that would settle it, by the label of their button.
   * @type {Record<string, string>} */
  answers = {};
}

/**
 * The number typed in a cell, or the reason why there is none and what to type instead.
 * @param {string} typed
 * @returns {number | string}
 */
export function parseCell(typed) {
  const text = typed.trim().replace("−", "-");
  if (!text) return "is empty. Type a number, such as 0 or 2.5";
  // Some phone keypads have only a decimal comma, but 1,500 could be read in two ways.
  if (/^\+?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const readings = [text.replace(",", ""), Number(text.replace(",", "."))];
    return `is ambiguous with a comma. Type ${readings.join(" or ")}`;
  }
  // Nobody ends three decimals with a zero, but 15.000 is fifteen thousand in much of the world.
  if (/^\+?[1-9]\d{0,2}\.\d\d0$/.test(text)) {
    return `is ambiguous with a point. Type ${text.replace(".", "")} or ${Number(text)}`;
  }
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text)) {
    return `is not a number. Type ${plainForm(text) ?? "digits alone, such as 1500 or 0.25"}`;
  }
  const value = Number(text.replace(",", "."));
  if (value < 0) return "is negative. Type 0 or more";
  return value > LARGEST ? `is above ${number(LARGEST)}. Type a smaller number` : Math.abs(value);
}

/**
 * How to type a fraction, or a number whose thousands are set apart.
 * @param {string} text
 */
function plainForm(text) {
  if (GROUPED.test(text)) return text.replace(/\D/g, "");
  const [, above, below] = text.match(/^([\d.]+) *\/ *([\d.]+)$/) ?? [];
  const quotient = Number(above) / Number(below);
  return Number.isFinite(quotient) ? Number(quotient.toPrecision(4)) : undefined;
}

/**
 * @param {string} typed
 * @param {string} row
 * @param {string} column
 */
export function readCell(typed, row, column) {
  const value = parseCell(typed);
  if (typeof value === "string") throw new Refusal(`Row “${row}”, column “${column}” ${value}.`);
  return value;
}

/** @param {string[]} names */
export function checkNames(names) {
  if (names.includes("")) throw new Refusal("A name is empty. Give each grade a name.");
  const twice = names.find((name, i) => names.indexOf(name) < i);
  if (twice) throw new Refusal(`Two grades are called “${twice}”. Give each its own name.`);
}

/**
 * Refuses counts with a row or a column of zeros, whose shares would be undefined.
 * @param {number[][]} counts
 * @param {string[]} names
 */
export function checkFilled(counts, names) {
  names.forEach((name, k) => {
    const line =
      (counts[k].every((count) => count === 0) && "Row") ||
      (counts.every((row) => row[k] === 0) && "Column");
    if (line) throw new Refusal(`${line} “${name}” is all 0. Give it a count first.`);
  });
}
