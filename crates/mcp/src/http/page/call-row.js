// One call as a row, which unfolds to its devices and those to their commands.

import { button, html, update } from "./dom.js";
import { grouped } from "./lists.js";
import { counted, inNaturalOrder, number } from "./words.js";

/**
 * @typedef {import("./calls.js").Call} Call
 * @typedef {import("./calls.js").Tally} Tally
 */

const NAMES_IN_A_ROW = 6;
const DEVICES_AT_FIRST = 15;
const MORE_DEVICES = 100;
/** Worst first, each with its colour. */
const TONES = {
  failed: "bad",
  refused: "bad",
  "failed in part": "wary",
  cancelled: "wary",
  "no outcome recorded": "busy",
  answered: "plain",
  recorded: "plain",
};

/**
 * @param {Tally} tally
 * @returns {keyof typeof TONES}
 */
function outcomeOf({ sent, answered, failed, refused, cancelled, is_waiting }) {
  if (failed + refused > 0) return answered > 0 ? "failed in part" : failed > 0 ? "failed" : "refused";
  if (cancelled > 0) return "cancelled";
  return is_waiting ? "no outcome recorded" : sent + answered > 0 ? "answered" : "recorded";
}

/**
 * @param {Tally} tally
 * @param {number} [count] of devices with the same outcome
 */
function badge(tally, count) {
  const outcome = outcomeOf(tally);
  return html("span", `state ${TONES[outcome]}`, count ? `${number(count)} ${outcome}` : outcome);
}

/**
 * Those that the reader has filtered by, and then the worst. One that was changed goes before those that were checked.
 * @param {Call} call
 */
function devicesOf(call) {
  const outcomes = Object.keys(TONES);
  /** @type {((tally: Tally) => number)[]} */
  const ranks = [
    (it) => Number(!it.is_wanted),
    (it) => outcomes.indexOf(outcomeOf(it)),
    (it) => Number(!it.steps.some((step) => step.event === "change")),
  ];
  const order = (/** @type {Tally} */ a, /** @type {Tally} */ b) => ranks.reduce((sign, rank) => sign || rank(a) - rank(b), 0);
  return Object.entries(call.devices).sort(([a, ofA], [b, ofB]) => order(ofA, ofB) || inNaturalOrder(a, b));
}

/**
 * @param {Call} call
 * @param {boolean} isWhole
 */
function summaryOf(call, isWhole) {
  const devices = devicesOf(call);
  const listed = devices.slice(0, NAMES_IN_A_ROW).map(([name]) => name).join(", ");
  const rest = devices.length - NAMES_IN_A_ROW;
  const reached = rest > 0 ? `${counted(devices.length, "device")}: ${listed} and ${number(rest)} more` : listed;
  const badges = grouped(devices, ([, tally]) => outcomeOf(tally)).map((alike) => badge(alike[0][1], devices.length > 1 ? alike.length : 0));
  if (devices.length === 0 || outcomeOf(call.general) !== "recorded") badges.unshift(badge(call.general));
  return [
    html("span", "time", call.first.slice(0, 19).replace("T", " ")),
    html("span", "who", call.who, html("span", "quiet", ` ${call.client}`)),
    html("span", "tool", html("strong", "", call.tool), call.subject !== listed && html("span", "quiet", ` ${call.subject ?? ""}`)),
    html("span", "devices", reached, !isWhole && html("span", "quiet", " (its start has not been read, so there may be more)")),
    html("span", "outcome", ...badges),
    html("span", call.change ? "gist" : "quiet gist", call.change ?? firstTrouble([["", call.general], ...devices]) ?? commandsOf(devices)),
  ];
}

/** @param {[string, Tally][]} tallies */
function firstTrouble(tallies) {
  for (const [name, { steps }] of tallies) {
    const step = steps.find((it) => it.is_trouble && it.detail);
    if (step) return [name, step.command, step.detail].filter(Boolean).join(": ");
  }
  return null;
}

/**
 * Only where they are so few that they tell what the call was for.
 * @param {[string, Tally][]} devices
 */
function commandsOf(devices) {
  if (devices.some(([, it]) => it.omitted > 0)) return "";
  const commands = new Set(devices.flatMap(([, it]) => it.steps.flatMap((step) => step.command ?? [])));
  return commands.size <= 3 ? [...commands].join("; ") : "";
}

/** @param {Tally} tally */
function stepsOf({ steps, omitted, is_wanted }, isOfADevice = true) {
  const lines = steps.map(({ time, event, command, detail, is_trouble }) => {
    // Beside a change's line, the detail only repeats the change's id.
    const remark = command && event === "change" ? null : detail;
    const text = html("span", "", command && html("code", "", command), command && remark && ": ", remark);
    return html("div", is_trouble ? "step error" : "step", html("span", "time", time.slice(11, 19)), html("span", "", event), text);
  });
  const where = isOfADevice && !is_wanted ? "Filter by this device to list more." : "On the server, `netsextant audit` has them all.";
  const rest = omitted > 0 && `${counted(omitted, "step")} left out. ${where}`;
  return [html("div", "", ...lines), html("p", "quiet", rest)];
}

export class CallRow {
  element = html("details", "call");
  #summary = html("summary", "");
  #general = html("div", "");
  #list = html("div", "");
  #count = html("p", "quiet");
  #more = button("Show more devices", "", () => this.#showMore());
  /** @type {Map<string, {element: HTMLDetailsElement, summary: HTMLElement, steps: HTMLElement}>} */
  #devices = new Map();
  #mostDevices = DEVICES_AT_FIRST;
  /** @type {Call | null} */
  #call = null;
  #isWhole = false;
  #filterBy;

  /** @param {(device: string) => void} filterBy */
  constructor(filterBy) {
    this.#filterBy = filterBy;
    this.#more.hidden = true;
    this.element.append(this.#summary, html("div", "detail", this.#general, this.#list, html("div", "more", this.#count, this.#more)));
    // The event does not bubble, so this is how the devices' are heard too.
    this.element.addEventListener("toggle", () => this.#showDetail(), { capture: true });
  }

  /**
   * @param {Call} call
   * @param {boolean} isWhole
   */
  show(call, isWhole) {
    if (call === this.#call && isWhole === this.#isWhole) return;
    [this.#call, this.#isWhole] = [call, isWhole];
    update(this.#summary, summaryOf(call, isWhole));
    this.#showDetail();
  }

  /** A device keeps its place once it is listed, whatever becomes of it. */
  #showDetail() {
    const call = this.#call;
    if (!call || !this.element.open) return;
    const span = `Call ${call.id} has records from ${call.first.slice(11, 19)} to ${call.last.slice(11, 19)} UTC.`;
    update(this.#general, [html("p", "quiet", span), ...stepsOf(call.general, false)]);
    const devices = devicesOf(call);
    for (const [name, tally] of devices) {
      const row = this.#devices.get(name) ?? (this.#devices.size < this.#mostDevices && this.#addDevice(name));
      if (!row) continue;
      const sent = html("span", "quiet", tally.sent > 0 && counted(tally.sent, "command"));
      update(row.summary, [html("strong", "", name), badge(tally), sent]);
      if (row.element.open) update(row.steps, stepsOf(tally));
    }
    const isCut = devices.length > this.#devices.size;
    this.#count.textContent = isCut ? `${number(this.#devices.size)} of ${number(devices.length)} devices are listed.` : "";
    this.#more.hidden = !isCut;
  }

  /** @param {string} name */
  #addDevice(name) {
    const [summary, steps] = [html("summary", ""), html("div", "")];
    const only = button(`Filter by ${name}`, "as-link", () => this.#filterBy(name));
    const row = { element: html("details", "of-device", summary, steps, only), summary, steps };
    this.#devices.set(name, row);
    this.#list.append(row.element);
    return row;
  }

  #showMore() {
    const before = this.#devices.size;
    this.#mostDevices += MORE_DEVICES;
    this.#showDetail();
    [...this.#devices.values()][before]?.summary.focus();
  }
}
