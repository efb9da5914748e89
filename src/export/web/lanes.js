// The rows of the timeline: all chosen threads together, and then each process with its threads.
/* global ALL_THREADS, button, byId, canvasPen, element, entryOf, isChosenTask, percent, plural */
/* exported STATE_ORDER, Lanes */
"use strict";

const LANES_AT_A_TIME = 24;
const THREADS_OF_ONE_AMONG_MANY = 6;
const NARROWEST_BIN = 2;
// From the bottom up. An event without states has only the first.
const STATE_ORDER = ["running", "runnable", "uninterruptible", "sleeping", "waiting", "unknown"];

// Processes and their threads, the heaviest first. A thread that was renamed goes by its heaviest name,
// and a process by that of its main thread, if that has samples.
function groupTasks(tasks, weights, isListed) {
  const processes = new Map();
  const add = (map, key, task, id) => {
    const group = entryOf(map, key, () => ({ ...task, ids: [], weight: 0, heaviest: -1, threads: new Map() }));
    group.ids.push(id);
    group.weight += weights[id];
    if (weights[id] > group.heaviest) {
      Object.assign(group, { comm: task.comm, heaviest: weights[id] });
    }
    return group;
  };
  const heaviestFirst = (map) => Array.from(map.values()).sort((a, b) => b.weight - a.weight);

  tasks.forEach((task, id) => isListed(id) &&
    add(add(processes, `${task.host} ${task.pid}`, task, id).threads, task.tid, task, id));
  return heaviestFirst(processes).map((process) =>
    ({ ...process, comm: (process.threads.get(process.pid) ?? process).comm, threads: heaviestFirst(process.threads) }));
}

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

class Lanes {
  constructor(profile, go) {
    Object.assign(this, { profile, go, limit: LANES_AT_A_TIME });
    // Threads are shown by what they were doing if the recording says, whichever event is chosen.
    this.stateEvent = profile.events.find(({ name, stateNames, count }) => name === "wall" && stateNames && count);
    byId("more-lanes").addEventListener("click", () => {
      this.limit += LANES_AT_A_TIME;
      this.list();
      this.draw(this.range);
    });
  }

  // The scope has the state of the address, and the event and the recordings that it chooses.
  show(scope) {
    const { profile } = this;
    const { state, event, recordings, taskWeights } = scope;

    this.scope = scope;
    this.laneEvent = event.stateNames ? event : this.stateEvent ?? event;
    this.isInLanes = profile.chooseTallies(this.laneEvent, recordings, () => true);
    const laneWeights = profile.weighTasks(this.laneEvent, this.isInLanes);
    this.processes = groupTasks(profile.tasks, taskWeights, (id) => laneWeights[id])
      .filter(({ ids }) => ids.some((id) => isChosenTask(state, profile.tasks[id])));
    this.list();
  }

  get states() {
    const { stateNames, states } = this.laneEvent;
    return stateNames ? Array.from(new Set(states), (state) => stateNames[state]) : [];
  }

  list() {
    const most = this.processes.length > 1 ? THREADS_OF_ONE_AMONG_MANY : Infinity;
    const all = this.processes.flatMap((process) => process.threads.length === 1 ? [this.lane(process.threads[0], "tid")] :
      [this.lane(process, "pid"), ...process.threads.slice(0, most).map((thread) => this.lane(thread, "tid", "member"))]);

    this.lanes = all.length > 1 || this.laneEvent !== this.scope.event ? all.slice(0, this.limit) : [];
    byId("lanes").replaceChildren(...this.lanes.map((lane) => this.makeRow(lane)));
    byId("more-lanes").hidden = all.length <= this.limit;
  }

  lane(group, key, className = "") {
    return { group, key, className, canvas: null };
  }

  makeRow(lane) {
    const { group, key } = lane;
    const { state, taskWeights } = this.scope;
    const host = this.profile.hosts.length > 1 ? this.profile.hosts[group.host] : null;
    const isChosen = state[key] === String(group[key]);
    const whole = taskWeights.reduce((sum, weight) => sum + weight, 0);
    const name = button(lane.className, () => this.go({ ...ALL_THREADS, ...isChosen ? {} : { [key]: group[key], host } }),
      element(key === "pid" ? "b" : "span", "", group.comm), element("span", "quiet", group[key]));

    name.title = `${group.comm} ${group[key]}${host ? ` on ${host}` : ""}: ${percent(group.weight, whole)}` +
      (key === "pid" ? ` in ${plural(group.threads.length, "thread")}` : "");
    name.setAttribute("aria-pressed", isChosen);
    lane.canvas = element("canvas");
    return element("div", "lane", name, lane.canvas);
  }

  // For each of count owners, a map from a state to its series. ownerOf gives a tally's owner, if it has one.
  sumUp(event, count, ownerOf) {
    const { range, binSteps } = this;
    const all = Array.from({ length: count }, () => new Map());
    const makeSeries = () => new Float64Array(Math.ceil((range.to - range.from) / binSteps));

    event.history.addToSeries(range, binSteps, Array.from(event.states, (state, tally) => {
      const owner = all[ownerOf(tally)];
      return owner && entryOf(owner, event.stateNames?.[state] ?? "running", makeSeries);
    }));
    return all;
  }

  // Lanes of one kind share a scale, so that their heights can be compared.
  drawAlike(canvases, allSeries) {
    const highest = Math.max(...allSeries.map(highestSum));
    canvases.forEach((canvas, i) =>
      drawSeries(canvas, allSeries[i], this.binSteps / (this.range.to - this.range.from), highest));
  }

  draw(range) {
    const { event, isChosen } = this.scope;

    this.range = range;
    this.binSteps = Math.ceil((range.to - range.from) * NARROWEST_BIN / (byId("activity").clientWidth || 1));
    this.drawAlike([byId("activity")], this.sumUp(event, 1, (tally) => isChosen[tally] - 1));
    for (const key of ["pid", "tid"]) {
      const lanes = this.lanes.filter((lane) => lane.key === key);
      const laneOfTask = new Int32Array(this.profile.tasks.length).fill(-1);

      lanes.forEach(({ group }, index) => group.ids.forEach((id) => { laneOfTask[id] = index; }));
      this.drawAlike(lanes.map(({ canvas }) => canvas), lanes.length ? this.sumUp(this.laneEvent, lanes.length,
        (tally) => this.isInLanes[tally] ? laneOfTask[this.laneEvent.tasks[tally]] : -1) : []);
    }
  }
}
