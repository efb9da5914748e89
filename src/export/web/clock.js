// The time of some recordings: how stretches of steps are written in the address, for --time and as the time of day.
/* global clamp, formatDuration */
/* exported SECOND, Clock */
"use strict";

const SECOND = 1e9;
const MILLISECOND = 1e6;
const SECOND_DIGITS = 9;
const SAME_BOOT = 1000; // Recordings whose clocks started within this many milliseconds share a time of day.

// nanoseconds is a BigInt, as a machine that has run for months has more of them than a number holds.
function formatSeconds(nanoseconds) {
  const digits = String(nanoseconds).padStart(SECOND_DIGITS + 1, "0");
  return `${digits.slice(0, -SECOND_DIGITS)}.${digits.slice(-SECOND_DIGITS)}`.replace(/\.?0+$/, "");
}

class Clock {
  // Null if none of the recordings has a time.
  static of(timeline, recordings) {
    const timed = recordings.filter(({ id }) => timeline?.recordings[id]);
    return timed.length ? new Clock(timeline, timed) : null;
  }

  constructor(timeline, recordings) {
    const written = recordings.map(({ id }) => timeline.recordings[id]);
    const [[origin, , , clockStart]] = written;

    this.step = timeline.step;
    this.extents = written;
    this.first = written.reduce((least, [, first]) => Math.min(least, first), Infinity);
    this.last = written.reduce((most, [, , last]) => Math.max(most, last), 0);
    this.whole = { from: Math.floor(this.first / this.step), to: Math.floor(this.last / this.step) + 1 };
    this.isOfOneHost = recordings.every(({ host }) => host === recordings[0].host);
    this.origin = BigInt(origin);
    this.clockStart = this.isOfOneHost && written.every((one) => Math.abs(one[3] - clockStart) < SAME_BOOT) && clockStart;
  }

  seconds(step) {
    return formatSeconds(BigInt(step) * BigInt(this.step));
  }

  // "1.5,2" counts from the start of the timeline.
  write(stretch) {
    return stretch && `${this.seconds(stretch.from)},${this.seconds(stretch.to)}`;
  }

  describe({ from, to }) {
    return `${this.seconds(from)} s to ${this.seconds(to)} s (${formatDuration((to - from) * this.step)})`;
  }

  // Null unless the text is a stretch that the recordings have a part of.
  read(text = "") {
    const [from, to] = text.split(",").map((part) =>
      clamp(Math.round(part * SECOND / this.step), this.whole.from, this.whole.to));
    return from < to ? { from, to } : null;
  }

  around({ from, to }) {
    return [{ from: this.whole.from, to: from }, { from: to, to: this.whole.to }].filter((part) => part.from < part.to);
  }

  // In nanoseconds. --time includes both ends, so a sample at the very start of the next step must be kept out.
  bounds({ from, to }, event) {
    return [Math.max(from * this.step, this.first), Math.min(to * this.step - event.history.hasSampleOnEdge, this.last)];
  }

  // How much recorded time they have, in all the recordings together.
  length(stretches, event) {
    return stretches.map((stretch) => this.bounds(stretch, event)).flatMap(([start, end]) =>
      this.extents.map(([, first, last]) => Math.max(Math.min(end, last) - Math.max(start, first), 0)))
      .reduce((sum, part) => sum + part, 0);
  }

  // What --time takes for the stretches.
  argument(stretches, event) {
    const text = stretches.map((stretch) =>
      this.bounds(stretch, event).map((time) => formatSeconds(this.origin + BigInt(time))).join(",")).join(" ");
    return stretches.length > 1 ? `'${text}'` : text;
  }

  // In the reader's zone; empty if the recordings do not say.
  timeOfDay({ from, to }) {
    const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3, hourCycle: "h23" };
    const date = (step) => new Date(this.clockStart + (Number(this.origin) + step * this.step) / MILLISECOND);

    return this.clockStart ? `${date(from).toLocaleDateString("sv")} ${date(from).toLocaleTimeString("en", clock)} to ` +
      date(to).toLocaleTimeString("en", { ...clock, timeZoneName: "short" }) : "";
  }
}
