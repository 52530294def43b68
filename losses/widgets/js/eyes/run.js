// One comparison: plain cross-entropy and the chosen loss, on the same folds from the same start.

import { trainTogether } from "../playground/trainer.js";
import { compare, scoreAnswers } from "./compare.js";
import { unpack } from "./data.js";
import { Grader, STEPS, recipeOf } from "./grader.js";

/** @import { Eyes } from "./data.js" */
/** @import { Decision, Settings } from "./settings.js" */

const PLAIN = { base_loss: "ce", lambd: 0, oversampling: "none" };
// The losses whose models are kept, so that going back to a setting trains nothing.
const REMEMBERED = 24;

export class Run {
  /**
   * @param {Settings} settings
   * @param {Run} [previous] Its data and its models are taken over.
   */
  constructor(settings, previous) {
    this.M = settings.M;
    /** @type {Eyes} */
    this.eyes = previous?.eyes ?? unpack(settings._eyes);
    /** By recipe, the most recently used last. @type {Map<string, Grader>} */
    this.known = new Map([...(previous?.known ?? [])].slice(-REMEMBERED));
    /** @type {Grader[]} */
    this.graders = [{ ...settings, ...PLAIN }, settings].map(recipeOf).map((recipe) => {
      const key = JSON.stringify(recipe);
      const grader = this.known.get(key) ?? new Grader(this.eyes, recipe);
      this.known.delete(key);
      this.known.set(key, grader);
      return grader;
    });
    this.trainers = this.graders.flatMap((grader) => grader.trainers);
  }

  get steps() {
    return Math.min(...this.trainers.map((trainer) => trainer.steps));
  }

  get done() {
    return this.steps === STEPS;
  }

  /** Train until every model finishes or the time is up. @param {number} milliseconds */
  advance(milliseconds) {
    trainTogether(this.trainers, STEPS, milliseconds);
    return this;
  }

  /** All that the page needs to draw the present state. Intervals wait for the last step. */
  frame() {
    const { eyes, M, steps, done } = this;
    const [base, yours] = this.graders.map((grader) => grader.answers(M));
    const score = (/** @type {Decision} */ rule) => ({
      base: scoreAnswers(eyes, base[rule], M, done),
      yours: scoreAnswers(eyes, yours[rule], M, done),
    });
    const [top, cheapest, cut] = [score("argmax"), score("min_cost"), score("cut_points")];
    return {
      steps,
      done,
      patients: eyes.byPatient.length,
      sameLoss: this.graders[0] === this.graders[1],
      byRule: {
        argmax: compare(top.base, top.yours),
        min_cost: compare(cheapest.base, cheapest.yours),
        cut_points: compare(cut.base, cut.yours),
      },
      // Kappa from the loss alone, against kappa from the rule alone.
      againstCuts: compare(cut.base, top.yours).kappa,
    };
  }
}

/** @typedef {ReturnType<Run["frame"]>} Frame */
