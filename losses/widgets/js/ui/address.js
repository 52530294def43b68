// Keeps the address of a page of the book and a widget's settings in step, in both directions.

import { html } from "./dom.js";
import { same } from "./view.js";

/** @import { View } from "./view.js" */

/**
 * How settings are written in an address.
 * @template S
 * @typedef {object} LinkFormat
 * @property {(key: string) => boolean} owns Whether a key of the query is this widget's.
 * @property {(address: string, state: S) => string} write
 * @property {(address: string) => { settings?: Partial<S>, fault?: string }} read The settings,
 *   or why they cannot be used. An address without any gives neither.
 * @property {() => Partial<S>} blank The settings that such an address stands for.
 * @property {(state: S) => S} [lasting] The settings for the address, if some are only a trial.
 */

// Safari allows 100 rewrites of the address in 30 s. Past half of that, wait for a pause.
const WINDOW_MS = 30_000;
const PROMPT_WRITES = 50;
const PAUSE_MS = 700;

/** The times of the page's latest rewrites. @type {number[]} */
let writes = [];
/** @type {Record<string, number>} */
const claims = {};

/**
 * A widget's own name in the address: "costs" for the first to ask, then "costs2".
 * @param {string} name
 */
export function claimName(name) {
  claims[name] = (claims[name] ?? 0) + 1;
  return claims[name] === 1 ? name : name + claims[name];
}

/**
 * Takes the settings from the address, now and after Back or Forward, and puts them back as they
 * change. Call it only if `view.standalone`: a notebook's address is not ours.
 * @template S
 * @param {View<S>} view
 * @param {LinkFormat<S>} format
 * @returns {{ warning: HTMLElement, link: () => string }} `warning` tells of a link that was not
 *   used, and `link` gives the address of this widget's settings alone.
 */
export function followAddress(view, { owns, read, write, blank, lasting = (it) => it }) {
  const warning = html("p", { class: "lw-error", role: "alert" });
  const link = (state = view.state) => write(location.href.split(/[?#]/)[0], state);
  const wanted = () => link(lasting(view.state));
  const warn = (/** @type {string | undefined} */ fault) => {
    warning.textContent = fault ? `The link was not used: ${fault}.` : "";
    warning.hidden = !fault;
  };

  const found = read(location.href);
  if (found.settings) {
    view.cause = "link";
    view.set(found.settings);
  }
  warn(found.fault);
  if ((found.settings || found.fault) && !location.hash) {
    requestAnimationFrame(() => view.body.parentElement?.scrollIntoView({ behavior: "instant" }));
  }

  const ownPart = () => [...new URLSearchParams(location.search)].filter(([key]) => owns(key));
  let seen = ownPart();
  let written = wanted();
  let timer = 0;
  function rewrite() {
    writes.push(performance.now());
    history.replaceState(history.state, "", write(location.href, lasting(view.state)));
    seen = ownPart();
  }
  view.on("draw", () => {
    if (wanted() === written) return;
    written = wanted();
    clearTimeout(timer);
    writes = writes.filter((time) => time > performance.now() - WINDOW_MS);
    if (writes.length < PROMPT_WRITES) rewrite();
    else timer = setTimeout(rewrite, PAUSE_MS);
  });

  function travel() {
    if (same(seen, ownPart())) return; // only the heading has changed
    clearTimeout(timer);
    seen = ownPart();
    const { settings, fault } = read(location.href);
    if (settings) view.cause = "link";
    view.replace(settings ?? blank());
    warn(fault);
    written = wanted();
  }
  addEventListener("popstate", travel);
  view.on("replace", () => warn(undefined));
  view.on("dispose", () => {
    clearTimeout(timer);
    removeEventListener("popstate", travel);
  });
  return { warning, link };
}
