"""For a script that sets perf_db_export_mode: turns samples into the rows of perf's numbered tables."""
from __future__ import annotations

import os
from collections import defaultdict
from typing import Any

MACHINE, HOST_PID, NO_BRANCH = 1, -1, 0
NO_CPU = 0xffffffff


def signed(number: int) -> int:
    """Databases have no unsigned numbers."""
    return number - (number >> 63 << 64)


class Tables:
    def __init__(self, script: dict[str, Any]) -> None:
        self.script = script
        self.ids: defaultdict[str, dict[object, int]] = defaultdict(dict)
        self.sample_count = 0

    def add(self, table: str, *row: object) -> None:
        handler = self.script.get(f"{table}_table")
        if handler:
            handler(*row)

    def number(self, table: str, key: object, *row: object) -> int:
        """The id of the row with this key. A new one is added."""
        known = self.ids[table]
        if key not in known:
            known[key] = len(known) + 1
            self.add(table, known[key], *row)
        return known[key]

    def thread(self, pid: int, tid: int) -> int:
        known = self.ids["thread"]
        process = known.get((pid, pid), len(known) + 1) if pid == tid else self.thread(pid, pid)
        return self.number("thread", (pid, tid), MACHINE, process, pid, tid)

    def dso(self, path: str, build_id: str = "") -> int:
        return self.number("dso", path, MACHINE, os.path.basename(path), path, build_id)

    def symbol(self, entry: dict[str, Any]) -> int:
        """Of an entry of a call chain; 0 if it has none."""
        if "sym" not in entry or "dso" not in entry:
            return 0
        symbol, dso = entry["sym"], self.dso(entry["dso"])
        return self.number("symbol", (dso, symbol["start"], symbol["name"]), dso, signed(symbol["start"]),
                           signed(symbol["end"]), symbol["binding"], symbol["name"])

    def call_path(self, chain: list[dict[str, Any]]) -> int:
        path = self.number("call_path", None, 0, 0, 0)
        for entry in reversed(chain):
            symbol = self.symbol(entry)
            address = 0 if symbol else signed(entry["ip"])
            path = self.number("call_path", (path, symbol, address), path, symbol, address)
        return path

    def leaf(self, event: dict[str, Any]) -> dict[str, Any]:
        """As an entry of a call chain. Without a chain, the symbol's end and binding are not known."""
        for entry in event["callchain"]:
            if entry["ip"] == event["sample"]["ip"] and entry.get("sym", {}).get("name") == event.get("symbol"):
                return dict(entry)
        if "symbol" not in event:
            return {}
        start = event["sample"]["ip"] - event["symoff"]
        if not event["dso"].startswith("[kernel"):
            start += event["map_pgoff"] - event["dso_map_start"]
        return {"dso": event["dso"], "sym": {"start": start, "end": 0, "binding": 0, "name": event["symbol"]}}

    def process_event(self, event: dict[str, Any]) -> None:
        sample = event["sample"]
        if not self.sample_count:
            self.add("branch_type", NO_BRANCH, "no branch")
            self.add("machine", MACHINE, HOST_PID, "")
        evsel = self.number("evsel", event["ev_name"], event["ev_name"])
        thread = self.thread(sample["pid"], sample["tid"])
        comm = self.number("comm", (thread, event["comm"]), event["comm"], thread, sample["time"], 0)
        self.number("comm_thread", (comm, thread), comm, thread)
        dso = self.dso(event["dso"], event.get("dso_bid", "")) if "dso" in event else 0
        symbol = self.symbol(self.leaf(event))
        path = self.call_path(event["callchain"]) if self.script.get("perf_db_export_callchains") else 0
        self.sample_count += 1
        self.add("sample", self.sample_count, evsel, MACHINE, thread, comm, dso, symbol, event.get("symoff", 0),
                 signed(sample["ip"]), sample["time"], -1 if sample["cpu"] == NO_CPU else sample["cpu"], 0, 0, 0,
                 signed(sample["addr"]), sample["period"], sample["weight"], sample["transaction"], sample["datasrc"],
                 NO_BRANCH, 0, path, 0, 0, 0, signed(sample["id"]), signed(sample["stream_id"]), sample["ins_lat"])

    def handlers(self) -> dict[str, Any]:
        """They stand in for the script's own, which perf does not call in this mode."""
        return {"process_event": self.process_event, "trace_end": self.script.get("trace_end"),
                "trace_unhandled": lambda name, context, fields, event: self.process_event(event)}
