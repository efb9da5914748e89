// The boxes of a flame graph. Each merges some nodes of the call tree, and is split only when it is drawn.
/* global ROOT, ROOT_LABEL */
/* exported rootFrame */
"use strict";

class Frame {
  // The weight of each of its nodes is that of an origin: the node's subtree, or in a reversed graph a leaf.
  constructor(label, parent, direction) {
    this.label = label;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.start = 0;
    this.weight = 0;
    this.nodes = [];
    this.origins = [];
    this.direction = direction;
    this.madeChildren = null;
    this.madeStates = null;
  }

  // The frame with the same callers in another graph of the same tree, if there is one.
  twinUnder(root) {
    if (this.twin === undefined) {
      this.twin = this.parent ? this.parent.twinUnder(root)?.childWith(this.label) ?? null : root;
    }
    return this.twin;
  }

  childWith(label) {
    this.byLabel = this.byLabel ?? new Map(this.children.map((child) => [child.label, child]));
    return this.byLabel.get(label);
  }

  get children() {
    this.madeChildren = this.madeChildren ?? this.split();
    return this.madeChildren;
  }

  // Pairs of a state and its weight, the heaviest first. Only off-cpu and wall have any.
  get states() {
    const sum = (weights) => this.origins.reduce((part, origin) => part + weights[origin], 0);
    this.madeStates = this.madeStates ?? this.direction.weightsByState
      .map(([state, weights, whole]) => [state, this.parent ? sum(weights) : whole])
      .filter(([, weight]) => weight).sort((a, b) => b[1] - a[1]);
    return this.madeStates;
  }

  // A frame that mostly waits has the colour of that state.
  get colour() {
    const [state, weight] = this.states[0] ?? [];
    return this.label.kind !== "thread" && state !== "running" && weight > this.weight / 2 ? state : this.label.kind;
  }

  split() {
    const byLabel = new Map();
    const add = (label, node, origin) => {
      const child = byLabel.get(label) ?? byLabel.set(label, new Frame(label, this, this.direction)).get(label);
      child.nodes.push(node);
      child.origins.push(origin);
      child.weight += this.direction.weights[origin];
    };
    let start = this.start;

    this.nodes.forEach((node, index) => this.direction.spread(node, this.origins[index], add));
    const children = Array.from(byLabel.values()).sort((a, b) => b.weight - a.weight);
    for (const child of children) {
      child.start = start;
      start += child.weight;
    }
    return children;
  }
}

function spreadToCallees(selection) {
  const { tree, total } = selection;
  return (node, origin, add) => {
    for (let child = node + 1; child < tree.end[node];) {
      const isShown = selection.isShown(child);
      if (isShown && total[child]) {
        add(tree.label(child), child, child);
      }
      child = isShown ? tree.end[child] : child + 1;
    }
  };
}

function spreadToCallers(selection) {
  const { tree } = selection;
  return (node, origin, add) => {
    const addShown = (next, leaf) => add(tree.label(selection.shownAt(next)), selection.shownAt(next), leaf);
    if (node === ROOT) {
      selection.self.forEach((self, leaf) => self && addShown(leaf, leaf));
    } else if (tree.parent[node] !== ROOT) {
      addShown(tree.parent[node], origin);
    }
  };
}

function rootFrame(selection, isReversed) {
  const weightsOf = (set) => isReversed ? set.self : set.total;
  const root = new Frame(ROOT_LABEL, null, {
    spread: (isReversed ? spreadToCallers : spreadToCallees)(selection),
    weights: weightsOf(selection),
    weightsByState: Array.from(selection.states, ([state, set]) => [state, weightsOf(set), set.total[ROOT]]),
  });
  root.weight = selection.weight;
  root.nodes.push(ROOT);
  root.origins.push(ROOT);
  return root;
}
