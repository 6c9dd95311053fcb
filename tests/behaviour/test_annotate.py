"""`causal annotate`."""
import re

import pytest
from hotspots_support import SOURCE, by, parser, prose


@pytest.fixture
def profiled(causal):
    parser(causal.folder).append_to(causal.folder / "profile.causal")
    return causal


def only_file(causal, *words):
    [file] = causal.json("annotate", *words)["files"]
    return file


def test_a_function_has_samples_and_gain_per_line_and_line_zero(profiled):
    lines = by("line", only_file(profiled, "parse", "--context", 0)["lines"])
    assert {number: (line["self"]["samples"], line["inclusive"]["samples"])
            for number, line in lines.items()} == {0: (50, 50), 5: (0, 400), 6: (0, 100),
                                                   7: (0, 150)}
    assert lines[7]["text"] == "  scan(item);"
    assert lines[7]["gain"]["program_speedup"] == pytest.approx(7.5, abs=1)
    text = profiled("annotate", "parse").stdout
    assert "5.0% self and 60.0% inclusive" in text
    assert re.search(r"50 +5.0% +5.0% +0 +\(code that belongs to no line\)", text)


@pytest.mark.parametrize("name", ["app.c", "./app.c"])
def test_a_file_is_shown_around_its_samples(profiled, name):
    numbers = [line["line"] for line in only_file(profiled, name, "--context", 1)["lines"]]
    assert numbers == [*range(9), *range(30, 37)]
    text = profiled("annotate", name).stdout
    assert "...\n" in text and "2      return crc(text);" in text


def test_all_shows_every_line(profiled):
    lines = only_file(profiled, "hash", "--all")["lines"]
    assert [line["text"] for line in lines] == SOURCE.splitlines()


def test_off_cpu(profiled):
    lines = by("line", only_file(profiled, "flush", "--off-cpu")["lines"])
    assert [lines[number]["inclusive"]["share"] for number in (30, 31, 32)] == [60, 0, 20]


def test_changed_source_is_flagged_until_the_old_one_is_given(profiled):
    assert only_file(profiled, "parse")["source"] == "same"
    (profiled.folder / "old").mkdir()
    (profiled.folder / "app.c").rename(profiled.folder / "old/app.c")
    assert only_file(profiled, "parse")["source"] == "missing"
    (profiled.folder / "app.c").write_text("int shorter;\n")
    assert "has changed since the run" in prose(profiled("annotate", "parse").stdout)
    assert by("line", only_file(profiled, "parse")["lines"])[7]["inclusive"]["samples"] == 150
    assert only_file(profiled, "parse", "--source-dir", "old")["source"] == "same"


def test_names_may_leave_out_namespaces_and_template_arguments(causal):
    run = parser(causal.folder)
    run.samples("main:35;app::Table<std::pair<int, int> >::find<int>:12", 5)
    run.append_to(causal.folder / "profile.causal")
    for name in ("find", "Table::find", "app::Table::find"):
        assert causal.json("annotate", name)["self"]["samples"] == 5
    assert "Similar names: app::Table" in causal("annotate", "ind", status=1).stderr


def test_mistakes_name_their_cure(profiled):
    assert "needs a function" in profiled("annotate", status=2).stderr
    assert "hottest functions: hash" in profiled("annotate", "other.c", status=1).stderr
    assert "not on this machine" in prose(profiled("annotate", "--asm", "parse").stdout)
    assert "no line information" in prose(profiled("annotate", "scan").stdout)
