// Joins the parts of the web report. Every control only changes the address, and the page shows what that says.
/* global Address, Code, ComparisonView, FlameView, FunctionTable, ListingView, Profile, Scope, ThreadPicker, Timeline,
   byId, findFrame, fitName, followTheme, formatWeight, joinFacts, matcher, percent,
   plural, rootFrame, showCallees, showCallers, showDiagnosis, showHeading, showLegend */
"use strict";

// The keys of the address that each part of the page depends on.
const SCOPE_KEYS = ["event", "host", "recording", "comm", "pid", "tid"];
const SAMPLE_KEYS = [...SCOPE_KEYS, "time", "against", "inlines"];
const FUNCTION_KEYS = ["function", "namesake"];
const LONGEST_BINARY = 40; // A BPF program is a binary with the name of its function.

function fillChoices(id, names, chosen, all) {
  byId(id).replaceChildren(...all ? [new Option(all, "")] : []);
  new Set(names).forEach((name) => byId(id).add(new Option(name, name)));
  byId(id).value = chosen;
  byId(id).parentNode.hidden = Boolean(all) && new Set(names).size < 2;
}

class Report {
  constructor(data) {
    const choose = (label) => this.choose(label);

    this.data = data;
    this.profile = new Profile(data);
    this.address = new Address((state) => this.show(state));
    this.timeline = new Timeline(this.profile, this.address);
    this.threads = new ThreadPicker(this.profile, (changes) => this.address.go(changes));
    this.flame = new FlameView((frame) => this.describe(frame), (frame, picks) => this.zoom(frame, picks));
    this.table = new FunctionTable(choose, (sort) => this.address.go({ sort }));
    this.comparison = new ComparisonView(this.profile, data, choose);
    this.listing = new ListingView(new Code(data.code, this.profile.tree));

    showHeading(data);
    showDiagnosis(data.diagnosis);
    followTheme(() => this.repaint());
    this.listen();
    this.show(this.address.state);
    this.width = document.body.clientWidth;
  }

  listen() {
    const on = (id, type, changes, topic) =>
      byId(id).addEventListener(type, () => this.address.go(changes(byId(id)), topic));

    on("event", "change", ({ value }) => ({ event: value }));
    on("host", "change", ({ value }) => ({ host: value, recording: null }));
    on("recording", "change", ({ value }) => ({ recording: value }));
    on("inlines", "change", ({ checked }) => ({ inlines: checked ? null : 0 }));
    on("reverse", "change", ({ checked }) => ({ reverse: checked ? 1 : null, zoom: null }));
    on("search", "input", ({ value }) => ({ search: value }), "search");
    on("reset-zoom", "click", () => ({ zoom: null }));
    on("show-source", "click", () => ({ code: "source" }));
    on("show-assembly", "click", () => ({ code: "assembly" }));
    byId("next-match").addEventListener("click", () => this.visitMatch(1));
    document.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.width !== document.body.clientWidth && this.refit()).observe(document.body);
  }

  // A canvas follows neither the theme nor the width by itself.
  repaint() {
    this.timeline.show(this.scope, this.shown);
    this.showStretches(this.shown);
    this.flame.draw();
  }

  // Names are shortened to the room that they have.
  refit() {
    this.width = document.body.clientWidth;
    this.repaint();
    this.table.refill();
    this.showFunction(this.shown);
  }

  showStretches(state) {
    this.timeline.showChoice(this.stretch, this.others, state.against === "rest");
  }

  show(state) {
    const { shown } = this;
    const when = (keys, action) => (!shown || keys.some((key) => state[key] !== shown[key])) && action();

    this.shown = state;
    when(SCOPE_KEYS, () => this.showScope(state));
    when([...SCOPE_KEYS, "range", "heat"], () => this.timeline.show(this.scope, state));
    when(SAMPLE_KEYS, () => this.select(state));
    when([...SAMPLE_KEYS, "range", "heat"], () => this.showStretches(state));
    when([...SAMPLE_KEYS, "reverse"], () => { this.root = rootFrame(this.selection, Boolean(state.reverse)); });
    when([...SAMPLE_KEYS, "reverse", "zoom"], () => this.showFlame(state));
    when([...SAMPLE_KEYS, "search", "sort"], () => this.search(state));
    when([...SAMPLE_KEYS, ...FUNCTION_KEYS, "code"], () => this.showFunction(state));
    when([...SAMPLE_KEYS, ...FUNCTION_KEYS], () => state.function && this.revealFunction());
    this.flame.draw();
  }

  showScope(state) {
    const scope = new Scope(this.profile, this.data.timeline, state);

    this.scope = scope;
    fillChoices("event", scope.events.map(({ name }) => name), scope.event.name);
    fillChoices("host", this.profile.hosts, scope.host, "All hosts");
    fillChoices("recording", scope.offered.map(({ name }) => name), scope.recording, "All recordings");
    this.threads.show(state, scope.taskWeights);
  }

  select(state) {
    const { scope, scope: { clock } } = this;
    const showsInlines = state.inlines !== "0";

    this.stretch = clock?.read(state.time);
    this.others = !this.stretch ? [] : state.against === "rest" ? clock.around(this.stretch) :
      [clock.read(state.against)].filter(Boolean);
    this.selection = this.comparison.select(scope, this.stretch, this.others, showsInlines);
    this.functions = this.selection.listFunctions();
    byId("inlines").checked = showsInlines;
    byId("totals").textContent = joinFacts(plural(this.selection.samples, "sample"),
      formatWeight(this.selection.weight, scope.event));
    showLegend(this.profile.tree.labels, this.selection);
  }

  describe({ label, weight, oldWeight, states }) {
    const format = this.selection.formatCompared;

    return joinFacts(percent(weight, this.selection.weight), formatWeight(weight, this.scope.event),
      format && `${format(weight - oldWeight, true)}, was ${format(oldWeight)}`,
      states.map(([state, part]) => `${state} ${percent(part, weight)}`).join(", "),
      label.binary && `${label.isInlined ? "inlined in " : ""}${fitName(label.binary, LONGEST_BINARY)}${label.ways}`);
  }

  // A path of names could be longer than an address may be, so it has the labels' numbers.
  showFlame(state) {
    const path = (state.zoom?.split(".") ?? []).map((id) => this.profile.tree.labels[Number(id)]).filter(Boolean);

    byId("reverse").checked = Boolean(state.reverse);
    byId("reset-zoom").disabled = !path.length;
    this.flame.show(this.root, findFrame(this.root, path));
  }

  zoom(frame, picksFunction) {
    const changes = picksFunction && frame.label.kind !== "thread" ? this.nameInAddress(frame.label) : {};
    this.address.go({ zoom: frame.path.map(({ id }) => id).join("."), ...changes }, picksFunction ? null : "match");
  }

  search(state) {
    const { selection } = this;
    const text = state.search ?? "";
    const matches = matcher(text);
    const isPattern = /[|^$]|\.\*/.test(text) && !text.startsWith("/");

    this.found = this.functions.filter(({ name }) => !text || matches(name));
    this.flame.matches = new Set(text ? this.found.map(({ label }) => label) : []);
    if (byId("search").value !== text) {
      byId("search").value = text;
    }
    byId("matched").textContent = !text ? "" : !this.found.length && isPattern ? "No match; a pattern goes in /slashes/" :
      `${percent(selection.weightOf(this.flame.matches), selection.weight)} matched`;
    this.showTable(this.found);
  }

  showTable(functions) {
    this.table.show(functions, this.selection.weight, this.shown.sort, this.selection.formatCompared);
  }

  // A function that was reached through its callers gets a row even if the search does not find it.
  revealFunction() {
    if (this.chosen && !this.table.functions.includes(this.chosen)) {
      this.showTable([...this.found, this.chosen]);
    }
    this.table.reveal();
  }

  namesakes(name) {
    return this.profile.tree.labels.filter((label) => label.name === name && label.kind !== "thread");
  }

  nameInAddress(label) {
    return { function: label.name, namesake: this.namesakes(label.name).indexOf(label) || null };
  }

  choose(label) {
    this.address.go(this.nameInAddress(label));
  }

  // Code without a symbol is no one function and has no listing, so a named one is preferred.
  findHottest() {
    const real = this.functions.filter(({ label }) => !label.isInlined);
    const named = real.filter(({ label, self }) => self && label.kind !== "unnamed");

    return (named.length ? named : real).reduce((best, other) => best?.self >= other.self ? best : other, null);
  }

  // Unless the address names one that the samples have, it is the hottest.
  showFunction(state) {
    const { selection, selection: { weight } } = this;
    const named = this.namesakes(state.function)[Number(state.namesake ?? 0)];
    const row = this.functions.find(({ label }) => label === named) ?? this.findHottest();

    this.chosen = row;
    this.flame.chosen = row?.label;
    this.table.mark(row?.label);
    byId("selection").hidden = !row;
    if (!row) {
      return;
    }
    const neighbours = selection.neighbours(row.label);
    Object.assign(byId("selected-name"), { textContent: row.name, title: row.name });
    byId("selected-facts").textContent = joinFacts(fitName(row.binary, LONGEST_BINARY),
      `total ${percent(row.total, weight)}`,
      `self ${percent(row.self, weight)}` + (row.inlinedSelf ?
        `, of which "Leaves first" shows ${percent(row.inlinedSelf, weight)} as the functions inlined here` : ""));
    showCallers(neighbours, weight, (label) => this.choose(label));
    showCallees(neighbours, weight, (label) => this.choose(label));
    this.listing.show(row, neighbours.hosts.map(({ label }) => label), selection, state.code);
  }

  // Goes through the frames of what the search finds, or else of the selected function.
  visitMatch(direction) {
    this.flame.visit(this.shown.search ? this.flame.matches : this.chosen?.label, direction);
  }

  back() {
    const key = ["search", "zoom", "against", "time", "range"].find((one) => this.shown[one]);
    this.address.go(key ? { [key]: null } : {});
    byId("search").blur();
  }

  press(event) {
    const showListing = (code) => {
      this.address.go({ code });
      byId("listing").focus();
    };
    const anywhere = { Escape: () => this.back() };
    const keys = event.target === byId("search") ? { ...anywhere, Enter: () => this.table.focus() } :
      event.target.matches("select, [type=search]") ? anywhere : {
        ...anywhere,
        "/": () => byId("search").focus(),
        n: () => this.visitMatch(1),
        N: () => this.visitMatch(-1),
        t: () => byId("plot").focus(),
        g: () => byId("flame").focus(),
        f: () => this.table.focus(),
        s: () => showListing("source"),
        a: () => showListing("assembly"),
      };

    if (keys[event.key] && !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      keys[event.key]();
    }
  }
}

new Report(JSON.parse(byId("data").textContent));
