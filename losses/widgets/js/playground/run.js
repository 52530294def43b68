// One comparison: cross-entropy and the chosen loss, on the same points from the same start.

import { range } from "../maths/vectors.js";
import { lossTerms } from "./criterion.js";
import { gridCenters, jointProbabilities, samplePoints } from "./data.js";
import { MODELS } from "./network.js";
import { OPTIMIZERS } from "./optimizers.js";
import { surveyModel, surveyOptimum } from "./survey.js";
import { Trainer, trainTogether } from "./trainer.js";

/** @import { Terms } from "./criterion.js" */
/** @import { Points } from "./data.js" */
/** @import { Settings } from "./settings.js" */
/** @import { Survey } from "./survey.js" */

export const STEPS = 200;

/** @param {Points} points @param {Terms} terms @param {Settings} settings */
function startTrainer({ xy, labels, counts }, terms, { model, optimizer, lr, seed }) {
  const examples = { inputs: Float64Array.from(xy), labels, rows: range(labels.length) };
  const network = new MODELS[model].Model(counts.length, seed);
  return new Trainer(examples, terms, network, OPTIMIZERS[optimizer](lr, network.weights.length));
}

export class Run {
  /**
   * @param {Settings} settings
   * @param {Run} [previous] Its networks are taken over where their training is the same, so
   *   moving gamma trains one network, and changing a decision rule trains none.
   */
  constructor(settings, previous) {
    const { dataset, imbalance, noise, seed, model, optimizer, lr, M } = settings;
    const centers = previous?.grid.centers ?? gridCenters();
    this.settings = settings;
    this.points = samplePoints(settings);
    /** @type {{centers: Float64Array, joint: Float64Array}} */
    this.grid = { centers, joint: jointProbabilities(settings, centers) };
    this.optimum = surveyOptimum(this.grid.joint, M);

    /** The survey of a side that has finished. @type {(Survey | undefined)[]} */
    this.settled = [];
    /** @type {Map<string, Trainer>} */
    this.known = new Map();
    /** @type {Trainer[]} */
    this.trainers = [{ ...settings, loss: "ce", class_weights: "none" }, settings].map((side) => {
      const terms = lossTerms(side, this.points.counts);
      const key = JSON.stringify([dataset, imbalance, noise, seed, model, optimizer, lr, terms]);
      const trainer =
        this.known.get(key) ?? previous?.known.get(key) ?? startTrainer(this.points, terms, side);
      this.known.set(key, trainer);
      return trainer;
    });
  }

  get steps() {
    return Math.min(...this.trainers.map((trainer) => trainer.steps));
  }

  get done() {
    return this.steps === STEPS;
  }

  /** Train until both networks finish or the time is up. @param {number} milliseconds */
  advance(milliseconds) {
    trainTogether(this.trainers, STEPS, milliseconds);
    return this;
  }

  /** All that the page needs to draw the present state. */
  frame() {
    const { settings, points, grid, optimum, steps, done } = this;
    const rules = [settings.baseline_decision, settings.decision];
    const panels = this.trainers.map((trainer, side) => {
      const survey =
        this.settled[side] ?? surveyModel(trainer, points, grid, rules[side], settings.M);
      if (trainer.steps === STEPS) this.settled[side] = survey;
      return survey;
    });
    return { settings, points, ...optimum, steps, done, panels };
  }
}

/** @typedef {ReturnType<Run["frame"]>} Frame */
