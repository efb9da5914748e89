// The profile that html.c wrote, and what is computed from it. Nothing here touches the page.
/* exported ROOT, ROOT_LABEL, CallTree, SampleSet, talliesOf */
"use strict";

const ROOT = 0;
const ROOT_LABEL = { id: -1, name: "all", kind: "thread", binary: "" };

function* talliesOf(event) {
  const numbers = event.tallies;
  for (let i = 0; i < numbers.length; i += 4) {
    const state = event.stateNames?.[event.states[i / 4]];
    yield { task: numbers[i], node: numbers[i + 1], samples: numbers[i + 2], period: numbers[i + 3], state };
  }
}

// Nodes are renumbered depth first, so that a node's subtree is the range up to its end.
class CallTree {
  constructor(data) {
    const count = data.tree.length / 2 + 1;
    const writtenParent = (node) => node - data.tree[2 * node - 2];
    const sizes = new Int32Array(count).fill(1);
    const nextFree = new Int32Array(count).fill(1);

    this.labels = data.labels.map(([name, kind, binary], id) => ({ id, name, kind, binary }));
    this.count = count;
    this.renumbered = new Int32Array(count);
    this.parent = new Int32Array(count);
    this.end = new Int32Array(count).fill(count);
    this.labelIds = new Int32Array(count);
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
    }
  }

  label(node) {
    return node === ROOT ? ROOT_LABEL : this.labels[this.labelIds[node]];
  }

  sumSubtrees(self) {
    const total = self.slice();
    for (let node = this.count - 1; node > ROOT; node--) {
      total[this.parent[node]] += total[node];
    }
    return total;
  }

  // The node of the real function that holds this one's code.
  host(node) {
    let host = node;
    while (this.label(host).kind === "inlined") {
      host = this.parent[host];
    }
    return host;
  }
}

// Adds up subtrees by key, depth first. One inside another of its key, as in recursion, is skipped.
class SubtreeSums {
  constructor(selection) {
    this.selection = selection;
    this.sums = new Map();
  }

  add(key, node) {
    const sum = this.sums.get(key) ?? this.sums.set(key, { weight: 0, countedUpTo: 0 }).get(key);
    if (node >= sum.countedUpTo) {
      sum.weight += this.selection.total[node];
      sum.countedUpTo = this.selection.tree.end[node];
    }
  }

  weight(key) {
    return this.sums.get(key)?.weight ?? 0;
  }

  heaviestFirst() {
    return Array.from(this.sums, ([label, { weight }]) => ({ label, weight })).sort((a, b) => b.weight - a.weight);
  }
}

// The samples of one event in some threads.
class SampleSet {
  constructor(tree, event, hasTask, showsInlines) {
    this.tree = tree;
    this.event = event;
    this.showsInlines = showsInlines;
    this.self = new Float64Array(tree.count);
    this.selfSamples = new Float64Array(tree.count);
    this.samples = 0;
    this.states = new Map(); // Of off-cpu and wall: each state's own and total weights, by node.
    for (const tally of talliesOf(event)) {
      if (hasTask(tally.task)) {
        this.self[tree.renumbered[tally.node]] += tally.period;
        this.selfSamples[tree.renumbered[tally.node]] += tally.samples;
        this.samples += tally.samples;
        this.addToState(tally);
      }
    }
    this.total = tree.sumSubtrees(this.self);
    this.states.forEach((weights) => { weights.total = tree.sumSubtrees(weights.self); });
    this.weight = this.total[ROOT];
    this.functions = this.sumFunctions();
  }

  addToState({ state, node, period }) {
    if (state) {
      const { self } = this.states.get(state) ?? this.states.set(state, { self: new Float64Array(this.tree.count) }).get(state);
      self[this.tree.renumbered[node]] += period;
    }
  }

  isShown(node) {
    return this.showsInlines || this.tree.label(node).kind !== "inlined";
  }

  shownAt(node) {
    return this.showsInlines ? node : this.tree.host(node);
  }

  forEachFunctionNode(visit) {
    for (let node = 1; node < this.tree.count; node++) {
      if (this.total[node] && this.isShown(node) && this.tree.label(node).kind !== "thread") {
        visit(node, this.tree.label(node));
      }
    }
  }

  // By label. As in `reperf report`, a real function's own cost includes the code inlined into it.
  sumFunctions() {
    const totals = new SubtreeSums(this);
    const rows = new Map();
    const charge = (owner, node) => {
      const row = rows.get(this.tree.label(owner));
      row.self += this.self[node];
      row.samples += this.selfSamples[node];
    };

    this.forEachFunctionNode((node, label) => totals.add(label, node));
    for (const { label, weight } of totals.heaviestFirst()) {
      rows.set(label, { label, name: label.name, binary: label.binary, total: weight, self: 0, samples: 0 });
    }
    for (let node = 1; node < this.tree.count; node++) {
      if (this.self[node]) {
        const host = this.tree.host(node);
        charge(host, node);
        if (host !== this.shownAt(node)) {
          charge(node, node);
        }
      }
    }
    return rows;
  }

  neighbours(wanted) {
    const callers = new SubtreeSums(this);
    const callees = new SubtreeSums(this);
    const hosts = new SubtreeSums(this);

    this.forEachFunctionNode((node, label) => {
      const caller = this.tree.label(this.shownAt(this.tree.parent[node]));
      if (label === wanted) {
        hosts.add(this.tree.label(this.tree.host(node)), node);
      }
      if (label === wanted && caller.kind !== "thread") {
        callers.add(caller, node);
      }
      if (caller === wanted) {
        callees.add(label, node);
      }
    });
    return { callers: callers.heaviestFirst(), callees: callees.heaviestFirst(), hosts: hosts.heaviestFirst() };
  }

  // Of the samples with any of these labels on their stacks.
  weightOf(labels) {
    const sums = new SubtreeSums(this);
    this.forEachFunctionNode((node, label) => labels.has(label) && sums.add(labels, node));
    return sums.weight(labels);
  }
}
