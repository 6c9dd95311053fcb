"""`causal run` stands in for the program: its status, streams, signals and terminal."""
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios

import pytest
from run_support import children_of, state_of, wait_until


@pytest.mark.parametrize("script, status", [
    ("exit 0", 0), ("exit 42", 42), ("kill -SEGV $$", -signal.SIGSEGV),
    ("kill -KILL $$", -signal.SIGKILL), ("kill -PIPE $$", -signal.SIGPIPE)])
def test_ends_as_the_program_does(runner, script, status):
    runner.run("---", "sh", "-c", f"ulimit -c 0; {script}", status=status)
    assert runner.totals()["finished"]


def test_statuses_of_its_own(runner):
    (runner.folder / "text").write_text("no program")
    assert "./absent" in runner.run("---", "./absent", status=127)
    assert "./text" in runner.run("---", "./text", status=126)
    assert "no program is named" in runner.run("-q", status=2)
    assert not (runner.folder / "profile.causal").exists()


@pytest.mark.parametrize("words", [["---"], ["--"], [], ["-qn", "1", "---"], ["-qn", "1"],
                                   ["--output=profile.causal"]])
def test_the_programs_words_are_its_own(runner, words):
    done = runner("run", *words, "printf", "%s|", "-n", "--", "---", "", "--help")
    assert done.stdout == "-n|--|---||--help|"


def test_streams_pass_through(runner):
    done = runner("run", "-q", "---", "sh", "-c", "cat; echo error >&2", input="in\n")
    assert (done.stdout, done.stderr) == ("in\n", "error\n")


@pytest.mark.parametrize("redirections", ["7</dev/null", "<&- >&- 2>&-", "2>&-"])
def test_program_gets_the_same_descriptors(runner, redirections):
    probe = "for n in 0 1 2 3 4 5 6 7 8; do [ -e /proc/$$/fd/$n ] && s=$s$n; done; touch fds-$s"
    for prefix in [], [runner.command, "run", "---"]:
        runner.finish(runner.spawn("sh", "-c", f'exec "$@" {redirections}', "-", *prefix,
                                   "sh", "-c", probe))
    assert len(list(runner.folder.glob("fds-*"))) == 1
    assert runner.totals()["finished"]


def test_a_closed_pipe_for_messages_changes_nothing(runner):
    reader, writer = os.pipe()
    os.close(reader)
    process = runner.start("---", "sh", "-c", "exit 3", stderr=writer)
    os.close(writer)
    assert process.wait(60) == 3


def test_signals_are_passed_on_once(runner):
    process = runner.start("---", runner.program("listener"))
    assert process.stdout.readline().startswith("ready")
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2,
                   signal.SIGALRM, signal.SIGWINCH, signal.SIGRTMIN + 1, signal.SIGTERM):
        process.send_signal(number)
        assert process.stdout.readline() == f"got {number:d}\n"
    runner.finish(process, status=7)


def test_a_signal_to_the_group_arrives_once(runner):
    process = runner.start("---", runner.program("listener"))
    assert process.stdout.readline().startswith("ready")
    queued = signal.SIGRTMIN + 1
    os.killpg(process.pid, queued)
    process.send_signal(queued + 1)
    assert process.stdout.readline() == f"got {queued}\n"
    assert process.stdout.readline() == f"got {queued + 1}\n"
    process.terminate()
    runner.finish(process, status=7)


def test_stops_and_continues_with_the_program(runner):
    process = runner.start("---", runner.program("listener"), start_new_session=False,
                           preexec_fn=os.setpgrp)
    program = int(process.stdout.readline().split()[1])
    process.send_signal(signal.SIGTSTP)
    wait_until(lambda: state_of(program) == state_of(process.pid) == "T")
    process.send_signal(signal.SIGCONT)
    wait_until(lambda: state_of(program) != "T")
    process.terminate()
    runner.finish(process, status=7)


def test_nohup_keeps_the_launches_going(runner):
    runner.finish(runner.spawn("nohup", runner.command, "run", "-n", 3, "---",
                               "sh", "-c", "kill -HUP $PPID", stdin=subprocess.DEVNULL))
    assert runner.totals()["launches"] == 3


class Terminal:
    """`causal run` as the leader of a session on a new terminal."""

    def __init__(self, runner, *words, term="xterm"):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 120, 0, 0))
        self.process = runner.start(*words, stdin=slave, stdout=slave, stderr=slave,
                                    env={"TERM": term},
                                    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(slave)
        self.text = ""

    def read(self):
        while select.select([self.master], [], [], 0)[0]:
            try:
                self.text += os.read(self.master, 4096).decode(errors="replace")
            except OSError:
                break
        return self.text

    def finish(self, status):
        """Returns what stays on the screen: all but the status line."""
        wait_until(lambda: [self.read()] and self.process.poll() is not None)
        assert self.process.returncode == status, self.text
        self.read()
        os.close(self.master)
        return re.sub("\x1b7.*?\x1b8", "", self.text)


def test_a_program_that_suspends_itself_gives_the_terminal_back(runner):
    master, slave = os.openpty()
    script = '"$0" run -q --- sh -c "kill -TSTP \\$\\$; exit 5"; touch stopped; fg'
    shell = runner.spawn("bash", "-mc", script, runner.command, stdin=slave, stdout=slave,
                         stderr=slave, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    assert shell.wait(60) == 5 and (runner.folder / "stopped").exists()
    os.close(slave)
    os.close(master)


def test_ctrl_c_leaves_a_whole_profile_and_a_tidy_terminal(runner):
    terminal = Terminal(runner, "-n", 5, "---", runner.program("steady"))
    wait_until(lambda: re.search(r"run 1 of 5, \d+ s, \d+ samples", terminal.read()))
    wait_until(lambda: terminal.read() and runner.has_figures())
    os.write(terminal.master, b"\x03")
    screen = terminal.finish(-signal.SIGINT)
    assert terminal.text.rindex("\x1b[r") > terminal.text.rindex("\x1b[1;23r")
    assert "steady.c:" in screen and "`causal report` has the rest" in screen
    assert "failed" not in screen and "left processes" not in screen
    assert (runner.totals()["finished"], runner.totals()["launches"]) == (True, 1)


def test_ctrl_c_reaches_the_program_once(runner):
    terminal = Terminal(runner, "---", runner.program("listener"))
    wait_until(lambda: "ready" in terminal.read())
    os.write(terminal.master, b"\x03")
    wait_until(lambda: "got 2" in terminal.read())
    terminal.process.terminate()
    assert re.findall(r"got (\d+)", terminal.finish(7)) == ["2", "15"]


def test_a_hang_up_reaches_the_program(runner):
    terminal = Terminal(runner, "---", runner.program("steady"))
    runner.wait_for_file("started")
    program = children_of(terminal.process.pid)["steady"]
    os.close(terminal.master)
    assert terminal.process.wait(60) == -signal.SIGHUP
    assert state_of(program) is None and runner.totals()["finished"]


def test_a_terminal_gets_each_reason_once(runner):
    terminal = Terminal(runner, "-p", "absent", "---", runner.program("steady"), 0, "none")
    wait_until(lambda: runner.has_sampled(200) and "absent" in terminal.read())
    (runner.folder / "stop").touch()
    screen = terminal.finish(0)
    assert screen.count('"absent"') == 1
    assert "of the time is in steady.c:" in screen
    screen = Terminal(runner, "-o", "few.causal", "---", runner.program("steady"), 2).finish(0)
    assert screen.count("too few visits") == 1


def test_quiet_and_dumb_terminals_get_no_escapes(runner):
    quiet = Terminal(runner, "-q", "--duration", 0.6, "---", "sleep", 60)
    quiet.finish(0)
    assert quiet.text == ""
    dumb = Terminal(runner, "--duration", 0.6, "---", "sleep", 60, term="dumb")
    assert "causal: " in dumb.finish(0) and "\x1b" not in dumb.text
