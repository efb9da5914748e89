// Which samples a state of the address chooses. What it names and the profile lacks is left out of the choice.
/* global Clock, SampleSet, isChosenTask */
/* exported Scope */
"use strict";

// The choice by event, host, recording and thread, which a stretch of time then narrows.
class Scope {
  constructor(profile, timeline, state) {
    const sampled = profile.events.filter(({ count }) => count);

    Object.assign(this, { profile, state });
    this.events = sampled.length ? sampled : profile.events;
    this.event = this.events.find(({ name }) => name === state.event) ?? this.events[0];
    this.host = profile.hosts.includes(state.host) ? state.host : "";
    this.offered = profile.recordings.filter(({ host }) => !this.host || profile.hosts[host] === this.host);
    this.recording = this.offered.some(({ name }) => name === state.recording) ? state.recording : "";
    this.recordings = this.offered.filter(({ name }) => !this.recording || name === this.recording);
    this.clock = Clock.of(timeline, this.recordings);
    this.isChosen = profile.chooseTallies(this.event, this.recordings, (task) => isChosenTask(state, task));
    this.taskWeights = profile.weighTasks(this.event, profile.chooseTallies(this.event, this.recordings, () => true));
  }

  // Without stretches it has all samples, also those that have no time. The periods are multiplied by scale.
  select(stretches, showsInlines, scale = 1) {
    const { event, isChosen } = this;
    const { samples, periods } = stretches ? event.history.costsIn(stretches) : event.costs;

    return new SampleSet(this.profile.tree, event, {
      samples: samples.map((count, tally) => count * isChosen[tally]),
      periods: periods.map((period, tally) => period * isChosen[tally] * scale),
      scale,
    }, showsInlines);
  }
}
