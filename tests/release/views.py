"""What the views for people show, apart from how they draw it: {(scope, stack): weight}.

A scope is a thread or an event. A stack is a tuple of names, the outermost first.
"""
import json
import re
from collections import Counter
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def svg_stacks(text):
    stacks, path = Counter(), []
    for frame in ElementTree.fromstring(text).iterfind(f".//{SVG}g[@data-weight]"):
        path[int(frame.get("data-depth")):] = [frame.findtext(f"{SVG}title").split("\n")[0]]
        stacks["all", tuple(path)] += int(frame.get("data-weight"))
        if len(path) > 1:
            stacks["all", tuple(path[:-1])] -= int(frame.get("data-weight"))
    return stacks


def firefox_stacks(text):
    profile, stacks, paths = json.loads(text), Counter(), {None: ()}
    shared = profile["shared"]
    for index, (prefix, frame) in enumerate(zip(shared["stackTable"]["prefix"], shared["stackTable"]["frame"])):
        name = shared["stringArray"][shared["funcTable"]["name"][shared["frameTable"]["func"][frame]]]
        paths[index] = (*paths[prefix], name)
    for thread in profile["threads"]:
        samples = thread["samples"]
        scope = f"version {profile['meta']['preprocessedProfileVersion']}, {thread['name']} {thread['tid']}"
        for stack, weight in zip(samples["stack"], samples["weight"] or [1] * samples["length"], strict=True):
            stacks[scope, paths[stack]] += weight
    return stacks


def speedscope_stacks(text):
    document, stacks = json.loads(text), Counter()
    names = [frame["name"] for frame in document["shared"]["frames"]]
    for profile in document["profiles"]:
        scope = f"{document['$schema']}, {profile['name']} in {profile['unit']}"
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            stacks[scope, tuple(names[frame] for frame in stack)] += weight
    return stacks


def html_stacks(text):
    """The page's data is private to it, so this reader must follow it as it changes."""
    assert text.startswith("<!DOCTYPE html>")
    data = json.loads(re.search('<script type="application/json" id="data">(.*?)</script>', text, re.DOTALL)[1])
    stacks, paths = Counter(), [()]
    for distance, label in zip(data["tree"][::2], data["tree"][1::2]):
        paths.append((*paths[-distance], data["labels"][label][0]))
    # The events that have states are not the recording's own, and come beside them.
    for event in (event for event in data["events"] if "states" not in event):
        for node, samples, period in zip(*(event["tallies"][column::4] for column in (1, 2, 3))):
            stacks[f"{event['name']} samples", paths[node]] += samples
            stacks[f"{event['name']} period", paths[node]] += period
    return stacks


READERS = {"svg": svg_stacks, "firefox": firefox_stacks, "speedscope": speedscope_stacks, "html": html_stacks}


def stack_lines(view, text):
    """A line for each stack, much as the folded format has."""
    stacks = +READERS[view](text)
    return "".join(sorted(f"{scope}: {';'.join(stack)} {weight}\n" for (scope, stack), weight in stacks.items()))


def total_lines(view, text):
    totals = Counter()
    for (scope, _), weight in READERS[view](text).items():
        totals[scope] += weight
    return "".join(sorted(f"{scope}: {total}\n" for scope, total in totals.items() if total))
