// A finding's kind, callers and thread.
/* global Amount, NEW, OLD, entryOf */
/* exported describeFinding */
"use strict";

const NAMED_CALLEE_SHARE = 0.7;
const NAMED_THREAD_SHARE = 0.85;

// Adds amounts up by a key.
class Ballot {
  constructor(finding) {
    Object.assign(this, { finding, choices: new Map() });
  }

  amountOf(key, first = key) {
    return entryOf(this.choices, key, () => ({ first, amount: new Amount() })).amount;
  }

  // The choice with the most of the finding's change, and its part of that.
  close() {
    return Array.from(this.choices.values(), (choice) =>
      ({ ...choice, part: choice.amount.change / this.finding.amount.change }))
      .reduce((best, choice) => !best.first || choice.part > best.part ? choice : best, { part: 0 });
  }
}

function chooseKind(finding, callee, heavier) {
  if (finding.name.isOneSided) {
    return heavier === NEW ? "new" : "gone";
  }
  return callee.part < NAMED_CALLEE_SHARE ? "spread" : callee.first === finding.name ? "own-code" : "callee";
}

// The frames that start a thread are left out, as are repeats.
function choosePath(names, name, callers = []) {
  const path = [];

  for (const caller of callers.map((id) => names[id]).reverse()) {
    if (caller !== name && (path.length ? caller !== path.at(-1) : !caller.isRuntime || name.isRuntime)) {
      path.push(caller);
    }
  }
  return [...path, name];
}

function describeFinding(names, finding) {
  const { name, amount } = finding;
  const [heavier, lighter] = amount.change > 0 ? [NEW, OLD] : [OLD, NEW];
  const [callees, callers, threads] = [0, 0, 0].map(() => new Ballot(finding));

  for (const path of finding.paths) {
    const at = path.recorded.indexOf(name.id);
    const above = path.recorded.slice(at + 1);

    path.threads.forEach((part, thread) => threads.amountOf(thread).add(part));
    if (at >= 0) {
      callees.amountOf(at ? names[path.recorded[at - 1]] : name).add(path.amount);
      callers.amountOf(above.join(), above).mean[heavier] += path.amount.mean[heavier];
    }
  }
  const kind = chooseKind(finding, callees.close(), heavier);
  const callee = kind === "callee" ? callees.close().first : null;
  const thread = threads.close();
  const namesThread = thread.part >= NAMED_THREAD_SHARE && thread.amount.mean[lighter] > 0 &&
    thread.amount.mean[lighter] <= amount.mean[lighter] / 2;

  return { name, amount, kind, callee, reached: callee && finding.reached !== callee ? finding.reached : null,
    path: choosePath(names, name, callers.close().first), thread: namesThread ? thread.first : null };
}
