// The source and assembly that html_listings.c wrote. In a long one, the cold stretches are folded.
/* global byId, element, percent, plural */
/* exported ListingView */
"use strict";

const CONTEXT_ROWS = 5;
const HEAVY_ROWS = 40;
const UNFOLDED_LENGTH = 150;
const FAINTEST_HEAT = 0.07;
const HEAT_RANGE = 0.4;

function sumWeights(rows) {
  return rows.reduce((sum, row) => sum + row.weight, 0);
}

// Overloads, instances of a generic and static functions share a name, and so a row in the table.
function joinNamesakes(listings) {
  const shown = listings.filter((listing) => !listing.failure).map((one) => ({ ...one, totals: [one.totals] }));
  if (shown.length < 2) {
    return shown[0] ?? listings[0];
  }
  const headed = ({ assembly }, index) => assembly.map(([costs, address, text, origin], row) =>
    [costs, address, text, origin, row ? null : `Function ${index + 1} of ${shown.length}`]);
  return {
    count: shown.length,
    source: shown.flatMap(({ source }) => source),
    assembly: shown.flatMap(headed),
    totals: shown.flatMap(({ totals }) => totals),
  };
}

class ListingView {
  constructor(listings) {
    this.byLabel = new Map();
    this.preferredMode = null;
    for (const id of new Set(listings.map((listing) => listing.label))) {
      this.byLabel.set(id, joinNamesakes(listings.filter((listing) => listing.label === id)));
    }
    byId("show-source").addEventListener("click", () => this.prefer("source"));
    byId("show-assembly").addEventListener("click", () => this.prefer("assembly"));
  }

  // hosts are the real functions that hold the label's code, which is itself unless it was inlined.
  show(label, hosts, eventIndex, isOfAllThreads) {
    const host = hosts.find((candidate) => this.byLabel.has(candidate.id));
    this.listing = this.byLabel.get(host?.id);
    this.eventIndex = eventIndex;
    byId("listing-note").textContent = [host && host !== label && `Inlined in ${host.name}`,
      this.listing?.count && `${this.listing.count} functions of this name`,
      host && !isOfAllThreads && "All threads"].filter(Boolean).join(" · ");
    this.fill();
  }

  prefer(mode) {
    this.preferredMode = mode;
    this.fill();
  }

  cost(costs) {
    return costs ? costs[this.eventIndex] : 0;
  }

  fill() {
    const { listing } = this;
    const hasText = listing?.source?.some(([, , , text]) => text !== null);
    const mode = this.preferredMode ?? (hasText || !listing?.assembly ? "source" : "assembly");
    const notice = (text) => element("p", "notice", text);

    byId("show-source").ariaPressed = mode === "source";
    byId("show-assembly").ariaPressed = mode === "assembly";
    if (!listing) {
      byId("listing").replaceChildren(notice("The report holds the code of the named functions with the most " +
        "samples of their own. `reperf annotate` shows any other."));
    } else if (listing.failure) {
      byId("listing").replaceChildren(notice(`No source or assembly: ${listing.failure}`));
    } else if (mode === "assembly") {
      const rows = this.assemblyRows();
      this.showRows(["Self", "Address", "Instruction", "Line"], rows, sumWeights(rows));
    } else if (!listing.source.length) {
      byId("listing").replaceChildren(notice("This function has no line numbers. Build it with -g."));
    } else {
      this.showRows(["Self", "Calls", "Line", hasText ? "" : "The source's text was not included"], this.sourceRows(),
        listing.totals.reduce((sum, costs) => sum + this.cost(costs), 0));
    }
  }

  // Each row has its own cost, its weight with that of its calls, and a function that makes its cells.
  assemblyRows() {
    return this.listing.assembly.map(([costs, address, text, origin, heading]) => ({
      cost: this.cost(costs),
      weight: this.cost(costs),
      file: heading,
      cells: () => [this.costCell(costs), element("td", "place", address.slice(2)), element("td", "", text),
        element("td", "origin", origin ?? "")],
    }));
  }

  sourceRows() {
    return this.listing.source.map(([own, calls, number, text, file]) => ({
      cost: this.cost(own),
      weight: this.cost(own) + this.cost(calls),
      file,
      cells: () => [this.costCell(own), this.costCell(calls), element("td", "place", number || ""),
        element("td", "", text ?? "")],
    }));
  }

  costCell(costs) {
    return element("td", "cost", this.cost(costs) ? percent(this.cost(costs), this.whole) : "");
  }

  showRows(headings, rows, whole) {
    const hottest = rows.reduce((best, row) => row.cost > best.cost ? row : best, { cost: 0 });
    const heavy = new Set(rows.filter((row) => row.weight).sort((a, b) => b.weight - a.weight).slice(0, HEAVY_ROWS));
    const head = element("tr", "", ...headings.map((text, index) => element("th", index < 2 ? "cost" : "", text)));
    const body = element("tbody");
    const isKept = (index) => rows.length <= UNFOLDED_LENGTH ||
      rows.slice(Math.max(index - CONTEXT_ROWS, 0), index + CONTEXT_ROWS + 1)
        .some((row) => row === hottest || heavy.has(row) || row.file);

    this.whole = whole;
    this.highestCost = hottest.cost;
    for (let start = 0, end = 1; start < rows.length; start = end++) {
      while (!isKept(start) && end < rows.length && !isKept(end)) {
        end++;
      }
      const stretch = rows.slice(start, end);
      body.append(stretch.length > CONTEXT_ROWS ? this.gapRow(stretch) : this.makeRows(stretch));
    }
    byId("listing").replaceChildren(element("table", "", element("thead", "", head), body));
    byId("listing").scrollTop = (hottest.element?.offsetTop ?? 0) - byId("listing").clientHeight / 3;
  }

  wideRow(className, content) {
    const cell = element("td", "", content);
    cell.colSpan = 4;
    return element("tr", className, cell);
  }

  gapRow(rows) {
    const share = sumWeights(rows) ? `with ${percent(sumWeights(rows), this.whole)}` : "without samples";
    const button = element("button", "wide", `⋯ ${plural(rows.length, "line")} ${share}`);
    const gap = this.wideRow("gap", button);
    button.addEventListener("click", () => {
      gap.replaceWith(this.makeRows(rows));
      byId("listing").focus();
    });
    return gap;
  }

  makeRows(rows) {
    const made = document.createDocumentFragment();
    for (const row of rows) {
      row.element = element("tr", row.cost ? "sampled" : "", ...row.cells());
      if (row.cost) {
        row.element.style.setProperty("--strength", FAINTEST_HEAT + HEAT_RANGE * row.cost / this.highestCost);
      }
      if (row.file) {
        made.append(this.wideRow("file", row.file));
      }
      made.append(row.element);
    }
    return made;
  }
}
