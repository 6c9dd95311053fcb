"""Drives `causal run`. Tests wait for things to happen, so a loaded machine only slows them."""
import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from conftest import ROOT, Causal

SOURCES = ROOT / "tests" / "programs" / "run"
# The conductor keeps its standard error, where GLib complains of misuse.
ENVIRONMENT = {**os.environ, "CAUSAL_DEBUG": "1"}
STALLED = 1 << 10  # among an experiment's doubts


def line(mark, source="steady.c"):
    lines = (SOURCES / source).read_text().splitlines()
    number, = [index for index, text in enumerate(lines, 1) if f"/* line: {mark} */" in text]
    return f"{source}:{number}"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


def state_of(pid):
    """The letter that ps shows, or None once the process has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return None
    return None if state in "ZX" else state


def children_of(pid):
    """By name."""
    return {Path(f"/proc/{child}/comm").read_text().strip(): int(child)
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()}


class Runner(Causal):
    """Also starts things in the background, and looks into a profile while it grows."""

    def __init__(self, folder, programs):
        super().__init__(folder)
        self.programs = programs
        self.started = []

    def program(self, name):
        if not (self.programs / name).exists():
            self.compile(SOURCES / f"{name}.c", output=self.programs / name)
        return self.programs / name

    def spawn(self, *words, env=None, preexec_fn=lambda: None, **options):
        def prepare():
            # The tests may run under nohup or in the background, where these are ignored.
            for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP:
                signal.signal(number, signal.SIG_DFL)
            preexec_fn()

        for name in "stop", "started", "ended":
            (self.folder / name).unlink(missing_ok=True)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True,
                   "start_new_session": True, "preexec_fn": prepare, **options}
        self.started.append(subprocess.Popen(list(map(str, words)), cwd=self.folder,
                                             env={**ENVIRONMENT, **(env or {})}, **options))
        return self.started[-1]

    def start(self, *words, **options):
        return self.spawn(self.command, "run", *words, **options)

    def finish(self, process, status=0):
        """Returns the standard error."""
        errors = process.communicate(timeout=60)[1]
        assert process.returncode == status, errors
        assert "CRITICAL" not in errors, errors
        return errors

    def stop(self, process, status=0):
        (self.folder / "stop").touch()
        return self.finish(process, status)

    def run(self, *words, status=0, **options):
        return self.finish(self.start(*words, **options), status)

    def run_until(self, condition, *words, **options):
        process = self.start(*words, **options)
        wait_until(lambda: process.poll() is not None or condition())
        return self.stop(process)

    def wait_for_file(self, name):
        wait_until((self.folder / name).exists)

    def records(self, kind, profile="profile.causal"):
        path = self.folder / profile
        whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [record for record in map(json.loads, whole_lines) if record["type"] == kind]

    def rows(self, kind, profile="profile.causal"):
        return [row for record in self.records(kind, profile) for row in record["rows"]]

    def totals(self):
        return (self.records("totals") or [{"wall_ns": 0, "finished": False}])[-1]

    def notes(self):
        """Load on the machine may turn any run to slowdowns, so that note is left out."""
        return [code for code, _ in self.rows("notes") if code != "slowdowns"]

    def has_tested(self, count=1):
        """Whether that many targets have had an experiment."""
        return len({row[0] for row in self.rows("experiments") if row[0] is not None}) >= count

    def has_figures(self):
        """An experiment gives none if it was flawed, or its line did not run. One that the machine
        stalled counts only while half of all did, so its figures last only if far more did."""
        stalls = [bool(row[3] & STALLED) for row in self.rows("experiments")]
        surplus = stalls.count(True) - stalls.count(False)
        return self.has_tested() and not 0 <= surplus < 20 and bool(self.tested())

    def tried(self):
        """The lines that have had an experiment. A turn to slowdowns can void their figures."""
        files, targets = self.rows("files"), self.rows("targets")
        tried = (targets[row[0]] for row in self.rows("experiments") if row[0] is not None)
        return {f"{Path(files[file][0]).name}:{number}" for _, file, number, *_ in tried}

    def has_sampled(self, count=50):
        grown = [row[1] for record in self.records("growth") if record["table"] == "samples"
                 for row in record["rows"]]
        return sum(grown) + sum(row[5] for row in self.rows("samples")) >= count

    def tested(self, field="location"):
        """Of the lines and functions that have a figure."""
        return {found[field].rpartition("/")[2] for point in self.json("report")["points"]
                for found in point["lines"] if found["kind"] in ("line", "function")}


@contextlib.contextmanager
def running_in(folder, programs):
    programs.mkdir(exist_ok=True)
    runner = Runner(folder, programs)
    yield runner
    (folder / "stop").touch()
    for process in runner.started:
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
