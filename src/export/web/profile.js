// The profile that html.c wrote. Nothing here touches the page.
/* global EventHistory */
/* exported ROOT, ROOT_LABEL, Profile */
"use strict";

const ROOT = 0;
const ROOT_LABEL = { id: -1, name: "all", kind: "thread", binary: "" };
const NUMBERS_PER_TALLY = 4;

// Nodes are renumbered depth first, so that a node's subtree is the range up to its end. html_tree.h explains marks.
class CallTree {
  constructor(data) {
    const count = data.tree.length / 2 + 1;
    const writtenParent = (node) => node - data.tree[2 * node - 2];
    const sizes = new Int32Array(count).fill(1);
    const nextFree = new Int32Array(count).fill(1);

    this.labels = data.labels.map(([name, kind, binary, place = binary], id) =>
      ({ id, name, kind, binary, ways: place.slice(binary.length), isInlined: kind === "inlined" }));
    this.count = count;
    this.renumbered = new Int32Array(count);
    this.parent = new Int32Array(count);
    this.end = new Int32Array(count).fill(count);
    this.labelIds = new Int32Array(count).fill(ROOT_LABEL.id);
    this.marks = new Int32Array(count);
    this.host = new Int32Array(count); // The node of the real function that holds a node's code.
    for (let written = count - 1; written > ROOT; written--) {
      sizes[writtenParent(written)] += sizes[written];
    }
    for (let written = 1; written < count; written++) {
      const parent = this.renumbered[writtenParent(written)];
      const node = nextFree[parent];
      nextFree[parent] += sizes[written];
      nextFree[node] = node + 1;
      this.renumbered[written] = node;
      this.parent[node] = parent;
      this.end[node] = node + sizes[written];
      this.labelIds[node] = data.tree[2 * written - 1];
      this.marks[node] = data.marks[written - 1];
      this.host[node] = this.label(node).isInlined ? this.host[parent] : node;
    }
  }

  label(node) {
    return node === ROOT ? ROOT_LABEL : this.labels[this.labelIds[node]];
  }

  isFunction(node) {
    return this.parent[node] !== ROOT;
  }

  sumSubtrees(self) {
    const total = self.slice();
    for (let node = this.count - 1; node > ROOT; node--) {
      total[this.parent[node]] += total[node];
    }
    return total;
  }
}

// An event's tallies, as an array for each of their fields.
class SampledEvent {
  constructor(written, tree, writtenHistory, step) {
    const count = written.tallies.length / NUMBERS_PER_TALLY;
    const field = (Type, index) => new Type(count).map((zero, tally) => written.tallies[NUMBERS_PER_TALLY * tally + index]);

    this.name = written.name;
    this.countsTime = written.countsTime;
    this.count = count;
    this.tasks = field(Int32Array, 0);
    this.nodes = field(Int32Array, 1).map((node) => tree.renumbered[node]);
    this.costs = { samples: field(Float64Array, 2), periods: field(Float64Array, 3) };
    this.recordings = written.recordings ?? new Int32Array(count);
    this.stateNames = written.stateNames; // Only off-cpu and wall have states.
    this.states = written.states ?? new Uint8Array(count);
    this.history = writtenHistory && new EventHistory(writtenHistory, step, count);
  }
}

// Machines often share a name, as "localhost" does. They have their own clocks and thread ids all the same.
function numberNamesakes(names) {
  const counts = new Map();

  return names.map((name) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} #${counts.get(name)}`;
  });
}

class Profile {
  constructor(data) {
    const { timeline } = data;

    this.tree = new CallTree(data);
    this.hosts = numberNamesakes(data.hosts);
    this.recordings = data.recordings.map(([name, host], id) => ({ id, name, host }));
    this.tasks = data.tasks.map(([comm, pid, tid, host]) => ({ comm, pid, tid, host }));
    this.events = data.events.map((event, id) =>
      new SampledEvent(event, this.tree, timeline?.histories[id], timeline?.step));
  }

  // Has 1 for each of the event's tallies that is of one of the recordings, and of a task that is wanted.
  chooseTallies(event, recordings, wantsTask) {
    const hasTask = this.tasks.map(wantsTask);
    const hasRecording = new Uint8Array(this.recordings.length);

    recordings.forEach(({ id }) => { hasRecording[id] = 1; });
    return new Uint8Array(event.count).map((zero, i) => hasRecording[event.recordings[i]] && hasTask[event.tasks[i]]);
  }

  // By task: what the chosen tallies weigh.
  weighTasks(event, isChosen) {
    const weights = new Float64Array(this.tasks.length);
    event.tasks.forEach((task, tally) => { weights[task] += isChosen[tally] * event.costs.periods[tally]; });
    return weights;
  }
}
