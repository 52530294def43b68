// The reader's tables, in the browser's storage. The reference page on widgets gives the format.

import { LARGEST } from "../../maths/resize.js";
import { MAX_CLASSES } from "./entries.js";

/** @typedef {{ values: number[][], names: string[] | null }} Table */

const VERSION = 1;
const MOST_TABLES = 10;

/**
 * @param {any} table
 * @returns {table is Table}
 */
function isTable(table) {
  const size = table?.values?.length;
  /** @type {(all: any, good: (item: any) => boolean) => boolean} */
  const isList = (all, good) => Array.isArray(all) && all.length === size && all.every(good);
  const isEntry = (/** @type {any} */ it) => typeof it === "number" && it >= 0 && it <= LARGEST;
  return (
    size >= 2 &&
    size <= MAX_CLASSES &&
    isList(table.values, (row) => isList(row, isEntry)) &&
    (table.names === null || isList(table.names, (name) => typeof name === "string"))
  );
}

/**
 * The reader's present table, and then their earlier ones. It is null where nothing can be kept:
 * the browser refuses, or holds a newer format, which must not be overwritten.
 * @param {string} kind
 * @returns {Table[] | null}
 */
export function loadTables(kind) {
  try {
    const { version, tables } = JSON.parse(localStorage.getItem(`losses.${kind}`) ?? "{}") ?? {};
    if (version > VERSION) return null;
    return Array.isArray(tables) ? tables.filter(isTable) : [];
  } catch (error) {
    return error instanceof SyntaxError ? [] : null;
  }
}

/**
 * Tells whether the browser took them.
 * @param {string} kind
 * @param {Table[]} tables
 */
export function saveTables(kind, tables) {
  const record = { version: VERSION, saved: Date.now(), tables: tables.slice(0, MOST_TABLES) };
  try {
    localStorage.setItem(`losses.${kind}`, JSON.stringify(record));
  } catch {
    return false;
  }
  dispatchEvent(new Event("lw-stored")); // "storage" reaches only the other tabs
  return true;
}
