"""What `causal diff` measures, what it says was predicted, and its options for CI."""
import random
import re

import pytest

from hotspots_support import prose
from pipeline_support import Pipeline, scaled
from report_support import MS


def record(causal, name, stages=None, seed=1, cut_launches=0, **options):
    Pipeline(causal.folder, stages, seed=seed).run(**options).append_to(
        causal.folder / name, cut_launches)


def change(causal):
    return causal.json("diff", "before", "after")["points"][0]


@pytest.mark.parametrize("cut_launches", [0, 1])
def test_time_that_no_window_saw_counts(causal, cut_launches):
    """The windows alone say that 16% is saved. By the clock, stalls take most of that back."""
    record(causal, "before", cut_launches=cut_launches)
    record(causal, "after", scaled("parse", 54 / 70), stall_ns=75 * MS, cut_launches=cut_launches)
    assert change(causal)["change"]["program_speedup"] == pytest.approx(3.6, abs=1)


def test_predicted_stands_beside_real(causal):
    """Halving `parse` would save 35%, but that the writer takes over."""
    record(causal, "before")
    record(causal, "after", scaled("parse", 0.5))
    found = causal.json("diff", "before", "after")
    assert [cause["function"] for cause in found["causes"]["functions"]] == ["parse"]
    assert found["causes"]["faster"]["program_speedup"] == pytest.approx(30, abs=1)
    assert found["points"][0]["change"]["program_speedup"] == pytest.approx(30, abs=1)
    text = prose(causal("diff", "before", "after").stdout)
    assert re.match(r'The change saves [\d.]+% \(.*?\) of the time for each "item"', text)
    assert re.search(r"the faster code saves (29|30)\.\d% .* Really saved: (29|30)\.\d%", text)


@pytest.mark.parametrize("files, name", [(1, "300 small functions"), (300, "300 scattered")])
def test_a_change_spread_over_many_small_functions_is_predicted(causal, files, name):
    """No function has enough samples for its own change to be clear."""
    for side, micros in [("before", 3), ("after", 2)]:
        work = {((f"f{line}", line),): micros for line in range(1, 301)}
        profile = Pipeline(causal.folder, {"main": work}, "step();\n" * 300).run()
        for frame in profile.tables["frames"]:
            frame[1] = profile.add("files", [f"/{side}/part{frame[2] % files}.c", ""])
        profile.append_to(causal.folder / side)
    causes = causal.json("diff", "before", "after")["causes"]
    assert causes["functions"] == [] and [pool["count"] for pool in causes["together"]] == [300]
    assert causes["faster"]["program_speedup"] == pytest.approx(33.3, abs=2)
    assert name in causal("diff", "before", "after").stdout


def test_an_unclear_loss_is_not_called_a_saving(causal):
    record(causal, "before", points=["work"])
    record(causal, "after", scaled("checksum", 1.05), points=["work"])
    text = causal("diff", "before", "after").stdout
    assert re.match(r"No clear change in .*: 1\.\d% added", text)


def test_faster_code_that_does_not_matter_was_predicted_not_to(causal):
    record(causal, "before")
    record(causal, "after", scaled("writer", 0.5), seed=2)
    found = causal.json("diff", "before", "after")
    assert found["points"][0]["verdict"] == "no clear change"
    assert found["causes"]["faster"]["program_speedup"] == pytest.approx(0, abs=1)


def test_a_regression_fails_only_beyond_the_threshold_and_only_when_asked(causal):
    record(causal, "before")
    record(causal, "after", scaled("checksum", 1.4), seed=2)
    causal("diff", "before", "after")
    causal("diff", "before", "after", "--fail-on-regression", "15%")
    causal("diff", "after", "before", "--fail-on-regression", 0)
    failed = causal("diff", "before", "after", "--fail-on-regression", 5, "--messages", status=3)
    assert re.search(r"grew by 1[12]\.\d%", failed.stderr)
    assert re.search(r"^app.c:8: warning: checksum went from 300 us to 420 us per visit "
                     r"to .item., which should cost 1[12]", failed.stdout, re.MULTILINE)
    table = causal("diff", "before", "after", "--markdown").stdout
    assert "| `checksum` | `app.c:8` | 300 us |" in table
    assert "percentage" in causal("diff", "--fail-on-regression", "nan", status=2).stderr


def test_runs_that_scatter_are_no_regression(causal):
    drags = random.Random(3)
    for seed in range(4):
        record(causal, "before", seed=seed, drag=drags.gauss(0, 0.05))
        record(causal, "after", seed=seed + 10, drag=drags.gauss(0.02, 0.05))
    found = change(causal)
    assert found["verdict"] == "no clear change"
    assert found["change"]["high"] - found["change"]["low"] > 5


def test_with_no_point_whole_launches_compare(causal):
    record(causal, "before", points=["work"])
    record(causal, "after", scaled("parse", 5 / 7), points=["work"])
    assert change(causal)["change"]["program_speedup"] == pytest.approx(20, abs=1)
    assert "assumes that launches vary" in prose(causal("diff", "before", "after").stdout)
    record(causal, "cut", points=["work"], cut_launches=1)
    failed = causal("diff", "before", "cut", "--fail-on-regression", 5, status=3)
    assert "cut short" in prose(failed.stdout)


def test_a_slower_machine_is_no_regression_but_a_slower_function_is(causal):
    def stages(machine, first):
        return {"main": {((f"f{line}", line),): 100 * machine * (first if line == 1 else 1)
                         for line in range(1, 11)}}

    record(causal, "before", stages(1, 1), points=["work"])
    record(causal, "after", stages(1.2, 1), points=["work"])
    record(causal, "worse", stages(1, 3), points=["work"])
    passed = causal("diff", "before", "after", "--fail-on-regression", 5)
    assert "changed alike" in prose(passed.stdout) and "within its noise" in passed.stderr
    causal("diff", "before", "worse", "--fail-on-regression", 5, status=3)
