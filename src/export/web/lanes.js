// The rows of the timeline: all chosen threads together, names that many processes have, and each process with its threads.
/* global ALL_THREADS, button, byId, canvasPen, describeThreads, element, entryOf, formatCount, formatWeight,
   groupByProcess, groupCommonNames, isChosenTask, percent, plural */
/* exported STATE_ORDER, Lanes */
"use strict";

const LANES_AT_A_TIME = 24;
const THREADS_OF_ONE_AMONG_MANY = 6;
const NARROWEST_BIN = 2;
const FEWEST_BINS = 60;
const FEWEST_SAMPLES_IN_BIN = 3;
// From the bottom up. An event without states has only the first.
const STATE_ORDER = ["running", "runnable", "uninterruptible", "sleeping", "waiting", "unknown"];

// series has an array of sums for each state. They are drawn on top of each other, up to the highest.
function drawSeries(canvas, series, binShare, highest) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const { pen, colour } = canvasPen(canvas, width, height);
  const edge = (bin) => Math.round(bin * binShare * width);
  const below = [];

  for (const state of STATE_ORDER.filter((name) => series.has(name))) {
    pen.fillStyle = colour(state === "running" ? "meter" : state);
    series.get(state).forEach((sum, bin) => {
      const bar = sum && Math.max(sum / highest * height, below[bin] ? 0 : 1);
      below[bin] = (below[bin] ?? 0) + bar;
      pen.fillRect(edge(bin), height - below[bin], edge(bin + 1) - edge(bin), bar);
    });
  }
}

function highestSum(series) {
  const all = Array.from(series.values());
  return all[0]?.reduce((most, sum, bin) => Math.max(most, all.reduce((stacked, one) => stacked + one[bin], 0)), 0) ?? 0;
}

// A bin holds several whole gaps between samples, or even sampling would be drawn with stalls that never were.
function chooseBinSteps(event, { from, to }, width) {
  const least = Math.ceil((to - from) * NARROWEST_BIN / (width || 1));
  const gap = event.stateNames ? 0 : event.history.findUsualGap(event.tasks);
  const even = gap && gap * Math.max(Math.ceil(least / gap), FEWEST_SAMPLES_IN_BIN);

  return Math.max(least, Math.min(even, Math.floor((to - from) / FEWEST_BINS)));
}

class Lanes {
  constructor(profile, go) {
    Object.assign(this, { profile, go, limit: LANES_AT_A_TIME, opened: new Set(), drawn: new Map() });
    // Threads are shown by what they were doing if the recording says, whichever event is chosen.
    this.stateEvent = profile.events.find(({ name, stateNames, count }) => name === "wall" && stateNames && count);
    byId("more-lanes").addEventListener("click", () => {
      this.limit += LANES_AT_A_TIME;
      this.listAnew();
    });
  }

  listAnew() {
    this.list();
    this.draw(this.range);
  }

  // The scope has the state of the address, and the event and the recordings that it chooses.
  show(scope) {
    const { profile } = this;
    const { state, event, recordings, taskWeights } = scope;

    this.scope = scope;
    this.laneEvent = event.stateNames ? event : this.stateEvent ?? event;
    this.isInLanes = profile.chooseTallies(this.laneEvent, recordings, () => true);
    const laneWeights = profile.weighTasks(this.laneEvent, this.isInLanes);
    const isChosenGroup = ({ ids }) => ids.some((id) => isChosenTask(state, profile.tasks[id]));

    this.processes = groupByProcess(profile.tasks, Array.from(profile.tasks.keys()).filter((id) => laneWeights[id]),
      taskWeights).filter(isChosenGroup);
    this.names = groupCommonNames(profile.tasks, this.processes, taskWeights).filter(isChosenGroup);
    byId("activity-name").textContent = describeThreads(state);
    byId("activity-event").textContent = event.name;
    this.list();
  }

  get states() {
    const { stateNames, states } = this.laneEvent;
    return stateNames ? Array.from(new Set(states), (state) => stateNames[state]) : [];
  }

  // A lane shows a group of tasks, which its key of the address chooses. One with a rest only offers more threads.
  lanesOf(process) {
    const { threads, host, pid } = process;
    const id = `${host} ${pid}`;
    const count = this.processes.length > 1 && !this.opened.has(id) ? THREADS_OF_ONE_AMONG_MANY : Infinity;

    return threads.length === 1 ? [{ group: threads[0], key: "tid" }] : [{ group: process, key: "pid" },
      ...threads.slice(0, count).map((group) => ({ group, key: "tid", className: "member" })),
      ...threads.length > count ? [{ rest: threads.length - count, id }] : []];
  }

  list() {
    const all = [...this.names, ...this.processes].sort((a, b) => b.weight - a.weight)
      .flatMap((group) => group.threads ? this.lanesOf(group) : [{ group, key: "comm" }]);
    const hadFocus = byId("lanes").contains(document.activeElement);

    this.lanes = all.length > 1 || this.laneEvent !== this.scope.event ? all.slice(0, this.limit) : [];
    byId("lanes").replaceChildren(...this.lanes.map((lane) => lane.rest ? this.makeOffer(lane) : this.makeRow(lane)));
    byId("more-lanes").hidden = all.length <= this.limit;
    if (hadFocus) {
      (byId("lanes").querySelector("[aria-pressed=true]") ?? byId("plot")).focus({ preventScroll: true });
    }
  }

  makeOffer({ rest, id }) {
    return element("div", "lane", button("member quiet", () => {
      this.opened.add(id);
      this.limit += Math.min(rest, LANES_AT_A_TIME);
      this.listAnew();
    }, plural(rest, "more thread")));
  }

  makeRow(lane) {
    const { group, key } = lane;
    const { state, taskWeights } = this.scope;
    const host = this.profile.hosts.length > 1 && key !== "comm" ? this.profile.hosts[group.host] : state.host;
    const isChosen = state[key] === String(group[key]);
    const whole = taskWeights.reduce((sum, weight) => sum + weight, 0);
    const number = key === "comm" ? `×${formatCount(group.processCount)}` : group[key];
    const name = button(lane.className, () => this.go({ ...ALL_THREADS, ...isChosen ? {} : { [key]: group[key], host } }),
      element(key === "tid" ? "span" : "b", "", group.comm), element("span", "quiet", number));

    lane.name = `${group.comm} ${number}${host ? ` on ${host}` : ""}`;
    lane.canvas = element("canvas");
    name.title = `${lane.name}: ${percent(group.weight, whole)}` +
      (key === "pid" ? ` in ${plural(group.threads.length, "thread")}` : "");
    name.setAttribute("aria-pressed", isChosen);
    return element("div", "lane", name, lane.canvas);
  }

  // For each of count owners, a map from a state to its series. ownerOf gives a tally's owner, if it has one.
  sumUp(event, binSteps, count, ownerOf) {
    const { range } = this;
    const all = Array.from({ length: count }, () => new Map());
    const makeSeries = () => new Float64Array(Math.ceil((range.to - range.from) / binSteps));

    event.history.addToSeries(range, binSteps, Array.from(event.states, (state, tally) => {
      const owner = all[ownerOf(tally)];
      return owner && entryOf(owner, event.stateNames?.[state] ?? "running", makeSeries);
    }));
    return all;
  }

  // Lanes of one kind share a scale, so that their heights can be compared.
  drawAlike(lanes, event, ownerOf) {
    const binSteps = chooseBinSteps(event, this.range, byId("activity").clientWidth);
    const allSeries = lanes.length ? this.sumUp(event, binSteps, lanes.length, ownerOf) : [];
    const highest = Math.max(...allSeries.map(highestSum));

    lanes.forEach(({ canvas, name }, index) => {
      drawSeries(canvas, allSeries[index], binSteps / (this.range.to - this.range.from), highest);
      this.drawn.set(canvas, { name, event, binSteps, series: allSeries[index] });
    });
  }

  draw(range) {
    const { state, event, isChosen } = this.scope;

    this.range = range;
    this.drawn.clear();
    this.drawAlike([{ canvas: byId("activity"), name: describeThreads(state) }], event, (tally) => isChosen[tally] - 1);
    for (const key of Object.keys(ALL_THREADS)) {
      const lanes = this.lanes.filter((lane) => lane.key === key);
      const laneOfTask = new Int32Array(this.profile.tasks.length).fill(-1);

      lanes.forEach(({ group }, index) => group.ids.forEach((id) => { laneOfTask[id] = index; }));
      this.drawAlike(lanes, this.laneEvent, (tally) => this.isInLanes[tally] ? laneOfTask[this.laneEvent.tasks[tally]] : -1);
    }
  }

  // The bar that a lane's canvas has at the step: its stretch, its figures and whose they are.
  barAt(canvas, step) {
    const { range } = this;
    const { name, event, binSteps, series } = this.drawn.get(canvas);
    const bin = Math.floor((step - range.from) / binSteps);
    const from = range.from + bin * binSteps;
    const parts = STATE_ORDER.filter((state) => series.get(state)?.[bin]).map((state) =>
      `${event.stateNames ? state : event.name} ${formatWeight(series.get(state)[bin], event)}`);

    return { stretch: { from, to: Math.min(from + binSteps, range.to) }, figures: parts.join(", "), name };
  }
}
