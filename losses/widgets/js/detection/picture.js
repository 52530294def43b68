// A grey image that fills its panel, with marks over it in the image's own coordinates.

import { html, setAttributes, svg } from "../ui/dom.js";

/** @typedef {"found" | "missed" | "alarm" | "share"} Kind */

/** The colours of painted pixels. detection.css gives the marks the same ones. */
const PAINTS = { found: [77, 255, 154], missed: [70, 130, 255], alarm: [255, 140, 40] };

/**
 * @param {Kind} kind
 * @param {number} x
 * @param {number} y
 * @param {number} r
 */
function mark(kind, x, y, r) {
  const cross = `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
  const shapes = {
    found: () => svg("circle", { cx: x, cy: y, r }),
    missed: () => svg("rect", { x: x - r, y: y - r, width: 2 * r, height: 2 * r }),
    alarm: () => svg("path", { d: cross }),
    share: () => svg("circle", { cx: x, cy: y, r }),
  };
  return setAttributes(shapes[kind](), { class: `lw-mark-${kind}` });
}

/**
 * A mark and its meaning, for a legend.
 * @param {Kind} kind
 * @param {string} text
 */
export function key(kind, text) {
  const icon = svg("svg", { viewBox: "0 0 18 18", "aria-hidden": "true" }, mark(kind, 9, 9, 5));
  return html("span", {}, icon, text);
}

/**
 * A painted pixel and its meaning, for a legend.
 * @param {keyof typeof PAINTS} kind
 * @param {string} text
 */
export function swatch(kind, text) {
  const square = svg("rect", { width: 1, height: 1, fill: `rgb(${PAINTS[kind]})` });
  return html("span", {}, svg("svg", { viewBox: "0 0 1 1", "aria-hidden": "true" }, square), text);
}

export class Picture {
  #canvas = html("canvas", { "aria-hidden": "true" });
  #marks = svg("svg", { role: "img" });
  element = html("div", { class: "lw-map" }, this.#canvas, this.#marks);

  /**
   * Replaces the image and clears the marks.
   * @param {number[]} levels From 0 for black to 255 for white, row after row.
   * @param {number} height
   * @param {string} description What the picture shows, for those who cannot see it.
   * @param {[keyof typeof PAINTS, number[]][]} [painted] Places to paint, by kind.
   */
  draw(levels, height, description, painted = []) {
    const width = levels.length / height;
    const pixels = new ImageData(width, height);
    levels.forEach((level, i) => pixels.data.set([level, level, level, 255], 4 * i));
    for (const [kind, places] of painted) {
      for (const i of places) pixels.data.set(PAINTS[kind], 4 * i);
    }
    setAttributes(this.#canvas, { width, height }).getContext("2d")?.putImageData(pixels, 0, 0);
    const viewBox = `-0.5 -0.5 ${width} ${height}`;
    setAttributes(this.#marks, { viewBox, "aria-label": description }).replaceChildren();
  }

  /**
   * @param {Kind} kind
   * @param {number} place
   * @param {number} size The radius, as a share of the picture's width.
   */
  mark(kind, place, size) {
    const { width } = this.#canvas;
    this.#marks.append(mark(kind, place % width, Math.floor(place / width), size * width));
  }
}
