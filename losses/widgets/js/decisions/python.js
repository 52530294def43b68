// The Python that applies the downloaded policy. It names every column itself and leaves nothing
// to a reader's guesswork, so it takes the probabilities as the page did. It needs no labels.

import { REST } from "./columns.js";
import { sourceModel } from "./settings.js";

/** @import { Reading } from "./reading.js" */
/** @import { State } from "./settings.js" */

const LOAD = 'policy = lab.load_policy("policy.json")';

/** JSON's strings are Python's too. @param {string} text */
const literal = (text) => JSON.stringify(text);

/**
 * @param {State} state
 * @param {Reading | undefined} reading
 */
export function pythonFor(state, reading) {
  if (reading?.analysis) {
    const imports = ["import pandas as pd", "from losses import lab", ""];
    return [...imports, ...readFile(reading), LOAD, "answers = policy.predict(probs)"].join("\n");
  }
  if (!state.probs.length) return "";
  const [key, [first]] = state.probs[sourceModel(state)];
  const name = typeof key === "number" ? `the model with λ = ${key}` : literal(key);
  const model = state.probs.length > 1 ? name : "the model";
  return [
    "from losses import lab",
    "",
    LOAD,
    `# A row for each case, from ${model}. This is its first.`,
    `answers = policy.predict([[${first.join(", ")}]])`,
  ].join("\n");
}

/** The lines that make `probs`. @param {Reading} reading */
function readFile({ name, table, layout: { columns, grades }, spelling }) {
  const { delimiter, skipped, spaced, blanks, unnamed } = table.dialect;
  const single = columns.includes(REST);
  const options = [
    literal(name),
    delimiter !== "," && `sep=${literal(delimiter)}`,
    skipped && `skiprows=${skipped}`,
    spaced && "skipinitialspace=True",
    // In 1 - p, the last digit of a p near 1 can decide a case at the threshold. pandas may
    // misread that digit, and Python's own conversion from text does not.
    single && spelling?.long && "dtype=str",
  ];
  const names = columns
    .filter((k) => k !== REST)
    .map((k) => literal(unnamed.includes(k) ? `Unnamed: ${k}` : table.header[k]));
  let values = `table[${single ? names[0] : `[${names.join(", ")}]`}].to_numpy(float)`;
  if (spelling?.percentages) values += " / 100";
  if (spelling?.clipped) values = `${spelling.percentages ? `(${values})` : values}.clip(0, 1)`;
  if (columns[1] === REST) values = `1 - ${values}`;
  return [
    `table = pd.read_csv(${options.filter(Boolean).join(", ")})`,
    spaced && "table = table.rename(columns=str.strip)",
    blanks && 'table = table.dropna(how="all")',
    spelling?.commas && 'table = table.replace(",", ".", regex=True)',
    spelling?.signs && 'table = table.replace(r"\\s*%", "e-2", regex=True)',
    `probs = ${values}${single ? `  # of ${literal(grades[1])}` : ""}`,
  ].filter(Boolean);
}
