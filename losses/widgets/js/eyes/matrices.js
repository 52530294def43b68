// The cost matrices that the widget offers.

import { distanceMatrix } from "../maths/costs.js";
import { KRAUSE_2018 } from "../maths/graders.js";
import { blend, conditionalTable } from "../maths/observers.js";

/** The blend that `observer_cost_matrix` recommends, to three decimals. */
function gradersMatrix() {
  const T = conditionalTable(KRAUSE_2018, "truth_given_label", null);
  const M = blend(T, { exp: 2, mix: 0.5, normalize: false });
  const largest = Math.max(...M.flat());
  return M.map((row) => row.map((cost) => Number((cost / largest).toFixed(3))));
}

export const QUADRATIC = distanceMatrix(5, 2);
export const GRADERS = gradersMatrix();
const LINEAR = distanceMatrix(5, 1);
const LOPSIDED = LINEAR.map((row, i) => row.map((cost, j) => (j > i ? cost / 4 : cost)));

/** @type {[string, () => number[][]][]} */
export const MATRICES = [
  ["Quadratic", () => QUADRATIC],
  ["Linear", () => LINEAR],
  ["The graders’ blend", () => GRADERS],
  ["Answering too low costs 4 times as much", () => LOPSIDED],
];
