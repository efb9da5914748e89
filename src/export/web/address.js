// Keeps a view in the page's address, so that it survives a reload, can be sent, and follows Back and Forward.
/* exported Address */
"use strict";

// A state is an object of strings. Anyone may have written them, so they are only compared, or shown as text.
class Address {
  constructor(show) {
    this.show = show;
    this.read();
    window.addEventListener("popstate", () => {
      this.read();
      show(this.state);
    });
  }

  read() {
    this.state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    this.lastTopic = null;
  }

  // An empty value removes its key.
  changed(changes) {
    return Object.fromEntries(Object.entries({ ...this.state, ...changes })
      .filter(([, value]) => (value ?? "") !== "").map(([key, value]) => [key, String(value)]));
  }

  // Shows a view that is still being chosen.
  preview(changes) {
    this.show(this.changed(changes));
  }

  // Changes that follow each other on one topic, such as the letters of a search, are one step for Back.
  go(changes, topic = null) {
    const before = new URLSearchParams(this.state).toString();

    this.state = this.changed(changes);
    this.show(this.state);
    const after = new URLSearchParams(this.state).toString();
    if (after !== before) {
      history[topic && topic === this.lastTopic ? "replaceState" : "pushState"](null, "", `#${after.replace(/%2C/g, ",")}`);
      this.lastTopic = topic;
    }
  }
}
