// The calls in the part of the audit log that has been read. Each answer of the server has their share of one stretch
// of the log, and the shares are added up here.

/**
 * @typedef {{time: string, event: string, command: string | null, detail: string | null, is_trouble: boolean}} Step
 * @typedef {{sent: number, answered: number, failed: number, refused: number, cancelled: number,
 *   is_waiting: boolean | null, steps: Step[], omitted: number, is_wanted: boolean}} Tally
 * @typedef {{id: string, who: string, client: string, tool: string, first: string, last: string, subject: string | null,
 *   change: string | null, is_match: boolean, general: Tally, devices: Record<string, Tally>}} Call
 * @typedef {{calls: Call[], begun: string[], next: object | null, end: object | null, reached: string | null,
 *   is_device_unknown: boolean, is_place_gone: boolean}} Stretch
 */

/** Of one device in one call. */
const MOST_STEPS = 400;

export class Calls {
  /** @type {Map<string, Call>} */
  byId = new Map();
  /** @type {Set<string>} Those whose first record has been read. */
  begun = new Set();

  /**
   * @param {Stretch} stretch which borders on those before it
   * @param {"older" | "newer"} side
   */
  add(stretch, side) {
    for (const share of stretch.calls) {
      const known = this.byId.get(share.id);
      this.byId.set(share.id, !known ? share : side === "older" ? joined(share, known) : joined(known, share));
    }
    for (const id of stretch.begun) this.begun.add(id);
  }

  /** Those that pass the filter, newest first. */
  matching() {
    return [...this.byId.values()].filter((it) => it.is_match).sort((a, b) => Date.parse(b.first) - Date.parse(a.first));
  }

  /** Those whose start lies further back. */
  unfinished() {
    return [...this.byId.keys()].filter((id) => !this.begun.has(id));
  }
}

/**
 * @param {Call} older
 * @param {Call} newer
 * @returns {Call}
 */
function joined(older, newer) {
  const devices = new Map(Object.entries(older.devices));
  for (const [name, tally] of Object.entries(newer.devices)) {
    const earlier = devices.get(name);
    devices.set(name, earlier ? sum(earlier, tally) : tally);
  }
  return {
    ...older,
    last: newer.last,
    change: newer.change ?? older.change,
    is_match: older.is_match || newer.is_match,
    general: sum(older.general, newer.general),
    devices: Object.fromEntries(devices),
  };
}

/**
 * @param {Tally} older
 * @param {Tally} newer
 * @returns {Tally}
 */
function sum(older, newer) {
  const all = [...older.steps, ...newer.steps];
  const steps = all.filter((step, place) => place < MOST_STEPS || step.is_trouble);
  return {
    sent: older.sent + newer.sent,
    answered: older.answered + newer.answered,
    failed: older.failed + newer.failed,
    refused: older.refused + newer.refused,
    cancelled: older.cancelled + newer.cancelled,
    is_waiting: newer.is_waiting ?? older.is_waiting,
    is_wanted: older.is_wanted,
    steps,
    omitted: older.omitted + newer.omitted + all.length - steps.length,
  };
}
