// The playground's link. The reference page on widgets gives the format.

import { linkFormat } from "../ui/link.js";
import { DATASETS } from "./data.js";
import { ADDED, CHOICES, RANGES } from "./settings.js";

/** @type {import("../ui/link.js").Layout<import("./settings.js").Settings>} */
const LAYOUT = {
  name: "playground",
  prefix: "",
  version: "2",
  implied: { 1: ADDED, 2: {} },
  ranges: RANGES,
  choices: CHOICES,
  whole: ["seed"],
  countClasses: ({ dataset }) => DATASETS[dataset].names.length,
};

export const LINK = linkFormat(LAYOUT);
