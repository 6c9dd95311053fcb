"""What a CI job asks of causal report: checks, Markdown and a compiler's messages."""
import re

import pytest

from report_support import Profile, server

CHECKS = ["--fail-on-no-prediction", "--fail-on-missing-point"]


def test_a_good_profile_passes_the_checks(causal):
    server(causal.folder)
    assert causal("report", *CHECKS).stdout == causal("report").stdout


def test_no_prediction_fails_only_when_asked(causal):
    server(causal.folder, points=())
    causal("report", "--fail-on-missing-point")
    failed = causal("report", "--json", "--fail-on-no-prediction", status=3)
    assert "no prediction" in failed.stderr and '"points": []' in failed.stdout


def test_a_point_that_was_never_found_fails_beside_one_that_was(causal):
    program = causal.compile("tests/programs/run/steady.c")
    causal("run", "--progress", "no_such_function", "---", program, 200, status=None)
    causal("report")
    assert "no_such_function" in causal("report", "--fail-on-missing-point", status=3).stderr


def test_a_point_that_was_never_reached_fails(causal):
    profile = Profile(causal.folder / "app.c")
    profile.add("points", ["idle", "throughput", 0, 0])
    profile.write(causal.folder / "profile.causal")
    assert '"idle" was never' in causal("report", "--fail-on-missing-point", status=3).stderr


def test_messages_lead_to_the_lines_that_would_gain(causal):
    server(causal.folder)
    found = re.findall(r"^(.*):(\d+): note: Save ", causal("report", "--messages").stdout, re.M)
    assert found == [("app.c", "2"), ("app.c", "12")]


def test_markdown_has_whole_tables_and_keeps_text_as_text(causal):
    profile = Profile(causal.folder / "app.c", "a = `b` | <img src=x>;\n")
    profile.line([("operator|", 1)], 5000, 0.2)
    profile.point("*<b>@all")
    profile.test_lines()
    profile.write(causal.folder / "profile.causal")
    text = causal("report", "--markdown", env={"COLUMNS": "40", "CLICOLOR_FORCE": "1"}).stdout
    table = re.search(r"\n\n((\|.*\n)+)\n", text)[1].splitlines()
    assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table}) == 1
    assert r"| `operator\|` | `` a = `b` \| <img src=x>; `` |" in table[2]
    assert r"\*\<b\>@" in text and "@all" not in text and "\033" not in text


def test_markdown_shows_a_command_as_code(causal):
    (causal.folder / "stacks.folded").write_text("main;work 9\n")
    assert " `causal run --- PROGRAM`." in causal("report", "--markdown", "stacks.folded").stdout


@pytest.mark.parametrize("forms", ["--json --markdown", "--messages --html a.html"])
def test_one_form_at_a_time(causal, forms):
    assert "one form" in causal("report", *forms.split(), status=2).stderr
