"""`causal diff`."""
import pytest
from hotspots_support import MS, Run, by, parser, prose


def improved(folder, kind="throughput", name="item", **options):
    """The parser without most of `hash`: a visit takes 30% less. It made twice the visits."""
    run = Run(folder, build="two", started=2, **options)
    run.samples("main:35;parse:5;hash:2i", 200)
    run.samples("main:35;parse:7;scan", 300)
    run.samples("main:35;parse:0", 100)
    run.samples("start_thread;flush:31;write", 600, "kernel")
    run.samples("start_thread;flush:31;write;k vfs_write", 200, "kernel")
    run.test("hash", 2, 200, 0.07)
    run.test("parse", 7, 300, 0.107)
    run.measure(name, kind, period=MS * 7 // 10, visits=2000)
    return run


@pytest.fixture
def pair(causal):
    parser(causal.folder).append_to(causal.folder / "before")
    improved(causal.folder).append_to(causal.folder / "after")
    return causal


def test_the_real_change_has_an_interval_and_positive_is_better(pair):
    [point] = pair.json("diff", "before", "after")["points"]
    assert point["verdict"] == "better"
    assert 29 < point["change"]["low"] < point["change"]["program_speedup"]
    assert point["change"]["program_speedup"] < point["change"]["high"] < 31
    assert point["throughput"]["gain"] == pytest.approx(42.9, abs=1)
    [point] = pair.json("diff", "after", "before")["points"]
    assert point["verdict"] == "worse"
    assert point["change"]["program_speedup"] == pytest.approx(-42.9, abs=1)


def test_only_the_changed_function_is_named_though_every_share_moved(pair):
    found = pair.json("diff", "before", "after")
    assert found["function_unit"] == "ns_per_visit"
    assert [(row["function"], row["before"], row["after"]) for row in found["functions"]
            if row["verdict"] != "no clear change"] == [("hash", 400_000, 100_000)]
    text = pair("diff", "before", "after").stdout
    assert "-300 us" in text and "vfs_write" not in text


def test_the_bottleneck_moved(pair):
    bottleneck = pair.json("diff", "before", "after")["bottleneck"]
    assert bottleneck["moved"]
    assert [bottleneck[role]["function"] for role in ("before", "after", "former")] == [
        "hash", "parse", "hash"]
    assert bottleneck["former"]["program_speedup"] == pytest.approx(7, abs=1)


def test_a_profile_does_not_differ_from_itself(pair):
    found = pair.json("diff", "before", "before")
    assert {row["verdict"] for row in found["points"] + found["functions"]} == {"no clear change"}
    assert not found["bottleneck"]["moved"]


def test_one_profile_with_two_builds(causal):
    parser(causal.folder).append_to(causal.folder / "profile.causal")
    assert "only one build" in causal("diff", status=1).stderr
    improved(causal.folder).append_to(causal.folder / "profile.causal")
    found = causal.json("diff")
    assert found["points"][0]["verdict"] == "better"
    assert not any("nother build" in warning for warning in found["warnings"])
    backwards = causal.json("diff", "--before-build", found["after"]["build"])
    assert backwards["points"][0]["verdict"] == "worse"
    assert found["before"]["build"] in causal("diff", "--after-build", "z", status=1).stderr


def test_latency(causal):
    before = parser(causal.folder)
    before.measure("request", "latency")
    before.append_to(causal.folder / "before")
    improved(causal.folder, "latency", "request").append_to(causal.folder / "after")
    points = by("name", causal.json("diff", "before", "after")["points"])
    assert points["request"]["change"]["program_speedup"] == pytest.approx(30, abs=1)
    assert points["request"]["throughput"] is None
    assert points["item"]["after"] is None and points["item"]["change"] is None
    assert "on one side only" in causal("diff", "before", "after").stdout


def test_unlike_conditions_are_pointed_out(pair):
    improved(pair.folder, name="other", host="far", command=("./app", "-j8")).append_to(
        pair.folder / "unlike")
    text = prose(pair("diff", "before", "unlike").stdout)
    for words in ("different machines", "different arguments", "No point was measured on both",
                  "per launch"):
        assert words in text


def test_coz_profiles(causal):
    for name, visits in (("before.coz", 100), ("after.coz", 125)):
        (causal.folder / name).write_text("startup\ttime=1\n" + "".join(
            f"experiment\tselected=a.c:1\tspeedup=0.00\tduration={500 * MS + step * MS}"
            f"\tselected-samples=100\nthroughput-point\tname=item\tdelta={visits}\n"
            for step in range(10)))
    [point] = causal.json("diff", "before.coz", "after.coz")["points"]
    assert point["change"]["program_speedup"] == pytest.approx(20, abs=0.01)


def test_folded_stacks_compare_by_share(causal):
    (causal.folder / "before").write_text("main;old 500\nmain;same 500\n")
    (causal.folder / "after").write_text("main;new 1000\nmain;same 1000\n")
    found = causal.json("diff", "before", "after")
    assert found["function_unit"] == "percent"
    assert {row["function"]: row["difference"] for row in found["functions"]} == {
        "old": -50, "new": 50, "same": 0}


def test_mistakes_name_their_cure(pair):
    assert "causal merge" in pair("diff", "before", "after", "after", status=2).stderr
    assert "--point" in pair("diff", "before", "after", "--point", "x", status=1).stderr
    assert "missing" in pair("diff", "before", "missing", status=1).stderr
