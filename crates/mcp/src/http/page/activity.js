// The audit log as a list of calls, which can be filtered and paged.

import { CallRow } from "./call-row.js";
import { Calls } from "./calls.js";
import { arrange, causeOf, field, keepingFocus, the, update, visible } from "./dom.js";
import { Away, Outdated, ask } from "./server.js";
import { counted } from "./words.js";

/** @typedef {import("./calls.js").Stretch} Stretch */

const CALLS_OF_A_PAGE = 30;
/** Each searches a bounded stretch of the log. After so many, the reader is asked whether to go on. */
const MOST_REQUESTS_OF_A_PAGE = 16;
/** A list that has taken in this many newer calls starts afresh, once nobody is reading it. */
const MOST_NEWER_CALLS = 1000;

const [list, olderButton, newerButton, title] = ["#calls", "#older", "#newer", "#calls-title"].map(the);
/** @type {Search | null} */
let search = null;

/** The calls that pass one filter. */
class Search {
  calls = new Calls();
  /** @type {Map<string, CallRow>} */
  rows = new Map();
  /** @type {Set<string>} Newer calls, which wait for a moment at which their rows move nothing under the reader. */
  heldBack = new Set();
  ended = new AbortController();
  /** @type {Stretch | null} */
  oldest = null;
  /** @type {object | null} Where the newer records start. */
  newest = null;
  /** How many calls would fill the pages that were asked for. */
  wanted = 0;
  newerCalls = 0;
  /** The log has grown faster than it was followed, or another program has moved it. */
  isOutrun = false;
  isGoingBack = false;
  isGoingForward = false;
  /** @type {{error: unknown, wasGoingBack: boolean} | null} */
  failure = null;

  /** @param {{device: string, person: string}} filter */
  constructor(filter) {
    this.filter = filter;
  }

  /**
   * @param {object | string} stretch
   * @returns {Promise<Stretch>}
   */
  ask(stretch) {
    return ask("activity", { ...this.filter, stretch }, this.ended.signal);
  }

  countWhole() {
    return this.calls.matching().filter((it) => this.calls.begun.has(it.id)).length;
  }

  async goBack() {
    if (this.isGoingBack) return;
    [this.isGoingBack, this.failure] = [true, null];
    this.show();
    this.wanted = this.countWhole() + CALLS_OF_A_PAGE;
    try {
      for (let count = 0; count < MOST_REQUESTS_OF_A_PAGE && this.countWhole() < this.wanted; count++) {
        const position = this.oldest?.next;
        this.oldest = await this.ask(position ? { before: { position, unfinished: this.calls.unfinished() } } : "newest");
        if (!position) this.newest = this.oldest.end;
        if (this.oldest.is_place_gone) this.isOutrun = true;
        this.calls.add(this.oldest, "older");
        if (!this.oldest.next) break;
      }
    } catch (error) {
      if (error instanceof Outdated) return;
      this.failure = { error, wasGoingBack: true };
    }
    this.isGoingBack = false;
    this.show();
  }

  async goForward() {
    if (this.isGoingForward || this.isGoingBack) return;
    if (this.failure?.wasGoingBack && this.failure.error instanceof Away) return this.goBack();
    if (!this.oldest) return;
    // The log was empty.
    if (!this.newest) return this.goBack();
    this.isGoingForward = true;
    try {
      const stretch = await this.ask({ after: this.newest });
      if (!this.failure?.wasGoingBack) this.failure = null;
      this.takeNewer(stretch);
    } catch (error) {
      if (error instanceof Outdated) return;
      this.failure = { error, wasGoingBack: false };
    }
    this.isGoingForward = false;
    if (search === this) this.show();
  }

  /** @param {Stretch} stretch */
  takeNewer(stretch) {
    const unknown = stretch.calls.filter((it) => !this.calls.byId.has(it.id));
    this.calls.add(stretch, "newer");
    this.newest = stretch.next ?? this.newest;
    this.newerCalls += stretch.begun.length;
    for (const call of stretch.calls) if (!this.rows.has(call.id)) this.heldBack.add(call.id);
    const isBehind = JSON.stringify(stretch.next) !== JSON.stringify(stretch.end);
    // An earlier search dropped its start, when it had not yet reached the filter's device.
    const lacksAStart = unknown.some((it) => it.is_match && !this.calls.begun.has(it.id));
    this.isOutrun = isBehind || stretch.is_place_gone || this.oldest?.is_place_gone === true;
    if ((this.isOutrun || lacksAStart || this.newerCalls > MOST_NEWER_CALLS) && !isBeingRead()) start(this.filter);
  }

  show() {
    if (!isBeingRead()) this.heldBack.clear();
    const matching = this.calls.matching();
    const calls = matching.filter((it) => !this.heldBack.has(it.id));
    const rowOf = (/** @type {import("./calls.js").Call} */ call) => {
      const row = this.rows.get(call.id) ?? new CallRow(filterByDevice);
      this.rows.set(call.id, row);
      row.show(call, this.calls.begun.has(call.id));
      return row.element;
    };
    // A filter's first rows take the place of the old ones in one step.
    if (this.oldest || this.failure) keepingFocus(() => arrange(list, calls.map(rowOf)), title);
    const held = matching.length - calls.length;
    keepingFocus(() => {
      newerButton.textContent = this.isOutrun ? "Show the newest calls" : `Show ${counted(held, "newer call")}`;
      newerButton.hidden = held === 0 && !this.isOutrun;
    }, title);
    const isPageFull = this.countWhole() >= this.wanted;
    keepingFocus(() => {
      olderButton.hidden = !this.oldest?.next;
      olderButton.textContent = isPageFull || this.isGoingBack ? "Show older calls" : "Search further back";
      // A button that is `disabled` would lose the focus.
      olderButton.ariaDisabled = this.isGoingBack ? "true" : null;
    }, the("#searched"));
    update(the("#searched"), [new Text(visible(this.describe(matching.length, isPageFull)))]);
    the("#searched").className = this.failure ? "error" : "quiet";
  }

  /**
   * @param {number} count
   * @param {boolean} isPageFull
   */
  describe(count, isPageFull) {
    if (this.failure) return `The audit log was not read: ${causeOf(this.failure.error)}.`;
    if (!this.oldest || (this.isGoingBack && this.newest)) return "Searching the audit log…";
    if (this.oldest.is_place_gone) return "The audit log was moved or trimmed since these calls were read. Older calls have not been searched.";
    const unknown = this.oldest.is_device_unknown ? `No device that you may see is called “${this.filter.device}”. ` : "";
    if (!this.oldest.next) return `${unknown}${count > 0 ? "This is the start of the audit log." : "The whole audit log has no such call."}`;
    const time = `${this.oldest.reached?.replace("T", " ") ?? "an unknown time"} UTC`;
    if (isPageFull) return `${unknown}These are the calls since ${time}. The audit log goes further back.`;
    return `${unknown}The search stopped early, at ${time}, since the audit log is long. Older calls have not been searched.`;
  }
}

/** Whether new rows at the top would move something that the reader is looking at. */
function isBeingRead() {
  const selection = getSelection();
  const hasSelection = selection?.isCollapsed === false && list.contains(selection.anchorNode);
  const hasFocus = list.contains(document.activeElement) || [newerButton, olderButton].some((it) => it === document.activeElement);
  return hasSelection || hasFocus || list.querySelector("[open]") !== null || title.getBoundingClientRect().top < 0;
}

/** @param {{device: string, person: string}} filter */
function start(filter) {
  search?.ended.abort();
  search = new Search(filter);
  void search.goBack();
}

function startAsTyped() {
  start({ device: field("#device").value.trim(), person: field("#who").value.trim() });
}

/** @param {string} name */
function filterByDevice(name) {
  field("#device").value = name;
  field("#device").focus();
  startAsTyped();
}

/**
 * @param {boolean} seesOthers
 * @returns {import("./tabs.js").View}
 */
export function activityView(seesOthers) {
  the("#by-person").hidden = !seesOthers;
  the("#whose").textContent = seesOthers
    ? "Everyone's calls within your scope, newest first, in UTC."
    : "The calls made with your token, newest first, in UTC. Only an approver sees other people's.";
  return {
    name: "activity",
    open: () => (search ? void search.goForward() : startAsTyped()),
    refresh: () => void search?.goForward(),
    close() {
      search = null;
      for (const element of [list, the("#searched")]) element.replaceChildren();
    },
  };
}

the("#filter").addEventListener("submit", (event) => {
  event.preventDefault();
  startAsTyped();
});
the("#filter").addEventListener("reset", () => search && start({ device: "", person: "" }));
olderButton.addEventListener("click", async () => {
  const before = new Set(list.children);
  await search?.goBack();
  const first = [...list.children].find((row) => !before.has(row));
  const isWaiting = [olderButton, the("#searched")].some((it) => it === document.activeElement);
  if (isWaiting) first?.querySelector("summary")?.focus();
});
newerButton.addEventListener("click", () => {
  if (search?.isOutrun) return start(search.filter);
  search?.heldBack.clear();
  search?.show();
});
