// Time that only moved between a function and its caller looks like two findings that cancel out.
/* global Amount */
/* exported dropMoves */
"use strict";

const NEGLIGIBLE_REST = 0.1;
const SCORE_OF_REST = 2;

function isMove(a, b, noise) {
  const isCalledBy = (callee, caller) => caller.callee === callee.name || callee.path.at(-2) === caller.name;
  const both = new Amount().add(a.amount).add(b.amount);
  const rest = Math.abs(both.change) / Math.min(Math.abs(a.amount.change), Math.abs(b.amount.change));

  return a.amount.change * b.amount.change < 0 && (a.name === b.name || isCalledBy(a, b) || isCalledBy(b, a)) &&
    (rest < NEGLIGIBLE_REST || (rest < 1 / 2 && noise.score(both) < SCORE_OF_REST));
}

function dropMoves(findings, noise) {
  const dropped = new Set();

  findings.forEach((first, index) => {
    const second = !dropped.has(first) &&
      findings.slice(index + 1).find((other) => !dropped.has(other) && isMove(first, other, noise));
    if (second) {
      dropped.add(first).add(second);
    }
  });
  return findings.filter((finding) => !dropped.has(finding));
}
