// Joins the parts of the web report: the controls say which samples and which function they show.
/* global CallTree, FlameView, FrameChanges, FunctionTable, ListingView, SampleSet, byId, followTheme, formatCount,
   formatDuration, matcher, percent, plural, rootFrame, showDiagnosis, showHeading, showLegend, showChangeLegend,
   showNeighbours, talliesOf */
"use strict";

class Report {
  constructor(data) {
    this.data = data;
    this.tree = new CallTree(data);
    this.chosen = null;
    this.flame = new FlameView((frame) => this.describe(frame), (label) => this.choose(label));
    this.table = new FunctionTable((label) => this.choose(label));
    this.listing = new ListingView(data.listings);

    showHeading(data);
    showDiagnosis(data.diagnosis);
    followTheme(() => this.flame.draw());
    this.listen();
    this.listEvents();
    this.listThreads();
    this.select();
  }

  listen() {
    byId("event").addEventListener("change", () => {
      this.listThreads();
      this.select();
    });
    byId("thread").addEventListener("change", () => this.select());
    byId("inlines").addEventListener("change", () => this.select());
    byId("reverse").addEventListener("change", () => this.showFlame());
    byId("search").addEventListener("input", () => this.search());
    document.addEventListener("keydown", (event) => this.press(event));
  }

  get eventIndex() {
    return Number(byId("event").value);
  }

  listEvents() {
    const { events } = this.data;
    const options = events.map((event, index) => new Option(event.name, index));
    const sampled = options.filter((option, index) => events[index].tallies.length);
    byId("event").append(...(sampled.length ? sampled : options));
  }

  // Each name comes with all its threads together, then with each alone; the heaviest first.
  listThreads() {
    const groups = new Map();
    const previous = byId("thread").value;
    const add = (group, key, period) => group.set(key, (group.get(key) ?? 0) + period);
    const heaviestFirst = (group) => Array.from(group).sort((a, b) => b[1] - a[1]);
    const names = new Map();
    let whole = 0;

    for (const { task, period } of talliesOf(this.data.events[this.eventIndex])) {
      const [name] = this.data.tasks[task];
      add(groups.get(name) ?? groups.set(name, new Map()).get(name), task, period);
      add(names, name, period);
      whole += period;
    }
    byId("thread").replaceChildren(new Option("All threads", ""));
    for (const [name, weight] of heaviestFirst(names)) {
      const tasks = heaviestFirst(groups.get(name));
      if (tasks.length > 1) {
        byId("thread").add(new Option(`${name}, all ${tasks.length} (${percent(weight, whole)})`, `name ${name}`));
      }
      for (const [task, period] of tasks) {
        const [, , tid, host] = this.data.tasks[task];
        const text = `${tasks.length > 1 ? "\u2003" : ""}${name} ${tid}${host ? ` on ${host}` : ""} (${percent(period, whole)})`;
        byId("thread").add(new Option(text, `task ${task}`));
      }
    }
    byId("thread").value = previous;
    byId("thread").selectedIndex = Math.max(byId("thread").selectedIndex, 0);
  }

  formatWeight(weight) {
    return this.selection.event.countsTime ? formatDuration(weight) : `${formatCount(weight)} events`;
  }

  describeChange(frame) {
    const { changes } = this.flame;
    const change = changes.change(frame);
    const old = changes.oldWeight(frame) * this.data.baseline.scale;
    return `${change < 0 ? "" : "+"}${percent(change, 1)}, was ${this.formatWeight(Math.round(old))}`;
  }

  describe(frame) {
    const { label, weight, states } = frame;
    const place = label.binary && `${label.kind === "inlined" ? "inlined in " : ""}${label.binary}`;
    const parts = states.map(([state, part]) => `${state} ${percent(part, weight)}`).join(", ");
    return [percent(weight, this.selection.weight), this.formatWeight(weight),
      this.oldSelection && this.describeChange(frame), place, parts].filter(Boolean).join(" · ");
  }

  select() {
    const thread = byId("thread").value;
    const isWanted = this.data.tasks.map(([name], task) => ["", `task ${task}`, `name ${name}`].includes(thread));
    const selection = new SampleSet(this.tree, this.data.events[this.eventIndex], (task) => isWanted[task],
      byId("inlines").checked);
    const hottest = Array.from(selection.functions.values()).filter(({ label }) => label.kind !== "inlined")
      .reduce((best, row) => row.self > best.self ? row : best, { self: -1 });

    this.selection = selection;
    this.oldSelection = this.data.baseline &&
      new SampleSet(this.tree, this.data.baseline, (task) => isWanted[task], byId("inlines").checked);
    if (this.oldSelection) {
      showChangeLegend(this.data.baseline);
    } else {
      showLegend(this.tree.labels, selection.states);
    }
    byId("totals").textContent = `${plural(selection.samples, "sample")} · ${this.formatWeight(selection.weight)}`;
    byId("selection").hidden = !hottest.label;
    this.showFlame();
    this.search();
    this.choose(selection.functions.has(this.chosen) ? this.chosen : hottest.label);
  }

  showFlame() {
    const isReversed = byId("reverse").checked;
    this.flame.show(rootFrame(this.selection, isReversed),
      this.oldSelection ? new FrameChanges(this.oldSelection, isReversed, this.selection.weight) : null);
  }

  search() {
    const { selection } = this;
    const text = byId("search").value;
    const matches = matcher(text);
    const found = Array.from(selection.functions.values()).filter(({ name }) => !text || matches(name));

    this.flame.matches = new Set(text ? found.map(({ label }) => label) : []);
    byId("matched").textContent = text && `${percent(selection.weightOf(this.flame.matches), selection.weight)} matched`;
    this.flame.draw();
    this.table.show(found, selection.weight);
  }

  choose(label) {
    const { weight, functions } = this.selection;
    const row = functions.get(label);
    if (!row) {
      return;
    }
    const { callers, callees, hosts } = this.selection.neighbours(label);

    this.chosen = label;
    this.flame.chosen = label;
    this.flame.draw();
    this.table.mark(label);
    byId("selected-name").textContent = label.name;
    byId("selected-facts").textContent =
      `${label.binary} · self ${percent(row.self, weight)} · total ${percent(row.total, weight)}`;
    showNeighbours("callers", callers, weight, (caller) => this.choose(caller));
    showNeighbours("callees", callees, weight, (callee) => this.choose(callee));
    this.listing.show(label, hosts.map((host) => host.label), this.eventIndex, !byId("thread").value);
  }

  back() {
    if (byId("search").value) {
      byId("search").value = "";
      this.search();
    } else {
      this.flame.zoom(this.flame.root);
    }
    byId("search").blur();
  }

  press(event) {
    const showListing = (mode) => {
      this.listing.prefer(mode);
      byId("listing").focus();
    };
    const anywhere = { Escape: () => this.back() };
    const keys = event.target === byId("search") ? { ...anywhere, Enter: () => this.table.focus() } :
      event.target.tagName === "SELECT" ? anywhere : {
        ...anywhere,
        "/": () => byId("search").focus(),
        g: () => byId("flame").focus(),
        f: () => this.table.focus(),
        s: () => showListing("source"),
        a: () => showListing("assembly"),
      };

    if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      keys[event.key]();
    }
  }
}

new Report(JSON.parse(byId("data").textContent));
