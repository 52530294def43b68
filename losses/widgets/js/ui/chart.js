// SVG charts, drawn at their real width so that the text is the same size on every screen.

import { color, html, setAttributes, svg, updateChildren } from "./dom.js";
import { number } from "./format.js";

/** @import { Attributes } from "./dom.js" */
/** @import { View } from "./view.js" */

/** @typedef {[number, number]} Point */
/**
 * @typedef {object} Axis
 * @property {Point} domain
 * @property {string} [label]
 * @property {number[]} [ticks]
 * @property {(value: number) => string} [format]
 */

/**
 * Panels side by side, or stacked on a narrow page.
 * @param {...Node} parts
 */
export function panelRow(...parts) {
  return html("div", { class: "lw-panels" }, ...parts);
}

/**
 * @param {string | Node} title
 * @param {...Node} parts
 */
export function panel(title, ...parts) {
  return html("div", { class: "lw-panel" }, html("p", { class: "lw-caption" }, title), ...parts);
}

/** Small print under a picture or a control. */
export function note(text = "") {
  return html("p", { class: "lw-note" }, text);
}

/**
 * About `count` round numbers from `low` to `high`.
 * @param {number} low
 * @param {number} high
 */
export function ticks(low, high, count = 4) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((m) => m * power >= 0.75 * rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/**
 * The `points` attribute of a polyline or polygon.
 * @param {Point[]} points
 */
export function outline(points) {
  return points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
}

/** A drawing surface in pixels. Put `element` on the page, then start each draw with `clear`. */
export class Drawing {
  svg = svg("svg", { role: "img" });
  element = html("div", { class: "lw-chart" }, this.svg);
  #width;
  /** @type {SVGElement[]} */
  #shapes = [];
  /** @type {unknown[]} */
  #drawnFrom = [];

  /** @param {View<any>} view */
  constructor(view) {
    this.#width = view.trackWidth(this.element);
  }

  get width() {
    return this.#width();
  }

  /**
   * Whether it must be drawn again: its width or one of these is not what it was when last asked.
   * @param {...unknown} inputs All that the picture depends on. Objects are compared by identity.
   */
  needs(...inputs) {
    const before = this.#drawnFrom;
    this.#drawnFrom = [this.width, ...inputs];
    return this.#drawnFrom.some((input, k) => input !== before[k]);
  }

  /**
   * Starts a new picture, which takes the place of the old one when the running code has finished.
   * @param {number} height
   * @param {string} description What the picture shows, for those who cannot see it.
   */
  clear(height, description) {
    const viewBox = `0 0 ${this.width} ${height}`;
    setAttributes(this.svg, { viewBox, height, "aria-label": description });
    this.#shapes = [];
    queueMicrotask(() => updateChildren(this.svg, this.#shapes));
  }

  /**
   * @param {keyof SVGElementTagNameMap} tag
   * @param {Attributes} attributes
   * @param {...string} text
   */
  shape(tag, attributes, ...text) {
    this.#shapes.push(svg(tag, attributes, ...text));
  }

  /**
   * @param {Point} at The middle of the line of text.
   * @param {string} text
   * @param {{ anchor?: "start" | "middle" | "end", paint?: string, halo?: boolean }} [options]
   */
  text([x, y], text, { anchor = "middle", paint, halo = false } = {}) {
    const classes = `${paint ? "lw-label" : ""} ${halo ? "lw-halo" : ""}`.trim() || undefined;
    const style = paint && `--lw-paint: ${paint}`;
    const attributes = { x, y: y + 4, "text-anchor": anchor, class: classes, style };
    this.shape("text", attributes, text);
  }

  /**
   * @param {Point[]} points
   * @param {string} paint
   * @param {{ width?: number, dashed?: boolean }} [options]
   */
  stroke(points, paint, { width = 1, dashed = false } = {}) {
    this.shape("polyline", {
      points: outline(points),
      style: `fill: none; stroke: ${paint}`,
      "stroke-width": width,
      "stroke-dasharray": dashed && `${2 * width + 1} ${width + 2}`,
    });
  }

  /**
   * @param {Point} at
   * @param {string} paint
   * @param {{ radius?: number, hollow?: boolean }} [options]
   */
  disc([cx, cy], paint, { radius = 4.5, hollow = false } = {}) {
    const [fill, edge] = hollow ? [color("paper"), paint] : [paint, color("paper")];
    const style = `fill: ${fill}; stroke: ${edge}; stroke-width: ${hollow ? 2 : 1.5}`;
    this.shape("circle", { cx, cy, r: radius, style });
  }

  /**
   * @param {Point} corner
   * @param {Point} opposite
   * @param {string} paint
   */
  box([x0, y0], [x1, y1], paint) {
    const [x, y] = [Math.min(x0, x1), Math.min(y0, y1)];
    const [width, height] = [Math.abs(x1 - x0), Math.abs(y1 - y0)];
    this.shape("rect", { x, y, width, height, style: `fill: ${paint}` });
  }
}

/** A drawing with axes. Start each draw with `axes`; `at` then turns data into pixels. */
export class Chart extends Drawing {
  /** @type {(x: number, y: number) => Point} */
  at = (x, y) => [x, y];

  /**
   * @param {{ x: Axis, y: Axis, description: string, height?: number, right?: number,
   *   top?: number }} options `right` and `top` leave room for labels.
   */
  axes({ x, y, description, height = 180, right = 10, top = 8 }) {
    this.clear(height, description);
    const yTicks = y.ticks ?? ticks(...y.domain);
    const yTexts = yTicks.map((value) => (y.format ?? number)(value));
    // In pixels. A per cent sign is wider than a digit.
    const widths = yTexts.map((text) => 7.5 * text.length + (text.endsWith("%") ? 4 : 0));
    const left = 8 + Math.max(15, ...widths) + (y.label ? 16 : 0);
    const bottom = height - (x.label ? 36 : 20);
    const end = this.width - right;
    this.at = (u, v) => [
      left + ((u - x.domain[0]) / (x.domain[1] - x.domain[0])) * (end - left),
      bottom - ((v - y.domain[0]) / (y.domain[1] - y.domain[0])) * (bottom - top),
    ];
    yTicks.forEach((value, i) => {
      const level = this.at(0, value)[1];
      this.stroke([[left, level], [end, level]], color(value === 0 ? "axis" : "grid"));
      this.text([left - 6, level], yTexts[i], { anchor: "end" });
    });
    for (const value of x.ticks ?? ticks(...x.domain, 5)) {
      const place = this.at(value, 0)[0];
      this.stroke([[place, bottom], [place, bottom + 4]], color("axis"));
      this.text([place, bottom + 13], (x.format ?? number)(value));
    }
    if (x.label) this.text([(left + end) / 2, height - 8], x.label);
    if (y.label) {
      const transform = `translate(11 ${(top + bottom) / 2}) rotate(-90)`;
      this.shape("text", { transform, "text-anchor": "middle" }, y.label);
    }
  }

  /**
   * @param {Point[]} data
   * @param {string} paint
   * @param {{ width?: number, dashed?: boolean }} [options]
   */
  curve(data, paint, options = {}) {
    const points = data.map((point) => this.at(...point));
    this.stroke(points, paint, { width: 2.25, ...options });
  }

  /**
   * Names curves at their right-hand ends, moving the names apart where they would overlap.
   * @param {{ end: Point, text: string, paint: string }[]} labels
   */
  endLabels(labels) {
    const placed = labels.map((label) => ({ ...label, end: this.at(...label.end) }));
    placed.sort((a, b) => b.end[1] - a.end[1]);
    let floor = Infinity;
    placed.forEach(({ end, text, paint }, i) => {
      floor = Math.max(Math.min(end[1], floor - 13), 7 + 13 * (placed.length - 1 - i));
      this.text([end[0] + 7, floor], text, { anchor: "start", paint });
    });
  }
}
