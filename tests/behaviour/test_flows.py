"""Flows, from the macros in a real program to `causal flows`."""
import json
import subprocess

import pytest
from conftest import Causal

PROGRAMS = "tests/programs/flows"
REQUESTS = 1500


@pytest.fixture(scope="module")
def journey(tmp_path_factory):
    causal = Causal(tmp_path_factory.mktemp("journey"))
    program = causal.compile(f"{PROGRAMS}/flow_journey.c")
    # Load may turn the run to slowdowns as it ends, and so leave too few requests for a p90.
    for _ in range(4):
        (causal.folder / "profile.causal").unlink(missing_ok=True)
        causal("run", "--fixed-line", work_line(), "--speedups", "0,50", "---", program, REQUESTS)
        if any(point["lines"] for point in causal.json("report", "--metric", "p90")["points"]):
            break
    return causal


def work_line():
    lines = (Causal.root / PROGRAMS / "flow_journey.c").read_text().splitlines()
    return next(f"flow_journey.c:{n}" for n, text in enumerate(lines, 1) if "the work" in text)


def chain(flow):
    return [(step["name"], step["count"], [after["step"] for after in step["next"]])
            for step in flow["steps"]]


def test_a_flow_crosses_processes(journey):
    flow = journey.json("flows")["flows"][0]
    assert (flow["name"], flow["begins"], flow["ends"]) == ("request", REQUESTS, REQUESTS)
    assert chain(flow) == [("(begin)", REQUESTS, ["accept"]), ("accept", REQUESTS, ["serve"]),
                           ("serve", REQUESTS, [None])]
    assert len(flow["slowest"]) == 10
    for slow in flow["slowest"]:
        begin, accept, serve = slow["steps"]
        assert begin["pid"] == accept["pid"] != serve["pid"]
        assert serve["start_ns"] + serve["running_ns"] == slow["latency_ns"]


def test_samples_carry_their_step(journey):
    serve = journey.json("flows")["flows"][0]["steps"][2]
    assert serve["lines"][0]["location"].endswith(work_line())
    folded = journey("export", "--format", "folded", "--by-flow").stdout
    assert any("request" in line.split(";")[0] and "serve" in line for line in folded.splitlines())


def test_misuse_is_reported(journey):
    report = journey.json("flows", "--flow", "odd\033[31m")
    (flow,) = report["flows"]
    assert (flow["never_ended"], flow["ended_twice"], flow["steps_after_end"]) == (1, 1, 1)
    assert flow["latency"]["p99_ns"] is None
    text = " ".join(journey("flows").stdout.split())
    for phrase in ["never ended", "ended twice", "after the end", "too few for p50", "Slowest #3",
                   "Latency, experiments included"]:
        assert phrase in text
    assert "\033" not in text


@pytest.mark.parametrize("metric", ["mean", "p50", "p90"])
def test_a_flow_is_a_point_with_predictions(journey, metric):
    points = journey.json("report", "--metric", metric)["points"]
    (line,) = next(point for point in points if point["name"] == "request")["lines"]
    assert line["location"].endswith(work_line())
    impact = line["impact"]
    assert impact["low"] < impact["program_speedup"]
    assert impact["program_speedup"] < impact["high"] or impact["high"] == 100


def test_a_rare_flow_does_not_starve_a_point(causal):
    causal("run", "---", causal.compile(f"{PROGRAMS}/flow_once.c"))
    item = next(point for point in causal.json("report")["points"] if point["name"] == "item")
    assert "flow_once.c" in item["lines"][0]["location"]


def test_the_slowest_flows_become_a_trace(journey):
    events = json.loads(journey("export", "--format", "trace").stdout)["traceEvents"]
    assert sum(event["name"] == "serve" for event in events) == 10


def test_merging_keeps_flows(journey):
    journey("merge", "-o", "merged.causal", "profile.causal")
    assert journey.json("flows", "merged.causal") == journey.json("flows")


def test_bad_options_name_the_cure(journey):
    assert '"request"' in journey("flows", "--flow", "nothing", status=1).stderr
    assert "0 or more" in journey("flows", "--slowest", "-1", status=2).stderr


def test_a_profile_without_flows_says_how_to_get_some(causal):
    (causal.folder / "stacks.txt").write_text("main;work 3\n")
    assert "CAUSAL_FLOW_BEGIN" in causal("flows", "stacks.txt").stdout
    assert causal.json("flows", "stacks.txt")["flows"] == []


def test_scope_guards_follow_coroutines(causal):
    program = causal.compile(f"{PROGRAMS}/flow_guards.cc")
    assert subprocess.run([program], capture_output=True, check=True).stdout == b"555\n"
    assert causal("run", "---", program).stdout == "555\n"
    report = causal.json("flows")
    request, failure = report["flows"]
    assert chain(request) == [("(begin)", 5, ["parse"]), ("parse", 5, ["query"]),
                              ("query", 5, ["render"]), ("render", 5, ["reply"]),
                              ("reply", 5, [None])]
    assert chain(failure) == [("(begin)", 1, ["check"]), ("check", 1, [None])]
    assert report["warnings"] == []


def test_the_example_takes_both_its_paths(causal):
    causal("run", "---", causal.compile("examples/event_loop.c", "-luv"), 1)
    steps = causal.json("flows")["flows"][0]["steps"]
    assert [step["name"] for step in steps] == ["(begin)", "load", "fill cache", "render", "reply"]
