// Shows a function's source and assembly. In a long listing, the cold stretches are folded.
/* global button, byId, element, foldArguments, joinFacts, percent, plural, withCode */
/* exported ListingView */
"use strict";

const CONTEXT_ROWS = 4;
const HEAVY_ROWS = 25;
const UNFOLDED_LENGTH = 150;
const FAINTEST_HEAT = 0.07;
const HEAT_RANGE = 0.4;
const NEARLY_WHOLE = 0.995;

function sumWeights(rows) {
  return rows.reduce((sum, row) => sum + row.weight, 0);
}

// Has 1 for the rows that are near a heavy one, or near the start of a file.
function findKeptRows(rows, hottest) {
  const isKept = new Uint8Array(rows.length).fill(rows.length <= UNFOLDED_LENGTH);
  const heavy = new Set(rows.filter((row) => row.weight).sort((a, b) => b.weight - a.weight).slice(0, HEAVY_ROWS));

  rows.forEach((row, index) => {
    if (row === hottest || heavy.has(row) || row.heading) {
      isKept.fill(1, Math.max(index - CONTEXT_ROWS, 0), index + CONTEXT_ROWS + 1);
    }
  });
  return isKept;
}

// How many blanks all the lines start with, as those of a lambda or a method do.
function sharedIndent(lines) {
  return lines.map(({ text }) => text?.search(/\S/) ?? -1).filter((indent) => indent >= 0)
    .reduce((least, indent) => Math.min(least, indent), Infinity);
}

class ListingView {
  constructor(code) {
    this.code = code;
  }

  // hosts are the real functions that hold the row's code. Without a mode, source is shown if there is any.
  show(row, hosts, selection, mode) {
    const { label } = row;
    const lines = this.code.linesOfLabel.get(label) ?? [];
    const hasText = lines.some(({ text }) => text !== null);
    const showsAssembly = mode === "assembly" || (mode !== "source" && lines.length > 0 && !hasText);

    byId("show-source").setAttribute("aria-pressed", !showsAssembly);
    byId("show-assembly").setAttribute("aria-pressed", showsAssembly);
    byId("listing-note").textContent = "";
    if (!this.code.has(label)) {
      this.showNotice(this.explainAbsence(row, hosts));
      return;
    }
    const measured = this.code.measure(label, selection);
    const assemblies = this.code.assemblies(measured);

    this.showNote(row, hosts, assemblies.length, measured.whole);
    if (showsAssembly) {
      const rows = this.assemblyRows(label, assemblies);
      this.showRows(["Self", "Line", "Address", "Instruction"], rows, sumWeights(rows));
    } else if (!lines.some(({ number }) => number)) {
      this.showNotice("This function has no line numbers. Build it with `-g`.");
    } else {
      const missing = this.code.includesSource ? "The source file was not found" : "The source's text was not included";
      this.showRows(["Self", "Calls", "Line", hasText ? "" : missing], this.sourceRows(lines, measured), measured.whole);
    }
  }

  explainAbsence({ label, self }, hosts) {
    const failure = [label, ...hosts].map((one) => this.code.failure(one)).find(Boolean);

    if (label.kind === "unnamed") {
      return `No source or assembly: no symbol of ${label.binary} covers these addresses, so they are no one function.`;
    }
    if (failure) {
      return `No source or assembly: ${failure}`;
    }
    const why = label.isInlined ? "none of those that this one is inlined in is among them" :
      `this one has ${self ? "too few" : "none"}`;
    return `The report has the code of the functions with the most samples of their own, and ${why}. ` +
      "`reperf annotate` shows any other.";
  }

  showNotice(message) {
    byId("listing").replaceChildren(element("p", "notice", ...withCode(message)));
  }

  // Overloads, instances of a generic and static functions share a name, and so a row in the table.
  showNote({ label, total }, hosts, listingCount, whole) {
    const note = byId("listing-note");

    note.textContent = joinFacts(
      whole < NEARLY_WHOLE * total && `This code has ${percent(whole, total)} of its total`,
      label.isInlined && hosts.length &&
        `Inlined in ${hosts.length > 1 ? `${hosts.length} functions` : foldArguments(hosts[0].name)}`,
      !label.isInlined && listingCount > 1 && `${listingCount} functions of this name`);
    note.title = note.textContent;
  }

  // Each row has its own cost, its weight with that of its calls, and a function that makes its cells.
  assemblyRows(label, assemblies) {
    const shown = label.isInlined ? assemblies.sort((a, b) => b.cost - a.cost) : assemblies;

    return shown.flatMap(({ label: host, start, instructions }, place) => {
      const heading = label.isInlined ? `In ${foldArguments(host.name)}` :
        shown.length > 1 && `Function ${place + 1} of ${shown.length}`;
      return instructions.map(({ offset, text, line, cost }, index) => ({
        cost,
        weight: cost,
        heading: !index && heading,
        cells: () => [this.costCell(cost), this.lineCell(line, line === instructions[index - 1]?.line),
          element("td", "place", (BigInt(start) + BigInt(offset)).toString(16)), element("td", "", text)],
      }));
    });
  }

  lineCell({ file, number, text }, isRepeated) {
    const cell = element("td", isRepeated ? "place repeated" : "place", number || "");
    cell.title = number ? `${file}:${number}\n${text?.trim() ?? ""}` : "";
    return cell;
  }

  sourceRows(lines, { own, calls }) {
    const indent = sharedIndent(lines);

    return lines.map(({ id, number, text, file, startsFile }) => ({
      cost: own[id],
      weight: own[id] + calls[id],
      heading: startsFile && file,
      cells: () => [this.costCell(own[id]), this.costCell(calls[id]), element("td", "place", number || ""),
        element("td", "", text?.slice(indent) ?? "")],
    }));
  }

  costCell(cost) {
    return element("td", "cost", cost ? percent(cost, this.whole) : "");
  }

  showRows(headings, rows, whole) {
    const hottest = rows.reduce((best, row) => row.cost > best.cost ? row : best, { cost: 0 });
    const head = element("tr", "", ...headings.map((text, index) => element("th", index < 3 ? "cost" : "", text)));
    const body = element("tbody");
    const isKept = findKeptRows(rows, hottest);
    const scroller = byId("listing");

    this.whole = whole;
    this.highestCost = hottest.cost;
    for (let start = 0, end = 1; start < rows.length; start = end++) {
      while (!isKept[start] && end < rows.length && !isKept[end]) {
        end++;
      }
      const stretch = rows.slice(start, end);
      body.append(stretch.length > CONTEXT_ROWS ? this.gapRow(stretch) : this.makeRows(stretch));
    }
    scroller.replaceChildren(element("table", "", element("thead", "", head), body));
    scroller.scrollTo(0, (hottest.element?.offsetTop ?? 0) - scroller.clientHeight / 3);
  }

  wideRow(className, content) {
    const cell = element("td", "", content);
    cell.colSpan = 4;
    return element("tr", className, cell);
  }

  gapRow(rows) {
    const share = sumWeights(rows) ? `with ${percent(sumWeights(rows), this.whole)}` : "without samples";
    const gap = this.wideRow("gap", button("wide", () => {
      gap.replaceWith(this.makeRows(rows));
      byId("listing").focus();
    }, `⋯ ${plural(rows.length, "line")} ${share}`));
    return gap;
  }

  makeRows(rows) {
    const made = document.createDocumentFragment();
    for (const row of rows) {
      row.element = element("tr", row.cost ? "sampled" : "", ...row.cells());
      if (row.cost) {
        row.element.style.setProperty("--strength", FAINTEST_HEAT + HEAT_RANGE * row.cost / this.highestCost);
      }
      if (row.heading) {
        made.append(this.wideRow("file", row.heading));
      }
      made.append(row.element);
    }
    return made;
  }
}
