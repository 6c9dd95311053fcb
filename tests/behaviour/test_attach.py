"""`causal attach`, to processes that these tests start."""
import os
import platform
import random
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from run_support import children_of, state_of, wait_until
from servers_support import ask, connect, port_of, program, requests_in, send_load


def can_inject():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    return platform.machine() == "x86_64" and (
        not scope.exists() or int(scope.read_text()) < (1 if os.geteuid() else 3))


needs_ptrace = pytest.mark.skipif(not can_inject(), reason="ptrace is not available")
both_ways = pytest.mark.parametrize("way", ["dormant", pytest.param("ptrace", marks=needs_ptrace)])


def start(runner, way, name, *words):
    dormant = {"LD_PRELOAD": str(runner.library), "CAUSAL_DORMANT": "1"}
    return runner.spawn(program(runner, name), *words, env=dormant if way == "dormant" else {})


def start_patient(runner, way, habit):
    patient = start(runner, way, "patient", habit)
    assert patient.stdout.readline() == "ready\n"
    return patient


def attach(runner, target, *words, **options):
    (runner.folder / "profile.causal").unlink(missing_ok=True)
    return runner.spawn(runner.command, "attach", *words, target.pid, **options)


def detach(runner, command):
    command.send_signal(signal.SIGINT)
    return runner.finish(command)


def is_awake(pid):
    return "causal-stage" in Path(f"/proc/{pid}/maps").read_text()


def wait_for(command, condition):
    wait_until(lambda: command.poll() is not None or condition())
    assert command.poll() is None, command.communicate()[1]


def assert_unharmed(target):
    assert target.poll() is None, target.communicate()[1]


def holdings(pid):
    folder = Path(f"/proc/{pid}")
    timers = (folder / "timers").read_text().count("ID:") if (folder / "timers").exists() else 0
    size = sum(int(high, 16) - int(low, 16) for low, high in
               (line.split()[0].split("-") for line in (folder / "maps").read_text().splitlines()))
    return sorted(os.listdir(folder / "fd")), len(os.listdir(folder / "task")), timers, size


@both_ways
@pytest.mark.parametrize("style", ["epoll", "threads", "fork"])
def test_counts_on_a_connection_that_was_already_open(runner, way, style):
    server = start(runner, way, "server", style)
    with connect(port_of(server)) as client:
        ask(client)
        worker = children_of(server.pid).get("server", server.pid)
        for _ in range(2):
            command = attach(runner, server)
            wait_for(command, lambda: ask(client, 20) or runner.has_sampled(1) and is_awake(worker))
            ask(client, 100)
            detach(runner, command)
            assert min(requests_in(runner).values()) >= 90
            wait_until(lambda: ask(client) or not is_awake(worker))
    assert_unharmed(server)


@both_ways
def test_only_the_named_worker_joins(runner, way):
    server = start(runner, way, "server", "fork")
    port = port_of(server)
    with connect(port) as first, connect(port) as second:
        ask(first)
        ask(second)
        chosen, other = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        command = runner.spawn(runner.command, "attach", chosen)
        wait_for(command, lambda: ask(first) or ask(second) or is_awake(chosen))
        ask(first, 5)
        ask(second, 5)
        assert not is_awake(other)
        detach(runner, command)


@both_ways
@pytest.mark.parametrize("habit", ["computes", "blocks", "handles", "locks", "waits"])
def test_samples_threads_and_disturbs_none(runner, way, habit):
    def has_seen_work():
        folded = runner.has_sampled(10) and runner("export", "--format", "folded", status=None)
        return folded and ("churn" in folded.stdout or habit == "locks")

    patient = start_patient(runner, way, habit)
    for _ in range(2):
        command = attach(runner, patient)
        wait_for(command, lambda: patient.poll() is not None or has_seen_work())
        detach(runner, command)
        assert_unharmed(patient)
        assert has_seen_work()


def test_a_dormant_program_keeps_its_own_points(runner):
    patient = start_patient(runner, "dormant", "computes")
    for words in [], ["-p", "call:write"]:  # which takes the first place among the points
        command = attach(runner, patient, *words)
        wait_for(command, lambda: runner.has_sampled(10))
        detach(runner, command)
        visits = {point["name"]: point["visits"] for point in runner.json("report")["points"]}
        assert visits.pop("round") > 0 and not visits.get("call:write")


@both_ways
def test_a_killed_command_leaves_nothing_behind(runner, way):
    server = start(runner, way, "server", "epoll")
    moments = random.Random(13)
    with connect(port_of(server)) as client:
        def settle():
            wait_until(lambda: ask(client, 200) or not is_awake(server.pid))
            ask(client)  # It has one thread, so by its answer it has finished tidying.
            return holdings(server.pid)

        ask(client)
        descriptors = holdings(server.pid)[0]
        for cycle in range(12):
            command = attach(runner, server)
            if cycle == 0:
                wait_for(command, lambda: ask(client, 20) or runner.has_sampled(1))
            deadline = time.monotonic() + moments.uniform(0, 0.06)
            while time.monotonic() < deadline:
                ask(client)
            command.kill()
            command.communicate(timeout=60)
            if cycle == 0:
                first = settle()
        assert settle() == first and first[0] == descriptors


@pytest.mark.full
@both_ways
def test_a_killed_conductor_lets_the_process_rest(runner, way):
    patient = start_patient(runner, way, "computes")
    command = attach(runner, patient)
    wait_for(command, lambda: is_awake(patient.pid))
    os.kill(children_of(command.pid)["causal-conducto"], signal.SIGKILL)
    assert "conductor has died" in runner.finish(command)
    wait_until(lambda: not is_awake(patient.pid))
    assert_unharmed(patient)


def test_a_later_attach_that_it_missed_ends_an_earlier_one(runner):
    patient = start_patient(runner, "dormant", "naps")
    first = attach(runner, patient)
    wait_for(first, lambda: is_awake(patient.pid))
    conductor = children_of(first.pid)["causal-conducto"]
    os.kill(conductor, signal.SIGSTOP)
    first.kill()
    first.wait()
    try:
        patient.send_signal(signal.SIGSTOP)
        runner.finish(attach(runner, patient, "--duration", 0.1))
        patient.send_signal(signal.SIGCONT)
        # By itself, it gives up on a silent conductor only after 20 s.
        wait_until(lambda: not is_awake(patient.pid), 15)
    finally:
        os.kill(conductor, signal.SIGKILL)
    assert_unharmed(patient)


@both_ways
def test_an_idle_process_is_not_woken(runner, way):
    patient = start_patient(runner, way, "idles")
    wait_until(lambda: state_of(patient.pid) == "S")
    assert "did no work" in runner.finish(attach(runner, patient, "--duration", 0.1))
    assert_unharmed(patient)


def test_no_load_is_asked_for_another_programs_port(runner):
    patient = start_patient(runner, "dormant", "computes")
    with socket.create_server(("127.0.0.1", 0)):
        command = attach(runner, patient, "--progress", "requests")
        wait_for(command, lambda: runner.has_sampled(1))
        errors = detach(runner, command)
    assert "No request was answered" in errors and " port " not in errors


def test_ends_with_the_process(runner):
    patient = start_patient(runner, "dormant", "computes")
    command = attach(runner, patient)
    wait_for(command, lambda: is_awake(patient.pid))
    assert "another" in runner("attach", patient.pid, status=125).stderr
    patient.kill()
    assert "has ended" in runner.finish(command)
    assert runner.totals()["finished"]


@needs_ptrace
def test_a_thread_with_a_filter_of_its_own_is_left_alone(runner):
    patient = start_patient(runner, "ptrace", "confines")
    command = attach(runner, patient)
    wait_for(command, lambda: patient.poll() is not None or runner.has_sampled(100))
    detach(runner, command)
    assert_unharmed(patient)


@needs_ptrace
def test_a_held_loader_is_refused(runner):
    patient = start_patient(runner, "ptrace", "holds")
    assert "dynamic loader" in runner.finish(attach(runner, patient), status=125)
    assert "libcausal" not in Path(f"/proc/{patient.pid}/maps").read_text()
    assert not (runner.folder / "profile.causal").exists()
    assert_unharmed(patient)


@needs_ptrace
def test_a_stopped_or_static_process_is_refused(runner):
    patient = start_patient(runner, "ptrace", "idles")
    patient.send_signal(signal.SIGSTOP)
    os.waitpid(patient.pid, os.WUNTRACED)
    assert "kill -CONT" in runner("attach", patient.pid, status=125).stderr
    static = runner.spawn(runner.compile("tests/programs/servers/server.c", "-static"))
    port = port_of(static)
    assert "dynamically" in runner("attach", static.pid, status=125).stderr
    send_load(port)


def test_a_process_of_a_run_is_refused(runner):
    run = runner.start("---", program(runner))
    port_of(run)
    assert "run of its own" in runner("attach", children_of(run.pid)["server"], status=125).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start another user's process")
def test_another_user_is_refused(runner):
    patient = start_patient(runner, "dormant", "computes")
    with open(runner.command, "rb") as command:  # its folder may be closed to others
        done = subprocess.run([f"/proc/self/fd/{command.fileno()}", "attach", str(patient.pid)],
                              user=65534, pass_fds=[command.fileno()], capture_output=True,
                              text=True, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert done.returncode == 125 and "another user" in done.stderr
    assert not is_awake(patient.pid)


@pytest.mark.parametrize("words, cause", [([], "no process"), (["nginx"], "not a process ID"),
                                          ([2**30, 2**30 + 1], "more than one"),
                                          (["--end-to-end", 2**30], "launches")])
def test_bad_usage_is_explained(runner, words, cause):
    assert cause in runner("attach", *words, status=2).stderr


def test_a_missing_process_is_explained(runner):
    assert "no process" in runner("attach", 2**30, status=125).stderr
