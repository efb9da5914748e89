// The paths that no finding has yet. A set has a name, an amount, and members: a path and a position in it.
/* global Amount */
/* exported withCallees, ownCode, nameOfSuspect, isOwnCode, ChangeSearch */
"use strict";

const LEAST_SHARE = 0.005;

// A suspect is a function with all that it calls, or its own code alone.
const withCallees = (name) => 2 * name;
const ownCode = (name) => 2 * name + 1;
const nameOfSuspect = (suspect) => suspect >> 1;
const isOwnCode = (suspect) => suspect % 2;

class ChangeSearch {
  constructor({ names, paths, total, noise }) {
    Object.assign(this, { names, noise, leastChange: LEAST_SHARE * Math.max(...total.mean) });
    this.unexplained = Array.from({ length: 2 * names.length }, () => new Amount());
    this.uses = names.map(() => []);
    this.counts = 0;
    this.lastCount = new Int32Array(names.length); // So that a path counts once for a name that recurs in it.
    for (const path of paths) {
      path.shared.forEach((name, at) => this.uses[name].at(-1)?.path === path || this.uses[name].push({ path, at }));
      this.count(path, 1);
    }
  }

  count({ shared, amount }, factor) {
    this.unexplained[ownCode(shared[0])].add(amount, factor);
    this.counts++;
    for (const name of shared) {
      if (this.lastCount[name] !== this.counts) {
        this.lastCount[name] = this.counts;
        this.unexplained[withCallees(name)].add(amount, factor);
      }
    }
  }

  explain(path, finding) {
    path.finding = finding;
    finding.paths.push(path);
    finding.amount.add(path.amount);
    this.count(path, -1);
  }

  usesOf(suspect) {
    return this.uses[nameOfSuspect(suspect)].filter(({ at }) => !at || !isOwnCode(suspect));
  }

  gather(suspect) {
    const members = this.usesOf(suspect).filter(({ path }) => !path.finding);
    const amount = members.reduce((sum, { path }) => sum.add(path.amount), new Amount());

    return { name: nameOfSuspect(suspect), members, amount };
  }
}
