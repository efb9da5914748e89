// Two sets of samples as paths of matched names, leaf first.
/* global Amount, HALF_A_SAMPLE, NEW, Noise, OLD, entryOf */
/* exported UNSHARED_NAME, Alignment */
"use strict";

const UNSHARED_NAME = 0;
const WAIT_RESOLUTION = 1e6;
const ONE_SIDED_SCORE = 2;
const CUT_TOLERANCE = 0.01;
const CUT_SCORE = 2;
const OVERALL_CUT_SCORE = 3;
const SAMPLES_OF_COMMON_LEAF = 30;
const UNCUT = Infinity;

class Alignment {
  // sides has the tallies' costs on each side. The old periods are already multiplied by the ratio of the lengths.
  constructor({ tree, tasks }, event, matching, sides) {
    Object.assign(this, { tree, matching, paths: [], total: new Amount(), shortenedShare: 0 });
    this.names = [{ id: UNSHARED_NAME, text: "[all]", isRuntime: true, inclusive: new Amount() }];
    this.namesByText = new Map();
    this.nameOfLabel = [];
    this.stacks = { callees: new Map() };
    this.stackOfNode = [];
    sides.forEach((costs, side) => costs.periods.forEach((period, tally) => {
      if (period) {
        const each = period / Math.max(costs.samples[tally], 1);
        this.weigh(this.pathOf(event.nodes[tally]), tasks[event.tasks[tally]].comm, side, period,
          event.stateNames ? Math.min(each, WAIT_RESOLUTION * costs.scale) : each);
      }
    }));
    this.paths.forEach((path) => this.total.add(path.amount));
    const grain = this.total.mean.map((mean, side) => mean && this.total.variance[side] / mean);
    this.noise = new Noise([grain[OLD] || grain[NEW] || 1, grain[NEW] || grain[OLD] || 1]);
    this.findOneSidedNames();
    this.paths.forEach((path) => this.listSharedNames(path));
    this.cutEvenly();
  }

  nameOf(label) {
    const [isKernel, isRuntime, text = label.name] = this.matching[label.id];

    this.nameOfLabel[label.id] = this.nameOfLabel[label.id] ?? entryOf(this.namesByText, `${isKernel} ${text}`, () => {
      this.names.push({ id: this.names.length, text, label, isRuntime, inclusive: new Amount() });
      return this.names.at(-1);
    });
    return this.nameOfLabel[label.id];
  }

  // Nodes whose stacks have the same names share a path, whatever their threads and instructions.
  pathOf(leaf) {
    const { tree, stackOfNode } = this;
    const unknown = [];
    let node = leaf;

    for (; tree.isFunction(node) && !stackOfNode[node]; node = tree.parent[node]) {
      unknown.push([node, this.nameOf(tree.label(node)).id]);
    }
    const stack = unknown.reduceRight((caller, [callee, name]) => {
      stackOfNode[callee] = entryOf(caller.callees, name, () => ({ name, caller, callees: new Map(), path: null }));
      return stackOfNode[callee];
    }, stackOfNode[node] ?? this.stacks);

    if (!stack.path) {
      stack.path = { recorded: [], shared: [], amount: new Amount(), threads: new Map(), finding: null };
      for (let frame = stack; frame.caller; frame = frame.caller) {
        stack.path.recorded.push(frame.name);
      }
      this.paths.push(stack.path);
    }
    return stack.path;
  }

  weigh(path, thread, side, weight, each) {
    path.amount.mean[side] += weight;
    path.amount.variance[side] += weight * each;
    entryOf(path.threads, thread, () => new Amount()).mean[side] += weight;
  }

  findOneSidedNames() {
    for (const path of this.paths) {
      for (const id of path.recorded) {
        const name = this.names[id];
        if (name.lastPath !== path) {
          name.inclusive.add(path.amount);
          name.lastPath = path;
        }
      }
    }
    for (const name of this.names) {
      name.isOneSided = name.inclusive.lighter === 0 && this.noise.score(name.inclusive) >= ONE_SIDED_SCORE;
    }
  }

  listSharedNames({ recorded, shared }) {
    const end = recorded.findLastIndex((id) => !this.names[id].isRuntime) + 1 || recorded.length;

    for (let i = 0; i < end; i++) {
      if (!this.names[recorded[i]].isOneSided && shared[shared.length - 1] !== recorded[i]) {
        shared.push(recorded[i]);
      }
    }
    if (!shared.length) {
      shared.push(UNSHARED_NAME);
    }
  }

  samplesOf({ mean }) {
    return mean.map((weight, side) => weight / this.noise.grain[side]);
  }

  // By how many more of a leaf's samples are the new side's than the whole leaf suggests, and the variance of that.
  excessOf(part, leaf) {
    const [samples, all] = [this.samplesOf(part), this.samplesOf(leaf)];
    const share = all[NEW] && all[NEW] / (all[OLD] + all[NEW]);
    const both = samples[OLD] + samples[NEW];

    return { excess: samples[NEW] - both * share, variance: both * share * (1 - share) };
  }

  // cuts is in order of depth, and each is held against its own leaf. pool lists the leaves that they are of.
  findEvenDepth(cuts, leaves, pool, leastScore) {
    const overlap = pool.reduce((sum, { amount }) => sum + this.excessOf(amount, amount).variance, 0);
    let [excess, variance] = [0, 0];

    return cuts.find(({ amount, shared }, index) => {
      const own = this.excessOf(amount, leaves[shared[0]].amount);
      excess += own.excess;
      variance += own.variance;
      return cuts[index + 1]?.shared.length !== shared.length && Math.abs(excess) > CUT_TOLERANCE * overlap &&
        Math.abs(excess) - HALF_A_SAMPLE > leastScore * Math.sqrt(variance);
    })?.shared.length ?? UNCUT;
  }

  // By the name of the leaf: how many frames both sides have. Leaves with too few samples are judged together.
  findDepthLimits(cuts, leaves) {
    const limits = leaves.map((leaf) => this.findEvenDepth(leaf.cuts, leaves, [leaf], CUT_SCORE));
    const isRare = (id) => limits[id] === UNCUT && Math.min(...this.samplesOf(leaves[id].amount)) < SAMPLES_OF_COMMON_LEAF;
    const limitOfRare = this.findEvenDepth(cuts.filter(({ shared }) => isRare(shared[0])), leaves,
      leaves.filter((leaf, id) => isRare(id)), CUT_SCORE);

    return limits.map((limit, id) => isRare(id) ? limitOfRare : limit);
  }

  cutEvenly() {
    const { paths, total } = this;
    const hasCaller = new Uint8Array(this.names.length);

    paths.forEach(({ shared }) => shared.forEach((id, at) => { hasCaller[id] |= at + 1 < shared.length; }));
    const cuts = paths.filter(({ shared }) => hasCaller[shared.at(-1)]).sort((a, b) => a.shared.length - b.shared.length);
    const leaves = this.names.map(() => ({ amount: new Amount(), cuts: [] }));
    paths.forEach(({ shared, amount }) => leaves[shared[0]].amount.add(amount));
    cuts.forEach((path) => leaves[path.shared[0]].cuts.push(path));
    const isEven = this.findEvenDepth(cuts, leaves, leaves, OVERALL_CUT_SCORE) === UNCUT;
    const limits = isEven ? [] : this.findDepthLimits(cuts, leaves);
    for (const { shared, amount } of paths.filter((path) => path.shared.length > limits[path.shared[0]])) {
      shared.length = limits[shared[0]];
      this.shortenedShare += (amount.mean[OLD] / total.mean[OLD] + amount.mean[NEW] / total.mean[NEW]) / 2;
    }
  }
}
