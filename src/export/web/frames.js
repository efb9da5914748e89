// The boxes of a flame graph. Each merges some nodes of the call tree, and is split only when it is drawn.
/* global ROOT, ROOT_LABEL, entryOf */
/* exported rootFrame, findFrame, framesOf */
"use strict";

class Frame {
  // The weight of each of its nodes is that of an origin: the node's subtree, or in a reversed graph a leaf.
  constructor(label, parent, direction) {
    this.label = label;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.start = 0;
    this.weight = 0;
    this.oldWeight = 0;
    this.nodes = [];
    this.origins = [];
    this.direction = direction;
    this.madeChildren = null;
    this.madeStates = null;
  }

  add(node, origin) {
    this.nodes.push(node);
    this.origins.push(origin);
    this.weight += this.direction.weights[origin];
    this.oldWeight += this.direction.oldWeights?.[origin] ?? 0;
  }

  get children() {
    this.madeChildren = this.madeChildren ?? this.split();
    return this.madeChildren;
  }

  // The labels that lead to it from the root.
  get path() {
    const labels = [];
    for (let frame = this; frame.parent; frame = frame.parent) {
      labels.push(frame.label);
    }
    return labels.reverse();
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
    const { direction } = this;
    const byLabel = new Map();
    const add = (node, origin) => {
      const label = direction.selection.tree.label(node);
      entryOf(byLabel, label, () => new Frame(label, this, direction)).add(node, origin);
    };
    let start = this.start;

    this.nodes.forEach((node, index) => direction.spread(node, this.origins[index], add));
    const children = Array.from(byLabel.values()).filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
    for (const child of children) {
      child.start = start;
      start += child.weight;
    }
    return children;
  }
}

class Direction {
  constructor(selection, weightsOf) {
    this.selection = selection;
    this.weights = weightsOf(selection);
    this.oldWeights = selection.before && weightsOf(selection.before);
    this.weightsByState = Array.from(selection.states, ([state, set]) => [state, weightsOf(set), set.total[ROOT]]);
  }

  counts(origin) {
    return this.weights[origin] || this.oldWeights?.[origin];
  }

  // By node: 1 if it has one of the labels.
  markNodes(labels) {
    const { tree } = this.selection;
    return new Uint8Array(tree.count).map((zero, node) => labels.has(tree.label(node)));
  }
}

class ToCallees extends Direction {
  constructor(selection) {
    super(selection, (set) => set.total);
  }

  spread(node, origin, add) {
    const { selection, selection: { tree } } = this;
    for (let child = node + 1; child < tree.end[node];) {
      const isShown = selection.isShown(child);
      if (isShown && this.counts(child)) {
        add(child, child);
      }
      child = isShown ? tree.end[child] : child + 1;
    }
  }

  // By node: whether going on from it may reach one of the labels.
  leadsTo(labels) {
    return this.selection.tree.sumSubtrees(Int32Array.from(this.markNodes(labels)));
  }
}

class ToCallers extends Direction {
  constructor(selection) {
    super(selection, (set) => set.self);
  }

  spread(node, origin, add) {
    const { selection, selection: { tree } } = this;
    if (node === ROOT) {
      this.weights.forEach((weight, leaf) => this.counts(leaf) && add(selection.shownAt(leaf), leaf));
    } else if (tree.isFunction(node)) {
      add(selection.shownAt(tree.parent[node]), origin);
    }
  }

  leadsTo(labels) {
    const leads = this.markNodes(labels);
    this.selection.tree.parent.forEach((parent, node) => { leads[node] |= leads[parent]; });
    return leads;
  }
}

function rootFrame(selection, isReversed) {
  const root = new Frame(ROOT_LABEL, null, isReversed ? new ToCallers(selection) : new ToCallees(selection));
  root.nodes.push(ROOT);
  root.origins.push(ROOT);
  root.weight = selection.weight;
  root.oldWeight = selection.before?.weight ?? 0;
  return root;
}

// The frames with this label just below any of the given ones, or below threads and inlined calls there.
function framesBelow(frames, label) {
  const found = [];
  for (const open = [...frames]; open.length;) {
    for (const child of open.pop().children) {
      if (child.label === label) {
        found.push(child);
      } else if (child.label.isInlined || child.label.kind === "thread") {
        open.push(child);
      }
    }
  }
  return found;
}

// The frame at the path. As the path may be from a graph of other threads or inlines, it is else the one most like it.
function findFrame(root, path) {
  const exact = path.reduce((frame, label) => frame?.children.find((child) => child.label === label), root);
  let frames = [root];

  for (const label of exact ? [] : path) {
    const below = framesBelow(frames, label);
    if (below.length) {
      frames = below;
    } else if (!label.isInlined && label.kind !== "thread") {
      break;
    }
  }
  return exact ?? frames.reduce((best, frame) => frame.weight > best.weight ? frame : best);
}

// The outermost frames that have one of the labels, the heaviest first. Frames are split only as far as that needs.
function* framesOf(root, labels) {
  const leads = root.direction.leadsTo(labels);

  for (const open = [root]; open.length;) {
    const heaviest = open.reduce((best, { weight }, index) => weight > open[best].weight ? index : best, 0);
    const [frame] = open.splice(heaviest, 1);
    if (labels.has(frame.label)) {
      yield frame;
    } else {
      open.push(...frame.children.filter(({ nodes }) => nodes.some((node) => leads[node])));
    }
  }
}
