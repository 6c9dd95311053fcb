"""Live predictions are right in sign and rough size. Each test runs until the intervals are clear
of no gain, or apart, so load only makes it longer. A wrong prediction runs out of time."""
import json
import shutil
import time

import pytest
from run_support import line, running_in, wait_until

DIGEST, DECOY = line("digest", "paces.c"), line("decoy", "paces.c")


@pytest.fixture
def runner(tmp_path, tmp_path_factory):
    with running_in(tmp_path, tmp_path_factory.getbasetemp() / "paces") as made:
        yield made


def ask(runner, *changes):
    """What whatif says of the first point, or None while it cannot."""
    words = [word for change in changes for word in ("--faster", change)]
    done = runner("whatif", "--json", *words, status=None)
    return json.loads(done.stdout)["points"][0] if done.returncode == 0 else None


def surely_gains(answer):
    """Looking again and again, one would sooner or later find a narrow interval that misses."""
    return answer and answer["low"] > 10 and answer["high"] - answer["low"] < 40


def are_apart(first, second):
    """In either order."""
    return first and second and (first["low"] > second["high"] or second["low"] > first["high"])


def run_until(runner, is_clear, *words):
    def looks_clear():
        time.sleep(0.3)  # looking is load too
        return runner.totals()["wall_ns"] > 1.5e9 and is_clear()
    # Load may turn the run to slowdowns as it ends, and so void what was clear.
    for _ in range(3):
        (runner.folder / "profile.causal").unlink(missing_ok=True)
        process = runner.start("--max-slowdown", 100, *words)
        wait_until(looks_clear, 110)
        runner.stop(process)
        if is_clear():
            return


@pytest.mark.parametrize("mode, point", [("point", "round"), ("none", "work")])
def test_the_line_that_sets_the_pace_is_told_from_a_hotter_one(runner, mode, point):
    run_until(runner, lambda: are_apart(ask(runner, f"{DIGEST}=50"), ask(runner, f"{DECOY}=50")),
              "---", runner.program("paces"), mode)
    found, = runner.json("report")["points"]
    gains = {(row["kind"], row["location"].rpartition("/")[2]): row["impact"]["program_speedup"]
             for row in found["lines"]}
    assert found["name"] == point and found["lines"][0]["location"].endswith(DIGEST)
    assert gains["line", DIGEST] > gains["line", DECOY] + 10
    assert {"line", "function", "file", "thread"} <= {kind for kind, _ in gains}
    asked = ask(runner, f"{DIGEST}=50")["program_speedup"]
    assert asked == pytest.approx(gains["line", DIGEST], abs=0.1)
    assert ask(runner, "everything=50")["program_speedup"] > 10
    assert "Saves " in runner("whatif", "--faster", "digest=30").stdout


def test_a_spinning_thread_turns_the_run_to_real_slowdowns(runner):
    run_until(runner, lambda: surely_gains(answer := ask(runner, f"{DIGEST}=50"))
              and answer["method"] == "slowdown", "---", runner.program("paces"), "spin")
    assert ask(runner, f"{DIGEST}=50")["program_speedup"] > 10
    assert any("real slowdowns" in warning for warning in runner.json("report")["warnings"])


def test_a_run_tests_the_very_change_that_it_is_given(runner):
    change = "digest@caller=main=40"
    run_until(runner, lambda: surely_gains(ask(runner, change)), "--faster", change,
              "---", runner.program("paces"))
    answer = runner.json("whatif")
    assert answer["changes"] == [{"target": "digest@caller=main", "percent": 40, "sampled": True}]
    assert answer["points"][0]["basis"] == "own" and answer["points"][0]["program_speedup"] > 10
    assert "no experiment" in runner("whatif", "--faster", f"{DECOY}=50", status=1).stderr


def test_a_run_is_added_to_a_profile_of_version_1(runner):
    shutil.copy(runner.root / "tests/samples/version-1.causal", runner.folder / "profile.causal")
    runner.run("--duration", 0.2, "---", runner.program("paces"))
    assert [record["version"] for record in runner.records("run")] == [1, 2]
    assert runner("merge", "profile.causal").stderr.startswith("causal: the result holds 2 runs")


def test_version_2_opens_whole(causal):
    sample = causal.root / "tests/samples/version-2.causal"
    merged = causal("merge", sample)
    assert merged.stderr == "causal: the result holds 1 run.\n"
    report = causal.json("report", sample)
    assert json.loads(causal("report", "--json", "-", input=merged.stdout).stdout)["points"] \
        == report["points"]
    best = report["points"][0]["lines"][0]
    assert best["location"].endswith("paces.c:14") and 40 < best["impact"]["program_speedup"] <= 50


@pytest.mark.parametrize("words, status, message", [
    ([], 2, "needs a change"),
    (["--faster", "digest"], 2, "does not say how much faster"),
    (["--faster", "paces.c:9-2=50"], 2, "is not a target"),
    (["--faster", "digest=50", "--metric", "p42"], 2, "p42"),
    (["--faster", "absent\x1b[2J=50"], 1, "no sample fell in absent"),
    (["--faster", "digest=50", "--point", "absent"], 1, "absent")])
def test_whatif_names_what_is_wrong(causal, words, status, message):
    done = causal("whatif", *words, causal.root / "tests/samples/version-2.causal", status=status)
    assert message in done.stderr and "\x1b" not in done.stderr


@pytest.mark.parametrize("words, message", [
    (["--faster", "main=0"], "changes nothing"),
    ([word for percent in range(1, 12) for word in ("--faster", f"main={percent}")], "can test 10"),
    (["--job", "solver", "--fixed-line", "a.c:1"], "by the clock")])
def test_run_refuses_what_it_cannot_test(causal, words, message):
    assert message in causal("run", *words, "---", "true", status=None).stderr
    assert not (causal.folder / "profile.causal").exists()
