// A short list of threads by name, with a search. A choice has the keys comm, pid, tid and host of the address.
/* global button, byId, element, entryOf, formatCount, percent */
/* exported ALL_THREADS, ThreadPicker, describeThreads, isChosenTask */
"use strict";

const ALL_THREADS = { comm: null, pid: null, tid: null };
const MOST_CHOICES = 12;

function isChosenTask(state, task) {
  return Object.keys(ALL_THREADS).every((key) => state[key] === undefined || state[key] === String(task[key]));
}

function describeThreads({ comm, pid, tid }) {
  return [comm, pid && `process ${pid}`, tid && (comm ? tid : `thread ${tid}`)].filter(Boolean).join(" ") || "All threads";
}

class ThreadPicker {
  constructor(profile, choose) {
    Object.assign(this, { profile, choose, box: byId("thread"), search: byId("thread-search") });
    this.search.addEventListener("input", () => this.list());
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.box.addEventListener("toggle", () => this.box.open && this.open());
    document.addEventListener("pointerdown", (event) => {
      this.box.open = this.box.open && this.box.contains(event.target);
    });
  }

  // weights is by task.
  show(state, weights) {
    Object.assign(this, { state, weights });
    byId("thread-choice").textContent = describeThreads(state);
  }

  open() {
    this.search.value = "";
    this.list();
    this.search.focus();
  }

  // Each has a name, its weight and its threads; all the heaviest first.
  groups() {
    const byName = new Map();
    const heaviestFirst = (a, b) => b.weight - a.weight;

    this.profile.tasks.forEach((task, id) => {
      if (this.weights[id]) {
        const group = entryOf(byName, task.comm, () => ({ comm: task.comm, weight: 0, threads: [] }));
        group.weight += this.weights[id];
        group.threads.push({ ...task, weight: this.weights[id] });
      }
    });
    byName.forEach(({ threads }) => threads.sort(heaviestFirst));
    return Array.from(byName.values()).sort(heaviestFirst);
  }

  threadChoice({ comm, tid, host, weight }, className) {
    const { hosts } = this.profile;
    const place = hosts.length > 1 ? { host: hosts[host] } : {};
    return { text: `${comm} ${tid}${place.host ? ` on ${place.host}` : ""}`, weight, className,
      changes: { comm, tid, ...place } };
  }

  // The threads of a name are listed too if there is room, if that name is chosen, or if the search leaves few.
  listChoices(groups, sought) {
    const isSought = ({ text }) => text.toLowerCase().includes(sought);
    const found = groups.map(({ comm, weight, threads }) => ({
      together: [{ text: `${comm}, all ${threads.length}`, weight, changes: { comm } }]
        .filter(() => threads.length > 1 && isSought({ text: comm })),
      alone: threads.map((thread) => this.threadChoice(thread, threads.length > 1 ? "member" : "")).filter(isSought),
    })).filter(({ alone }) => alone.length);
    const isShort = found.length === 1 || found.flatMap(({ alone }) => alone).length <= MOST_CHOICES;

    return found.flatMap(({ together, alone }) =>
      isShort || !together.length || together[0].changes.comm === this.state.comm ? [...together, ...alone] : together);
  }

  list() {
    const sought = this.search.value.trim().toLowerCase();
    const whole = this.weights.reduce((sum, weight) => sum + weight, 0);
    const choices = [...sought ? [] : [{ text: "All threads", weight: whole }], ...this.listChoices(this.groups(), sought)];
    const rest = choices.length - MOST_CHOICES;

    byId("thread-list").replaceChildren(...choices.slice(0, MOST_CHOICES).map(({ text, weight, className, changes }) =>
      button(className, () => {
        this.close();
        this.choose({ ...ALL_THREADS, ...changes });
      }, element("span", "", text), element("span", "quiet", percent(weight, whole)))));
    byId("thread-rest").textContent = rest > 0 ? `${formatCount(rest)} more; type a name or an id` :
      choices.length ? "" : "No thread has that name or id";
  }

  close() {
    this.box.open = false;
    this.box.querySelector("summary").focus();
  }

  press(event) {
    const stops = [this.search, ...byId("thread-list").children];
    const place = stops.indexOf(event.target);
    const action = this.box.open && {
      Escape: () => this.close(),
      ArrowDown: () => stops[place + 1]?.focus(),
      ArrowUp: () => stops[place - 1]?.focus(),
      Enter: place === 0 && (() => stops[1]?.click()),
    }[event.key];

    if (action) {
      event.preventDefault();
      action();
    }
  }
}
