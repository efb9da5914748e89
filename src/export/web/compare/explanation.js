// How the total changed, and the few places that explain it.
/* global Amount, ChangeSearch, OLD, OriginTracer, chanceOfScore, describeFinding, dropMoves,
   findOneSidedCause, isOwnCode */
/* exported explain */
"use strict";

const FALSE_ALARMS = 0.01;
const SCORE_OF_FALSE_ALARMS = 2.576;
const MOST_ROUNDS = 64;

// By suspect: the chance below which its change counts.
function shareOutFalseAlarms({ unexplained }) {
  const sums = [0, 0];

  unexplained.forEach(({ both }, suspect) => { sums[isOwnCode(suspect)] += both; });
  return unexplained.map(({ both }, suspect) => FALSE_ALARMS / 2 * both / sums[isOwnCode(suspect)]);
}

function chooseLead({ unexplained, leastChange, noise }, allowedChances) {
  let best = { score: 0 };

  unexplained.forEach((amount, suspect) => {
    const score = Math.abs(amount.change) < leastChange ? 0 : noise.score(amount);
    if (score > best.score && chanceOfScore(score) < allowedChances[suspect]) {
      best = { score, suspect };
    }
  });
  return best.suspect;
}

// A function that changed one way in several of its callees is one finding. A void change is nobody's.
function followLead(search, lead, findings) {
  const { set, reached, isVoid } = new OriginTracer(search, lead).trace();
  const oneSided = isVoid ? undefined : findOneSidedCause(search.names, set);
  const name = oneSided ?? search.names[set.name];
  const known = !isVoid && findings.find((one) => one.name === name && one.amount.change * set.amount.change > 0);
  const finding = known || { name, reached, amount: new Amount(), paths: [] };

  if (!known && !isVoid) {
    findings.push(finding);
  }
  finding.reached = finding.reached === reached ? reached : undefined;
  set.members.filter(({ path }) => !oneSided || path.recorded.includes(oneSided.id))
    .forEach(({ path }) => search.explain(path, finding));
}

function explain(alignment) {
  const { total, noise, names } = alignment;
  const search = new ChangeSearch(alignment);
  const allowedChances = shareOutFalseAlarms(search);
  const findings = [];

  for (let round = 0, lead; round < MOST_ROUNDS && (lead = chooseLead(search, allowedChances)) !== undefined; round++) {
    followLead(search, lead, findings);
  }
  return {
    total,
    totalNoise: total.mean[OLD] * SCORE_OF_FALSE_ALARMS * noise.growthNoise(total),
    isBeyondNoise: chanceOfScore(noise.score(total)) < FALSE_ALARMS,
    shortenedShare: alignment.shortenedShare,
    findings: dropMoves(findings.map((finding) => describeFinding(names, finding)), noise)
      .sort((a, b) => b.amount.change - a.amount.change),
  };
}
