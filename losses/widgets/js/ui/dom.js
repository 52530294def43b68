// Building elements. A string child becomes a text node, so nothing a user names can be markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string} Child */

/**
 * Sets attributes; `undefined` and `false` remove one. One that has its value already is left
 * alone, since setting a chart's `viewBox`, even to the same text, lays out the whole chart again.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) element.removeAttribute(name);
    else if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, `${value}`);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

/**
 * Like `replaceChildren`, but the nodes on the page are edited until they equal the new ones, so
 * the browser lays out only what has changed. It is not for nodes with listeners, which are lost.
 * @param {Node} parent
 * @param {Node[]} children
 */
export function updateChildren(parent, children) {
  const shown = [...parent.childNodes];
  children.forEach((child, k) => {
    const old = shown[k];
    if (!old) parent.appendChild(child);
    else if (old.isEqualNode(child)) return;
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (old instanceof Element && child instanceof Element) updateElement(old, child);
    else old.nodeValue = child.nodeValue;
  });
  for (const spare of shown.slice(children.length)) spare.remove();
}

/** @param {Element} old @param {Element} wanted */
function updateElement(old, wanted) {
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    setAttributes(old, { [name]: wanted.getAttribute(name) ?? undefined });
  }
  updateChildren(old, [...wanted.childNodes]);
}

/** An id that is unique on the page, even among separately loaded copies of this module. */
export function uniqueId() {
  return `lw-${Math.random().toString(36).slice(2)}`;
}

/**
 * A colour of the palette, as CSS.
 * @param {number | string} name A class, a key of `LOSS_COLORS`, "ink", "muted" or "accent".
 */
export function color(name) {
  return typeof name === "number" ? `var(--lw-class-${name})` : `var(--lw-${name})`;
}

/**
 * A colour thinned with the page's own, for areas that carry text.
 * @param {string} paint
 * @param {number} strength From 0 to 1.
 */
export function tint(paint, strength) {
  return `color-mix(in oklab, ${paint} ${(100 * strength).toFixed(1)}%, var(--lw-paper))`;
}
