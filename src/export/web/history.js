// When an event's samples were taken, as html_timeline.c wrote it. A stretch is the steps from "from" up to "to".
/* exported EventHistory */
"use strict";

const [ENTRY_ONE_USUAL, ENTRY_MANY, ENTRY_SPAN, ENTRY_KIND_COUNT] = [0, 2, 3, 4];
const LEB128_BASE = 128;
const GAPS_TO_JUDGE = 5000;

class NumberReader {
  constructor(base64) {
    this.bytes = atob(base64);
    this.position = 0;
  }

  get hasMore() {
    return this.position < this.bytes.length;
  }

  next() {
    for (let number = 0, scale = 1; ; scale *= LEB128_BASE) {
      const byte = this.bytes.charCodeAt(this.position++);
      if (!(byte >= LEB128_BASE)) {
        return number + byte * scale;
      }
      number += (byte - LEB128_BASE) * scale;
    }
  }
}

// A cell has one tally's samples in one step. A span is a wait that outlasts a step, with its times in nanoseconds.
function decodeHistory({ bytes, usualPeriod }) {
  const reader = new NumberReader(bytes);
  const room = reader.bytes.length;
  const cells = { count: 0, steps: new Int32Array(room), tallies: new Int32Array(room), samples: new Uint32Array(room),
    periods: new Float64Array(room) };
  const spans = [];

  for (let step = 0; reader.hasMore;) {
    step += reader.next();
    for (let left = reader.next(); left > 0; left--) {
      const head = reader.next();
      const kind = head % ENTRY_KIND_COUNT;
      const tally = (head - kind) / ENTRY_KIND_COUNT;
      if (kind === ENTRY_SPAN) {
        spans.push({ tally, step, offset: reader.next(), length: reader.next() });
      } else {
        const cell = cells.count++;
        cells.steps[cell] = step;
        cells.tallies[cell] = tally;
        cells.samples[cell] = kind === ENTRY_ONE_USUAL ? 1 : reader.next();
        cells.periods[cell] = kind === ENTRY_MANY ? reader.next() : cells.samples[cell] * usualPeriod;
      }
    }
  }
  return { cells, spans };
}

class EventHistory {
  constructor(written, step, tallyCount) {
    Object.assign(this, { step, tallyCount, hasSampleOnEdge: written.hasSampleOnEdge, ...decodeHistory(written) });
  }

  // The first cell that is not before the step.
  findCell(step) {
    let [low, high] = [0, this.cells.count];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = this.cells.steps[middle] < step ? [middle + 1, high] : [low, middle];
    }
    return low;
  }

  // The median of the steps from one sample of a task to its next, among the first. tasks is by tally.
  findUsualGap(tasks) {
    const { cells } = this;
    const lastSteps = new Map();
    const gaps = [];

    for (let cell = 0; cell < cells.count && gaps.length < GAPS_TO_JUDGE; cell++) {
      const task = tasks[cells.tallies[cell]];
      if (lastSteps.has(task)) {
        gaps.push(cells.steps[cell] - lastSteps.get(task));
      }
      lastSteps.set(task, cells.steps[cell]);
    }
    return Int32Array.from(gaps).sort()[gaps.length >> 1] || 1;
  }

  // Visits the part of each span that is in the stretch, in nanoseconds from the stretch's start.
  forEachSpan({ from, to }, visit) {
    for (const { tally, step, offset, length } of this.spans) {
      const start = (step - from) * this.step + offset;
      if (step < to && start + length > 0) {
        visit(tally, Math.max(start, 0), Math.min(start + length, (to - from) * this.step));
      }
    }
  }

  // Each tally's samples and period in the stretches. As with --time, a wait is cut to each, and is a sample in each.
  costsIn(stretches) {
    const { cells } = this;
    const samples = new Float64Array(this.tallyCount);
    const periods = new Float64Array(this.tallyCount);

    for (const stretch of stretches) {
      for (let cell = this.findCell(stretch.from), end = this.findCell(stretch.to); cell < end; cell++) {
        samples[cells.tallies[cell]] += cells.samples[cell];
        periods[cells.tallies[cell]] += cells.periods[cell];
      }
      this.forEachSpan(stretch, (tally, start, end) => {
        samples[tally]++;
        periods[tally] += end - start;
      });
    }
    return { samples, periods };
  }

  // Adds each tally's periods to its series, if it has one: an array with a sum for every binSteps of the stretch.
  addToSeries(stretch, binSteps, seriesOfTally) {
    const { cells } = this;
    const binLength = binSteps * this.step;

    for (let cell = this.findCell(stretch.from), end = this.findCell(stretch.to); cell < end; cell++) {
      const series = seriesOfTally[cells.tallies[cell]];
      if (series) {
        series[Math.floor((cells.steps[cell] - stretch.from) / binSteps)] += cells.periods[cell];
      }
    }
    this.forEachSpan(stretch, (tally, start, end) => {
      for (let bin = Math.floor(start / binLength); seriesOfTally[tally] && bin * binLength < end; bin++) {
        seriesOfTally[tally][bin] += Math.min(end, (bin + 1) * binLength) - Math.max(start, bin * binLength);
      }
    });
  }
}
