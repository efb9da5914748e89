// Whether a function that only one side has is the cause of a change that was found.
/* global Amount, UNSHARED_NAME, entryOf */
/* exported findOneSidedCause */
"use strict";

const CAUSING_SHARE = 0.5;
const WHOLE_CALLER_SHARE = 0.9;
const TELLING_SHARE = 0.25;

// In the order in which the members have them, outermost first.
function countOneSided(names, set) {
  const uses = new Map();

  for (const { path } of set.members) {
    let isCalled = set.name === UNSHARED_NAME;
    for (let at = path.recorded.length; at--;) {
      const name = names[path.recorded[at]];
      const use = name.isOneSided && entryOf(uses, name, () => ({ name, amount: new Amount(), calledChange: 0 }));

      isCalled = isCalled || name.id === set.name;
      if (use && use.lastPath !== path) {
        use.lastPath = path;
        use.amount.add(path.amount);
        use.calledChange += isCalled ? path.amount.change : 0;
      }
    }
  }
  return Array.from(uses.values());
}

function isCause(set, { name, amount, calledChange }) {
  const { change, lighter } = set.amount;

  if (set.name === UNSHARED_NAME) {
    return calledChange / change > 0;
  }
  if (name.isRuntime || calledChange / change >= CAUSING_SHARE) {
    return !name.isRuntime;
  }
  return amount.change / change >= CAUSING_SHARE && set.amount.without(amount).lighter >= CAUSING_SHARE * lighter &&
    (lighter >= TELLING_SHARE * Math.abs(change) || amount.both >= WHOLE_CALLER_SHARE * name.inclusive.both);
}

function findOneSidedCause(names, set) {
  return countOneSided(names, set).filter((use) => isCause(set, use))
    .sort((a, b) => a.name.isRuntime - b.name.isRuntime || b.amount.both - a.amount.both)[0]?.name;
}
