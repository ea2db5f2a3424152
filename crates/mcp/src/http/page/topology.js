// The picture of the network, which the server draws.

import { button, html, svg } from "./dom.js";
import { folded, paged } from "./lists.js";

/** @typedef {{tag: string, attributes: Record<string, string>, children: (Shape | string)[]}} Shape */

/** None of these can run a script or load anything. */
const HARMLESS_TAGS = /^(svg|g|defs|marker|title|desc|text|tspan|path|line|polyline|polygon|rect|circle|ellipse)$/;
const HARMFUL_ATTRIBUTES = /^(on|href$|style$)/i;

const SENTENCES_AT_FIRST = 20;

/** It outlasts a new reading. On a phone, a picture that is made to fit can't be read. */
let isFullSize = matchMedia("(width < 600px)").matches;

/** @param {import("./reading.js").Answer} answer */
export function showTopology({ picture, has_a_path, rows }) {
  const drawn = picture && build(picture);
  if (!drawn) return [];
  const frame = html("div", "card picture", drawn);
  // It may scroll, and so must be reached by keyboard.
  Object.assign(frame, { tabIndex: 0, role: "group", ariaLabel: "The picture" });
  const [fit, full] = [button("Fit", "", () => resize(false)), button("Full size", "", () => resize(true))];
  const resize = (/** @type {boolean} */ isFull) => {
    isFullSize = isFull;
    [fit.ariaPressed, full.ariaPressed] = [String(!isFull), String(isFull)];
    frame.classList.toggle("full-size", isFull);
    frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
  };
  resize(isFullSize);
  // It has no width to scroll by until it is on the page.
  requestAnimationFrame(() => resize(isFullSize));
  /** @type {{svg: string, summary: string[]}[]} */
  const [{ svg: file, summary }] = rows;
  const tools = html("div", "actions tools", html("div", "switch", fit, full), button("Download SVG", "", () => download(file)));
  // For a screen reader, and for a phone, on which the picture's own words are small.
  const words = () => paged(summary, (it) => html("p", "", it), "sentences", SENTENCES_AT_FIRST);
  // The first sentence sums it up, and the second is the verdict of a path, if one is marked.
  const verdicts = summary.slice(0, has_a_path ? 2 : 1).map((it) => html("p", "", it));
  return [...verdicts, tools, frame, folded("card", "The picture in words", words)];
}

/**
 * @param {Shape} shape
 * @returns {SVGElement | null}
 */
function build({ tag, attributes, children }) {
  if (!HARMLESS_TAGS.test(tag)) return null;
  const kept = Object.entries(attributes).filter(([name]) => !HARMFUL_ATTRIBUTES.test(name));
  return svg(tag, Object.fromEntries(kept), children.map((it) => (typeof it === "string" ? it : build(it))));
}

/** @param {string} text */
function download(text) {
  const link = html("a", "");
  // As an image, it could be opened in this page's origin.
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = "topology.svg";
  link.click();
  URL.revokeObjectURL(link.href);
}
