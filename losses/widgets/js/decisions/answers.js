// The least-cost answer of every row. After an edit of the costs most answers cannot have changed,
// so a row compares only its last answer and those that may have overtaken it.

import { range, transpose } from "../maths/vectors.js";
import { MAX_CLASSES } from "../ui/editor/entries.js";
import { TIE } from "./policy.js";

/** The type makes the checker object if the limit outgrows the sum in `chooseAgain`.
 * @type {8} */
const MOST_GRADES = MAX_CLASSES;

/**
 * Makes a function from costs to each row's cheapest answer; of answers that tie, the lowest.
 * @param {Float64Array} probs Row after row.
 * @param {number} size The number of grades.
 * @param {number} from The lowest answer to consider.
 * @param {number} to One more than the highest.
 * @returns {(costs: number[][]) => Uint8Array}
 */
export function answerFinder(probs, size, from, to) {
  const allowed = range(to).slice(from);
  // Before the first call, every answer counts as having cost less than it ever will.
  let before = range(size).map(() => Array(size).fill(-Infinity));
  let answers = new Uint8Array(probs.length / size).fill(from);
  return (costs) => {
    const columns = transpose(costs);
    const rose = columns.map((column, j) => column.some((cost, y) => cost > before[j][y]));
    const fell = columns.map((column, j) => column.some((cost, y) => cost < before[j][y]));
    before = columns;
    if (!allowed.some((j) => rose[j] || fell[j])) return answers;
    const rivals = range(size).map((last) =>
      Uint8Array.from(allowed.filter((j) => j === last || rose[last] || fell[j])),
    );
    answers = answers.slice();
    chooseAgain(answers, rivals, probs, columns);
    return answers;
  };
}

/**
 * Replaces each row's answer with the cheapest of its rivals.
 * @param {Uint8Array} answers
 * @param {Uint8Array[]} rivals For each answer, in ascending order and including itself.
 * @param {Float64Array} probs
 * @param {number[][]} columns The costs of each answer.
 */
function chooseAgain(answers, rivals, probs, columns) {
  const size = columns.length;
  // The sum is quicker written out than as a loop. Grades beyond `size` add zeros.
  const [p, M] = [new Float64Array(MOST_GRADES), new Float64Array(MOST_GRADES * size)];
  columns.forEach((column, j) => M.set(column, j * MOST_GRADES));
  for (let n = 0; n < answers.length; n++) {
    const choices = rivals[answers[n]];
    if (choices.length === 1) continue;
    for (let y = 0; y < size; y++) p[y] = probs[n * size + y];
    const p0 = p[0], p1 = p[1], p2 = p[2], p3 = p[3], p4 = p[4], p5 = p[5], p6 = p[6], p7 = p[7];
    let least = Infinity;
    for (let choice = choices.length - 1; choice >= 0; choice--) {
      const k = choices[choice] * MOST_GRADES;
      const expected =
        p0 * M[k] + p1 * M[k + 1] + p2 * M[k + 2] + p3 * M[k + 3] +
        p4 * M[k + 4] + p5 * M[k + 5] + p6 * M[k + 6] + p7 * M[k + 7];
      if (expected > least * (1 + TIE)) continue;
      answers[n] = choices[choice];
      if (expected < least) least = expected;
    }
  }
}
