// Where a change starts: down to the code that holds it, and then up while some callers have it and others do not.
/* global Amount, NEW, OLD, entryOf, isOwnCode, nameOfSuspect, ownCode, withCallees */
/* exported OriginTracer */
"use strict";

const CLEAR_SCORE = 3;
const NEARLY_ALL = 0.9;
const NOTABLE_SHARE = 0.05;
const LIKE_GROWTH = 0.25;
const SPARED_GROWTH = 0.3;
const ONE_OF_MANY = 0.3;

function addToPart(parts, suspect, member, height) {
  const part = entryOf(parts, suspect, () => ({ suspect, amount: new Amount(), height: 0, lastMember: null }));

  if (part.lastMember !== member) {
    part.lastMember = member;
    part.height += height;
    part.amount.add(member.path.amount);
  }
}

function callerOf({ path, at }) {
  return path.shared[at + 1];
}

class OriginTracer {
  constructor(search, lead) {
    Object.assign(this, { search, lead, noise: search.noise, direction: Math.sign(search.unexplained[lead].change) });
  }

  advance(amount) {
    return this.direction * amount.change;
  }

  growth(amount) {
    return this.direction * this.noise.growth(amount);
  }

  hasClearlyChanged(amount) {
    return this.advance(amount) >= this.search.leastChange && this.noise.score(amount) >= CLEAR_SCORE;
  }

  clearlyDiffer(a, b) {
    return Math.abs(this.growth(a) - this.growth(b)) >=
      CLEAR_SCORE * Math.hypot(this.noise.growthNoise(a), this.noise.growthNoise(b));
  }

  isSpared(other, changed) {
    return this.growth(other) < SPARED_GROWTH * this.growth(changed) &&
      (changed.lighter === 0 ? this.noise.growthNoise(other) * CLEAR_SCORE < 1 : this.clearlyDiffer(other, changed));
  }

  splitByCallees(set) {
    const parts = new Map();

    for (const member of set.members) {
      addToPart(parts, ownCode(member.path.shared[0]), member, 0);
      for (let i = 0; i < member.at; i++) {
        addToPart(parts, withCallees(member.path.shared[i]), member, i + 1);
      }
    }
    return Array.from(parts.values());
  }

  grewEvenly(set, parts) {
    const whole = this.growth(set.amount);

    return !parts.some(({ amount }) =>
      [OLD, NEW].some((side) => amount.mean[side] >= NOTABLE_SHARE * set.amount.mean[side]) &&
      Math.abs(this.growth(amount) - whole) > LIKE_GROWTH * Math.abs(whole) &&
      this.clearlyDiffer(amount, set.amount.without(amount)));
  }

  standsForWhole(set, { suspect, amount }) {
    const rest = set.amount.without(amount);

    return this.advance(amount) >= NEARLY_ALL * this.advance(set.amount) &&
      !(this.hasClearlyChanged(rest) && !this.isSpared(rest, amount)) &&
      !this.isSpared(this.search.unexplained[suspect].without(amount), amount);
  }

  isOneOfManyAlike(set, parts, part) {
    const own = this.growth(part);

    return !parts.some(({ amount }) => this.advance(amount) >= ONE_OF_MANY * this.advance(set.amount) ||
      (this.hasClearlyChanged(amount) && Math.abs(this.growth(amount) - own) > LIKE_GROWTH * own &&
        this.clearlyDiffer(amount, part)));
  }

  chooseCallee(set) {
    const parts = this.splitByCallees(set);
    const isEven = this.grewEvenly(set, parts);
    const best = parts.filter((part) => this.hasClearlyChanged(part.amount) && (!isEven || this.standsForWhole(set, part)))
      .sort((a, b) => this.noise.score(b.amount) - this.noise.score(a.amount) || a.height - b.height)[0];
    const isCalled = set.members.some((member) => callerOf(member) !== undefined);

    return best && isCalled && this.isOneOfManyAlike(set, parts, best.amount) ? undefined : best;
  }

  // Gives the suspect that it came down to, and its set.
  descend() {
    let suspect = this.lead;
    let set = this.search.gather(suspect);

    if (!isOwnCode(suspect)) {
      set.members = set.members.map(({ path }) => ({ path, at: path.shared.lastIndexOf(set.name) }));
    }
    for (let callee; !isOwnCode(suspect) && (callee = this.chooseCallee(set));) {
      const name = nameOfSuspect(callee.suspect);
      const members = set.members.flatMap(({ path, at }) => {
        const end = isOwnCode(callee.suspect) ? 1 : at;
        const place = end ? path.shared.lastIndexOf(name, end - 1) : -1;
        return place < 0 ? [] : [{ path, at: place }];
      });
      [suspect, set] = [callee.suspect, { name, members, amount: callee.amount }];
    }
    return { suspect, set };
  }

  // The callers, the one that has the most of the change, and what they all have.
  splitByCallers(set) {
    const byName = new Map();
    const called = new Amount();

    for (const member of set.members.filter((one) => callerOf(one) !== undefined && !one.path.finding)) {
      addToPart(byName, withCallees(callerOf(member)), member, 0);
      called.add(member.path.amount);
    }
    const parts = Array.from(byName.values());
    const best = parts.reduce((most, part) => this.advance(part.amount) > this.advance(most.amount) ? part : most, parts[0]);
    return { parts, best, called };
  }

  sparesACaller({ parts, best, called }) {
    return parts.some(({ amount }) => amount !== best.amount && amount.mean[OLD] >= NOTABLE_SHARE * called.mean[OLD] &&
      this.isSpared(amount, best.amount)) || (parts.length > 1 && this.isSpared(called.without(best.amount), best.amount));
  }

  hadOtherCallers(set, { suspect, amount }) {
    const taken = set.members.filter((member) => member.path.finding &&
      ![undefined, nameOfSuspect(suspect)].includes(callerOf(member)));
    return taken.reduce((sum, { path }) => sum + path.amount.mean[OLD], 0) > NOTABLE_SHARE * amount.both;
  }

  ascend(start, found) {
    const { names } = this.search;

    for (let [climber, origin] = [start, found]; ;) {
      const callers = this.splitByCallers(climber);
      const { best, called } = callers;
      const sparesOne = best && this.hasClearlyChanged(best.amount) && this.sparesACaller(callers);

      if (!best || (!sparesOne &&
        this.advance(best.amount) < Math.max(NEARLY_ALL * this.advance(called), this.advance(origin.amount) / 2))) {
        return origin;
      }
      const isFork = sparesOne || this.hadOtherCallers(climber, best);
      const name = nameOfSuspect(best.suspect);
      const members = climber.members.filter((one) => callerOf(one) === name).map(({ path, at }) => ({ path, at: at + 1 }));

      climber = { name, members, amount: best.amount };
      if (isFork || (names[origin.name].isRuntime && !names[name].isRuntime)) {
        origin = { ...climber, members: members.filter(({ path }) => !path.finding) };
      }
    }
  }

  // For a set that has been followed up from the name that it reached.
  judgeCalls(set, reached) {
    const calleeOf = ({ path, at }) => path.shared[at - 1];
    const members = this.search.gather(withCallees(set.name)).members
      .filter((member) => calleeOf(member) === calleeOf(set.members[0]));
    const amount = members.reduce((sum, { path }) => sum.add(path.amount), new Amount());

    if (set.amount.both >= NEARLY_ALL * amount.both) {
      return { set };
    }
    return reached.isRuntime && this.advance(amount) < this.advance(set.amount) / 2 ?
      { set: { name: set.name, members, amount }, isVoid: true } : { set, reached };
  }

  // The set where the lead's change starts, with "reached" and "isVoid" as in struct traced_change.
  trace() {
    const { search } = this;
    const { suspect, set: below } = this.descend();
    const everywhere = search.gather(suspect);
    const explained = search.usesOf(suspect).filter(({ path }) => path.finding);
    const set = this.ascend({ ...everywhere, members: [...everywhere.members, ...explained] },
      this.advance(everywhere.amount) >= NEARLY_ALL * this.advance(below.amount) ? everywhere : below);

    return set.name === nameOfSuspect(suspect) ? { set } : this.judgeCalls(set, search.names[nameOfSuspect(suspect)]);
  }
}
