// What is computed from some of an event's samples. Nothing here touches the page.
/* global ROOT, entryOf */
/* exported SubtreeSums, SampleSet */
"use strict";

// Adds up subtrees by a small number, depth first. One inside another of its number, as in recursion, is skipped.
class SubtreeSums {
  constructor(tree, keyCount) {
    this.tree = tree;
    this.weights = new Float64Array(keyCount);
    this.countedUpTo = new Int32Array(keyCount);
  }

  add(key, node, weight) {
    if (node >= this.countedUpTo[key]) {
      this.weights[key] += weight;
      this.countedUpTo[key] = this.tree.end[node];
    }
  }

  // For sums by label.
  heaviestFirst() {
    return this.tree.labels.filter(({ id }) => this.weights[id]).map((label) => ({ label, weight: this.weights[label.id] }))
      .sort((a, b) => b.weight - a.weight);
  }
}

class SampleSet {
  // The tallies are in nodes, with costs and states in arrays like it. A comparison sets "before".
  constructor(tree, { nodes, stateNames, states }, costs, showsInlines) {
    Object.assign(this, { tree, costs, showsInlines, samples: 0, before: null });
    this.self = new Float64Array(tree.count);
    this.selfSamples = new Float64Array(tree.count);
    this.states = new Map(); // Of off-cpu and wall: each state's own and total weights, by node.
    nodes.forEach((node, tally) => {
      this.self[node] += costs.periods[tally];
      this.selfSamples[node] += costs.samples[tally];
      this.samples += costs.samples[tally];
      if (stateNames && costs.periods[tally]) {
        entryOf(this.states, stateNames[states[tally]], () => ({ self: new Float64Array(tree.count) }))
          .self[node] += costs.periods[tally];
      }
    });
    this.total = tree.sumSubtrees(this.self);
    this.states.forEach((weights) => { weights.total = tree.sumSubtrees(weights.self); });
    this.weight = this.total[ROOT];
    this.sums = this.sumFunctions();
  }

  isShown(node) {
    return this.showsInlines || this.tree.host[node] === node;
  }

  shownAt(node) {
    return this.showsInlines ? node : this.tree.host[node];
  }

  forEachFunctionNode(visit) {
    const { tree, total } = this;
    for (let node = 1; node < tree.count; node = total[node] ? node + 1 : tree.end[node]) {
      if (total[node] && tree.isFunction(node) && this.isShown(node)) {
        visit(node, tree.labelIds[node]);
      }
    }
  }

  // By label. As in `reperf report`, a real function's own cost includes the code inlined into it.
  sumFunctions() {
    const { labels, labelIds, host } = this.tree;
    const totals = new SubtreeSums(this.tree, labels.length);
    const [self, samples, inlinedSelf] = [0, 0, 0].map(() => new Float64Array(labels.length));
    const charge = (owner, node) => {
      self[labelIds[owner]] += this.self[node];
      samples[labelIds[owner]] += this.selfSamples[node];
    };

    this.forEachFunctionNode((node, id) => totals.add(id, node, this.total[node]));
    for (let node = 1; node < this.tree.count; node++) {
      if (this.self[node] || this.selfSamples[node]) {
        charge(host[node], node);
        if (host[node] !== this.shownAt(node)) {
          charge(node, node);
          inlinedSelf[labelIds[host[node]]] += this.self[node];
        }
      }
    }
    return { self, samples, inlinedSelf, total: totals.weights };
  }

  // A row for each function, also for those that only the compared samples have.
  listFunctions() {
    const { self, samples, inlinedSelf, total } = this.sums;
    const before = this.before?.sums;

    return this.tree.labels.filter(({ id }) => total[id] || before?.total[id]).map((label) => {
      const { id, name, binary } = label;
      return { label, name, binary, self: self[id], total: total[id], samples: samples[id], inlinedSelf: inlinedSelf[id],
        oldSelf: before?.self[id], oldTotal: before?.total[id], change: before && total[id] - before.total[id] };
    });
  }

  // The callers of its outermost calls and the stacks that start with it (roots, by their mark) add up to its total.
  neighbours(wanted) {
    const { tree, total } = this;
    const [callers, recursions, callees, hosts] = [0, 0, 0, 0].map(() => new SubtreeSums(tree, tree.labels.length));
    const roots = [];
    let outermostEnd = 0;

    this.forEachFunctionNode((node, id) => {
      const caller = this.shownAt(tree.parent[node]);
      if (id === wanted.id) {
        hosts.add(tree.labelIds[tree.host[node]], node, total[node]);
        if (tree.isFunction(caller)) {
          (node < outermostEnd ? recursions : callers).add(tree.labelIds[caller], node, total[node]);
        } else {
          roots[tree.marks[caller]] = (roots[tree.marks[caller]] ?? 0) + total[node];
        }
        outermostEnd = Math.max(outermostEnd, tree.end[node]);
      }
      if (tree.labelIds[caller] === wanted.id) {
        callees.add(id, node, total[node]);
      }
    });
    return { roots, callers: callers.heaviestFirst(), recursions: recursions.heaviestFirst(),
      callees: callees.heaviestFirst(), hosts: hosts.heaviestFirst() };
  }

  // Of the samples with any of these labels on their stacks.
  weightOf(labels) {
    const sums = new SubtreeSums(this.tree, 1);
    this.forEachFunctionNode((node, id) => labels.has(this.tree.labels[id]) && sums.add(0, node, this.total[node]));
    return sums.weights[0];
  }
}
