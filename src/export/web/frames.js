// The boxes of a flame graph. Each merges some nodes of the call tree, and is split only when it is drawn.
/* global ROOT, ROOT_LABEL */
/* exported rootFrame */
"use strict";

class Frame {
  constructor(label, parent, spread) {
    this.label = label;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.start = 0;
    this.weight = 0;
    this.nodes = [];
    this.weights = [];
    this.spread = spread;
    this.madeChildren = null;
  }

  get children() {
    this.madeChildren = this.madeChildren ?? this.split();
    return this.madeChildren;
  }

  split() {
    const byLabel = new Map();
    const add = (label, node, weight) => {
      const child = byLabel.get(label) ?? byLabel.set(label, new Frame(label, this, this.spread)).get(label);
      child.nodes.push(node);
      child.weights.push(weight);
      child.weight += weight;
    };
    let start = this.start;

    this.nodes.forEach((node, index) => this.spread(node, this.weights[index], add));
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
  return (node, weight, add) => {
    for (let child = node + 1; child < tree.end[node];) {
      const isShown = selection.isShown(child);
      if (isShown && total[child]) {
        add(tree.label(child), child, total[child]);
      }
      child = isShown ? tree.end[child] : child + 1;
    }
  };
}

function spreadToCallers(selection) {
  const { tree } = selection;
  return (node, weight, add) => {
    const addShown = (next, part) => add(tree.label(selection.shownAt(next)), selection.shownAt(next), part);
    if (node === ROOT) {
      selection.self.forEach((self, leaf) => self && addShown(leaf, self));
    } else if (tree.parent[node] !== ROOT) {
      addShown(tree.parent[node], weight);
    }
  };
}

function rootFrame(selection, isReversed) {
  const root = new Frame(ROOT_LABEL, null, (isReversed ? spreadToCallers : spreadToCallees)(selection));
  root.weight = selection.weight;
  root.nodes.push(ROOT);
  root.weights.push(selection.weight);
  return root;
}
