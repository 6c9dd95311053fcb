"""Bash completion offers what the command really has."""
import subprocess

import pytest

SCRIPT = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _causal; echo "${COMPREPLY[@]}"'


def completions(causal, *words):
    command = ["bash", "-c", SCRIPT, causal.root / "packaging/causal.bash", causal.command, *words]
    return subprocess.check_output(command, text=True).split()


@pytest.mark.parametrize("words, expected", [
    (["r"], ["run", "report"]),
    (["help", "me"], ["merge"]),
    (["run", "--fixed-l"], ["--fixed-line"]),
    (["run", "--outp"], ["--output"]),
    (["report", "--js"], ["--json"]),
    (["report", "prof"], []),
    (["run", "---", "./app", "--fixed-l"], []),
])
def test_completes(causal, words, expected):
    assert completions(causal, *words) == expected


def test_every_command_has_a_manual_page_and_an_example(causal):
    commands = [word for word in completions(causal, "") if not word.startswith("-")]
    assert "run" in commands
    for command in commands:
        assert f"*{command}*" in (causal.root / "docs/man/causal.1.scd").read_text()
        assert (causal.root / f"docs/man/causal-{command}.1.scd").exists()
        assert f"causal {command}" in causal(command, "--help").stdout.partition("Example")[2]
