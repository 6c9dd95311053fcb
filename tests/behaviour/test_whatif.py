"""What `causal whatif` and `causal run --faster` say beside their figures."""
import json
import re

import pytest
from hotspots_support import prose
from pipeline_support import Pipeline, pipeline

CONTENTION = 32


def with_tested_change(folder):
    profile = Pipeline(folder)
    profile.add("points", ["item", "throughput", profile.items, 0, False])
    for _ in range(20):
        profile.window([], 0, 0)
        profile.window(["main"], 20, 0)
    profile.tables["groups"][0] = ["changes", 0, 0, "", "", 0, "handle=20"]
    profile.append_to(folder / "profile.causal")


@pytest.mark.parametrize("target, cure", [
    ("thread:reader", 'The kinds of thread are "main", "writer".'),
    ("parse@thread=reader", "The kinds of thread are"),
    ("app.c:11", "time of its own is app.c:8. For a line that calls your own code, write "
                 "FUNCTION@caller=app.c:11."),
    ("../app.c", 'without "../"'),
    ("main > handle", "write FUNCTION@caller=CALLER"),
    ("pares", "`causal hotspots` name what ran")])
def test_a_target_without_samples_gets_its_own_cure(causal, target, cure):
    pipeline(causal.folder)
    assert cure in causal("whatif", "--faster", f"{target}=50", status=1).stderr
    warning, = causal.json("whatif", "--faster", f"{target}=50", "--faster", "parse=5")["warnings"]
    assert cure in warning


def test_a_folder_needs_its_slash(causal):
    pipeline(causal.folder)
    name = causal.folder.name
    assert f"write {name}/ with" in causal("whatif", "--faster", f"{name}=50", status=1).stderr
    causal("whatif", "--faster", f"{name}/=50")


def test_version_1_is_why_a_thread_is_unknown(causal):
    old = causal.root / "tests/samples/version-1.causal"
    assert "version 1" in causal("whatif", "--faster", "thread:main=50", old, status=1).stderr


def test_a_change_without_its_flag_is_not_taken_for_a_profile(causal):
    pipeline(causal.folder)
    done = causal("whatif", "--faster", "parse=50", "checksum=50", status=2)
    assert "put --faster before it" in done.stderr
    (causal.folder / "profile.causal").rename(causal.folder / "threads=4")
    causal("whatif", "--faster", "parse=50", "threads=4")


def test_whatif_says_which_kind_of_experiment_it_rests_on(causal):
    pipeline(causal.folder)
    assert "with virtual speedups" in prose(causal("whatif", "--faster", "parse=50").stdout)


def test_whatif_gives_the_warnings_of_the_runs(causal):
    pipeline(causal.folder)
    text = '"item" began 9 times but ended 900 times, so its latency is wrong.'
    with (causal.folder / "profile.causal").open("a") as file:
        print(json.dumps({"type": "notes", "run": "profile.causal1", "first": 0,
                          "rows": [["unbalanced-point", text]]}), file=file)
    assert text in causal.json("report")["warnings"]
    assert text in causal.json("whatif", "--faster", "parse=50")["warnings"]


def test_whatif_says_when_the_mean_stands_for_a_percentile(causal):
    pipeline(causal.folder)
    warning, = causal.json("whatif", "--faster", "parse=50", "--metric", "p99")["warnings"]
    assert "has no percentiles" in warning


def test_whatif_names_a_point_that_it_has_no_figure_for(causal):
    profile = Pipeline(causal.folder)
    for name in "item", "page":
        profile.add("points", [name, "throughput", profile.items, 0, False])
    for _ in range(20):
        for names, speedup in ([], 0), (["main"], 20), ([], 0), (["writer"], 20):
            profile.window(names, speedup, 0)
            if names == ["main"]:
                del profile.experiments[-1][4][1]
    profile.tables["groups"] = [["changes", 0, 0, "", "", 0, f"{name}=20"]
                                for name in ("handle", "writer")]
    profile.append_to(causal.folder / "profile.causal")
    answer = causal.json("whatif", "--faster", "handle=20")
    assert [point["name"] for point in answer["points"]] == ["item"]
    assert any('"page", so it has no figure' in warning for warning in answer["warnings"])


def test_a_tested_change_is_the_answer_of_a_report(causal):
    with_tested_change(causal.folder)
    text = prose(causal("report").stdout)
    assert re.match(r"The run tested handle=20: it saves (19|20)\.\d%", text)
    assert "no predictions" not in text and "Warning" not in text
    assert causal.json("report")["summary"].startswith("The run tested")
    text = prose(causal("whatif").stdout)
    assert text.startswith("The change that the run tested: --faster handle=20 Saves")
    assert "Warning" not in text


def test_a_doubt_names_its_lock_once_and_everywhere(causal):
    profile = Pipeline(causal.folder).run()
    profile.add_time(0, [("main", 21), ("handle", 12), ("pthread_mutex_lock", 0)], 200, "wait")
    for sample in profile.tables["samples"]:
        sample[9] = CONTENTION
    for experiment in profile.experiments:
        experiment[3] = CONTENTION
    profile.append_to(causal.folder / "profile.causal")
    place = "The lock is taken at app.c:"
    for words in ["report"], ["whatif", "--faster", "parse=50"]:
        text = prose(causal(*words).stdout)
        assert (text.count("fight over a lock"), text.count(place)) == (1, 1)
    doubt, = causal.json("report")["points"][0]["lines"][0]["doubts"]
    assert place in doubt["text"]


@pytest.mark.parametrize("target", ["absent", "thread:absent", "main@caller=absent"])
def test_a_run_names_the_target_that_it_never_met(runner, target):
    said = runner.run("--duration", 0.3, "--faster", f"{target}=50", "--faster", "everything=0",
                      "---", runner.program("paces"))
    assert f"No sample fell in {target}, so --faster" in said
    assert "whole periods" not in said


def test_a_lock_is_named_where_it_is_used_and_not_in_its_class(causal):
    profile = Pipeline(causal.folder).run()
    profile.add_time(0, [("main", 21), ("Mutex::lock", 1), ("pthread_mutex_lock", 0)], 900, "wait")
    frame, = [frame for frame in profile.tables["frames"] if frame[0] == "Mutex::lock"]
    frame[1], frame[6] = profile.add("files", ["/mutex.h", ""]), True
    for sample in profile.tables["samples"]:
        sample[9] = CONTENTION
    profile.append_to(causal.folder / "profile.causal")
    assert "The lock is taken at app.c:21." in prose(causal("report").stdout)
