// A view that reads devices. It does so when it is first opened and when the reader asks, and never by a timer.

import { coverageOf, notesOf } from "./coverage.js";
import { button, causeOf, field, html, keepingFocus, the, update } from "./dom.js";
import { Away, Outdated, askDevices } from "./server.js";
import { clockOf, counted, number } from "./words.js";

/**
 * @typedef {{coverage: import("./coverage.js").Coverage, verdict: string | null, notes: import("./coverage.js").Note[],
 *   rows: any[], picture: import("./topology.js").Shape | null, has_a_path: boolean, recorded_at: string | null}} Answer
 * @typedef {{target: string, path?: string, since?: string}} Question
 */

/** A read that is cut off each time must not go on loading the devices. */
const MOST_RETRIES = 2;

/**
 * @param {string} name
 * @returns {Question}
 */
function typedFor(name) {
  const typed = (/** @type {string} */ selector) => field(selector).value.trim() || undefined;
  const target = typed("#target") ?? "all";
  return { target, path: name === "topology" ? typed("#path") : undefined, since: name === "timeline" ? typed("#since") : undefined };
}

/** @param {Date} time */
function ageOf(time) {
  const minutes = Math.floor((Date.now() - time.getTime()) / 60_000);
  if (minutes < 1) return "";
  return minutes < 120 ? `, ${minutes} min ago` : `, ${counted(Math.floor(minutes / 60), "hour")} ago`;
}

/**
 * @param {string} name
 * @param {(answer: Answer) => Node[]} show makes what follows the coverage
 * @returns {import("./tabs.js").View}
 */
export function readingView(name, show) {
  const [title, when, status] = [html("h2", "", the(`#${name}-view`).ariaLabel), html("span", "quiet when"), html("p", "")];
  const [bar, count, result] = [html("progress", ""), html("span", "quiet count"), html("div", "result")];
  const working = html("div", "working", bar, count, button("Stop", "", stop));
  title.tabIndex = -1;
  status.role = "status";
  bar.ariaLabel = "Devices that have been read";
  working.hidden = true;
  the(`#${name}-view`).replaceChildren(html("div", "title-row", title, when), html("div", "status", status, working), result);

  /** @type {Question | null} */
  let asked = null;
  /** @type {AbortController | null} */
  let running = null;
  /** @type {{question: Question, time: Date, recordedAt: string | null} | null} */
  let shown = null;
  /** @type {(() => void) | null} */
  let retry = null;

  /** @type {(text: string, classes: string) => void} */
  function tell(text, classes) {
    status.className = classes;
    update(status, [...html("p", "", text).childNodes]);
    keepingFocus(() => (working.hidden = !running), the("#ask button"));
    result.classList.toggle("stale", Boolean(running));
  }

  function tellAge() {
    if (!shown) return;
    const { question, time, recordedAt } = shown;
    const source = recordedAt ? `from a recording of ${recordedAt}` : `read at ${clockOf(time)}${ageOf(time)}`;
    const about = [question.target, question.path && `path ${question.path}`, question.since && `since ${question.since}`];
    update(when, [...html("span", "", [...about, source].filter(Boolean).join(" · ")).childNodes]);
  }

  /** @type {(done: number, total: number) => void} */
  function tellProgress(done, total) {
    if (done > 0) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    count.textContent = total > 0 ? `${number(done)} of ${number(total)}` : "";
  }

  /**
   * @param {Question} question
   * @param {number} retries
   */
  async function read(question, retries) {
    running?.abort();
    [asked, retry, running] = [question, null, new AbortController()];
    const time = new Date();
    tellProgress(0, 0);
    tell("Reading the devices…", "");
    try {
      /** @type {Answer} */
      const answer = await askDevices(name, question, running.signal, tellProgress);
      const parts = [coverageOf(answer.coverage, answer.verdict), ...show(answer), ...notesOf(answer.notes)];
      keepingFocus(() => result.replaceChildren(...parts), title);
      [running, shown] = [null, { question, time, recordedAt: answer.recorded_at }];
      tellAge();
      tell("The devices have been read.", "unseen");
    } catch (error) {
      if (error instanceof Outdated) return;
      running = null;
      if (error instanceof Away && retries < MOST_RETRIES) retry = () => void read(question, retries + 1);
      const cause = error instanceof Away ? `the server was away (${causeOf(error)})` : causeOf(error).replace(/\.$/, "");
      const next = retry ? " They are read once it is back." : "";
      tell(`The devices were not read: ${cause}.${next}${shown ? " Below is the earlier reading." : ""}`, "error");
    }
  }

  function stop() {
    running?.abort();
    running = null;
    tell(`You stopped the reading.${shown ? " Below is the earlier one." : ""}`, "warning");
  }

  const isAsked = () => JSON.stringify(typedFor(name)) === JSON.stringify(asked);
  return {
    name,
    open() {
      tellAge();
      if (!isAsked()) void read(typedFor(name), 0);
    },
    refresh() {
      tellAge();
      retry?.();
    },
    submit() {
      if (!running || !isAsked()) void read(typedFor(name), 0);
    },
    close: () => the(`#${name}-view`).replaceChildren(),
  };
}
