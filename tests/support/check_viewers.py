"""check_viewers.py firefox|trace FILE: holds an export to its format's rules, and lists it.

A line is a name, a thread, the milliseconds that it took, any waker, and any stack.
"""
import collections
import json
import sys

META = {"version": int, "startTime": float, "interval": float, "stackwalk": int, "debug": int,
        "gcpoison": int, "asyncstack": int, "processType": int, "categories": list,
        "markerSchema": list, "shutdownTime": type(None)}
COLORS = "transparent purple green orange yellow lightblue blue brown magenta red lightred " \
    "darkgrey grey".split()


def rows(table):
    assert all(len(row) == len(table["schema"]) for row in table["data"])
    return [{key: row[place] for key, place in table["schema"].items()} for row in table["data"]]


def firefox(profile):
    meta = profile["meta"]
    assert all(isinstance(meta[key], kind) for key, kind in META.items()) and meta["interval"] > 0
    assert all(profile[key] == [] for key in ("libs", "pausedRanges", "processes"))
    assert all(each["color"] in COLORS and each["subcategories"] for each in meta["categories"])
    assert any(each["color"] == "grey" for each in meta["categories"])
    for thread in profile["threads"]:
        firefox_thread(thread, meta)


def firefox_thread(thread, meta):
    assert isinstance(thread["pid"], int) and isinstance(thread["tid"], int)
    strings, frames, stacks = thread["stringTable"], rows(thread["frameTable"]), []
    assert all(frame["category"] < len(meta["categories"]) for frame in frames)
    for node in rows(thread["stackTable"]):
        name = strings[frames[node["frame"]]["location"]].split(" (in ")[0]
        assert not name.startswith("0x")
        stacks.append(name if node["prefix"] is None else f"{name} <- {stacks[node['prefix']]}")
    samples = rows(thread["samples"])
    assert [each["time"] for each in samples] == sorted(each["time"] for each in samples)
    for sample in samples:
        print("sample", thread["name"], stacks[sample["stack"]])
    fields = {each["name"]: [field["key"] for field in each["data"]]
              for each in meta["markerSchema"]}
    for marker in rows(thread["markers"]):
        data = marker["data"]
        assert marker["phase"] == 1 and 0 <= marker["startTime"] <= marker["endTime"]
        assert all(key in data for key in fields[data["type"]])
        [cause] = rows(data["stack"]["samples"])
        print(strings[marker["name"]], thread["name"],
              round(marker["endTime"] - marker["startTime"]), data["waker"], stacks[cause["stack"]])


def trace(profile):
    events = profile["traceEvents"]
    assert all(event["ph"] in "XiMbe" and {"name", "pid", "tid"} <= event.keys()
               for event in events)
    names = {(event["pid"], event["tid"]): event["args"]["name"]
             for event in events if event["name"] == "thread_name"}
    begun, ended = ([(each["cat"], each["id"]) for each in events if each["ph"] == phase]
                    for phase in "be")
    assert begun == ended and len(set(begun)) == len(begun)
    ends = collections.defaultdict(list)
    slices = (event for event in events if event["ph"] == "X")
    for event in sorted(slices, key=lambda each: (each["ts"], -each["dur"])):
        track, start = (event["pid"], event["tid"]), round(event["ts"] * 1000)
        end = start + round(event["dur"] * 1000)
        ends[track] = [outer for outer in ends[track] if outer > start]
        assert all(end <= outer for outer in ends[track]), f"{event} does not nest"
        ends[track].append(end)
        print(event["name"], names[track], round(event["dur"] / 1000),
              event["args"].get("waker", ""), event["args"].get("stack", ""))


with open(sys.argv[2]) as file:
    {"firefox": firefox, "trace": trace}[sys.argv[1]](json.load(file))
