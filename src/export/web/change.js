// Sets the frames of a flame graph against those of the baseline that html.c laid over the same tree.
/* global rootFrame */
/* exported FrameChanges */
"use strict";

const SMALLEST_CHANGE = 0.0001;
const FAINTEST_CHANGE = 0.3;

class FrameChanges {
  // old is a SampleSet of the baseline's tallies.
  constructor(old, isReversed, newWeight) {
    this.root = rootFrame(old, isReversed);
    this.whole = old.weight || newWeight;
  }

  oldWeight(frame) {
    return frame.twinUnder(this.root)?.weight ?? 0;
  }

  // As a share of the old total.
  change(frame) {
    const change = (frame.weight - this.oldWeight(frame)) / this.whole;
    return Math.abs(change) >= SMALLEST_CHANGE ? change : 0;
  }

  // The name of a colour, and its strength. A change of a quarter of the whole is the strongest.
  paint(frame) {
    const change = this.change(frame);
    if (!change) {
      return { colour: "thread", opacity: 1 };
    }
    return { colour: change > 0 ? "grew" : "shrank", opacity: Math.min(FAINTEST_CHANGE + 3 * Math.abs(change), 1) };
  }
}
