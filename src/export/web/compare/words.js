// An explanation in the words of present/change_words.c, and in the form that html_comparison.c gives a baseline's.
/* global NEW, OLD, foldArguments */
/* exported weightFormat, putInWords */
"use strict";

const TIME_UNITS = [[1e9, " s", 2], [1e6, " ms", 1], [1e3, " us", 1], [1, " ns", 1]];
const COUNT_UNITS = [[1e9, " G", 2], [1e6, " M", 2], [1e3, " k", 2], [1, "", 1]];
const LEAST_UNITS = 10;
const SHOWN_CALLERS = 6;
const NOTABLE_SHORTENING = 0.05;
const CAUSES = { "own-code": ", in its own code", "callee": ", in its calls of ", "spread": ", with what it calls",
  "new": ", which is new", "gone": ", which is gone" };

// All weights up to the total are written in one unit, so that they line up.
function weightFormat(countsTime, total) {
  const [size, suffix, decimals] = (countsTime ? TIME_UNITS : COUNT_UNITS)
    .find(([unit]) => unit === 1 || total >= LEAST_UNITS * unit);

  return (weight, isChange) => `${isChange && weight >= 0 ? "+" : ""}${(weight / size).toFixed(decimals)}${suffix}`;
}

function wordCause({ name, kind, callee, reached, thread }) {
  const cause = callee?.label.isInlined ? ", in the inlined " : CAUSES[kind];

  return [(kind !== "own-code" || !name.text.startsWith("[")) && cause, callee?.text,
    reached && `, down to ${reached.text}`, thread && `, in the thread ${thread}`].filter(Boolean).join("");
}

function wordTotal({ total, totalNoise, isBeyondNoise }, format) {
  const [old, now] = total.mean;
  const share = (weight) => `${(100 * weight / old).toFixed(1)}%`;

  return `${format(old)} -> ${format(now)}, ${format(total.change, true)}` + (old ?
    `, ${total.change >= 0 ? "+" : ""}${share(total.change)} (${isBeyondNoise ? "beyond" : "within"} the noise of ` +
    `${share(totalNoise)})` : "");
}

function wordCaveats({ total, findings, shortenedShare }, scale) {
  return [
    !findings.length && "No function changed beyond the noise.",
    scale !== 1 && `The old figures are multiplied by ${Number(scale.toPrecision(3))}, ` +
      "to match the length of the new stretch.",
    !total.mean[OLD] && "The old side has no samples.",
    !total.mean[NEW] && "The new side has no samples.",
    shortenedShare >= NOTABLE_SHORTENING && "The sides' stacks are cut differently, so the outer callers of " +
      `${(100 * shortenedShare).toFixed(0)}% of the samples were not compared.`,
  ].filter(Boolean);
}

function putInWords(explanation, format, scale) {
  return {
    total: wordTotal(explanation, format),
    caveats: wordCaveats(explanation, scale),
    findings: explanation.findings.map((finding) => ({
      name: finding.name.text,
      label: finding.name.label?.id,
      old: format(finding.amount.mean[OLD]),
      new: format(finding.amount.mean[NEW]),
      change: format(finding.amount.change, true),
      cause: wordCause(finding),
      path: [...finding.path.length > SHOWN_CALLERS ? ["..."] : [],
        ...finding.path.slice(-SHOWN_CALLERS).map(({ text }) => foldArguments(text))].join(" > "),
    })),
  };
}
