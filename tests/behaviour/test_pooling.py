"""Runs that are reported together: launches of one job, and runs of version 1."""
import json

import pytest
from pipeline_support import Pipeline

SECOND = 10 ** 9
SLOTS = 60


def add_rank(path, name, host, second):
    """Six seconds of a job in which every other slot slows all code by a fifth."""
    profile = Pipeline(path.parent, {"main": {(("main", 21),): 1000}}, items=6000)
    profile.add("points", ["item", "throughput", profile.items, 0, False])
    group = profile.add("groups", ["all", 0, 0, "", "", 0, ""]) + 1
    for slot in range(SLOTS):
        slows = slot % 2
        cost = 50_000_000 + 5_000_000 * slows + 1000 * (slot % 7)
        profile.experiments.append([None, 20 * slows, slot * SECOND // 10, 0,
                                    [[0, 50, cost, cost, 0]], group * slows, bool(slows),
                                    10 * second + slot, 20_000_000 * slows])
    profile.wall_ns = SLOTS * SECOND // 10
    made = path.parent / "rank"
    profile.append_to(made)
    with path.open("a") as file:
        for record in map(json.loads, made.read_text().splitlines()):
            record["run"] = name
            if record["type"] == "run":
                record.update(job="solver", host=host, started_unix_ns=second * SECOND)
            print(json.dumps(record), file=file)
    made.unlink()


def test_two_launches_under_one_name_agree_with_one(causal):
    path = causal.folder / "profile.causal"
    saved = []
    for second in 100, 200:
        for host in "a", "b":
            add_rank(path, f"{host}{second}", host, second)
        answer = causal.json("whatif", "--faster", "main=10")
        saved.append(answer["points"][0]["program_speedup"])
        assert not any("clocks" in warning for warning in answer["warnings"])
    assert saved[0] > 1 and saved[1] == pytest.approx(saved[0], rel=0.05)


def test_a_host_whose_clock_is_off_is_named(causal):
    for host, second in ("a", 100), ("b", 101):
        add_rank(causal.folder / "profile.causal", host, host, second)
    for words in ["report"], ["whatif", "--faster", "main=10"]:
        assert any("clocks of a and b seem to be 1000 ms apart" in warning
                   for warning in causal.json(*words)["warnings"])


def test_a_run_of_version_1_does_not_shrink_the_shares_of_functions(causal):
    def shares():
        return {row["label"]: row["share"] for row in causal.json("report")["points"][0]["lines"]}
    path = causal.folder / "profile.causal"
    Pipeline(causal.folder).run().append_to(path)
    alone = shares()
    old = Pipeline(causal.folder, seed=2)
    del old.tables["kinds"], old.tables["groups"]
    old.tables["samples"] = [row[:7] for row in old.tables["samples"]]
    old.append_to(path)
    assert shares() == pytest.approx(alone)
