"""`causal doctor` names each problem, and gives its cure."""
import json
import os
import resource
import shutil
import struct

import pytest
from lines_support import SOURCES, build, tool


def examine(causal, *words, status=0, **options):
    report = json.loads(causal("doctor", "--json", *words, status=status, **options).stdout)
    assert (report["status"] == "problem") == bool(status)
    for check in report["checks"]:
        assert (check["status"] == "ok") == (check["cure"] is None)
    return {check["name"]: f"{check['status']}: {check['message']} {check['cure']}"
            for check in report["checks"]}


def refusal(causal, program, **options):
    return examine(causal, program, status=1, **options)["program"]


def test_machine(causal):
    assert {"glibc", "unwinder", "sampler", "breakpoints", "trial", "load"} <= set(examine(causal))
    assert "causal doctor PROGRAM" in causal("doctor").stdout
    assert "arguments" in causal("doctor", "ls", "folder", status=2).stderr


def test_command_copied_without_its_library(causal):
    causal.command = shutil.copy(causal.command, causal.folder)
    assert "libcausal.so is missing" in examine(causal, status=1)["installation"]


def test_old_kernel(causal):
    words = ["setarch", os.uname().machine, "--uname-2.6", causal.command, "doctor"]
    assert "Use Linux 5.18" in tool(*words)


def test_a_filter_that_kills_for_perf_events(causal):
    sandboxed = causal.compile("tests/programs/run/sandboxed.c")
    said = tool(sandboxed, "kill", "perf_event_open", causal.command, "doctor", "--json")
    checks = {check["name"]: check for check in json.loads(said)["checks"]}
    assert "seccomp" in checks["sampler"]["cure"] and checks["trial"]["status"] == "ok"


def test_trial_finds_what_no_other_check_does(causal):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "`ulimit -f`" in examine(causal, status=1, preexec_fn=limit)["trial"]


def test_a_program_needs_no_point(causal):
    found = examine(causal, build(causal.folder, "gcc -O2 -g"))["points"]
    assert found.startswith("ok") and "its work" in found and "CAUSAL_PROGRESS" in found


def test_healthy_program_is_not_run(causal):
    binary = build(causal.folder, f"gcc -O2 -g -include {causal.root}/include/causal.h")
    checks = examine(causal, "app", env={"PATH": f"/nowhere:{causal.folder}"})
    assert all(checks[name].startswith("ok") for name in ["program", "lines", "sources", "points"])
    assert "optimisation" not in checks
    assert tool(binary) not in causal("doctor", binary).stdout


@pytest.mark.parametrize("flags, check, words", [
    ("-O2 -g -O0", "optimisation", "-O2 -g"),
    (f"-O2 -g -fdebug-prefix-map={SOURCES}=/gone", "sources", "2 of 2 source files"),
])
def test_warnings(causal, flags, check, words):
    found = examine(causal, build(causal.folder, f"gcc {flags}"))[check]
    assert found.startswith("warning") and words in found


@pytest.mark.parametrize("flags, check, words", [
    ("-O2", "lines", "Rebuild it with -g"),
    (f"-O2 -g -fdebug-prefix-map={SOURCES}=/usr/include", "lines", "--source-scope"),
    ("-static", "program", "statically linked"),
    ("-static-pie", "program", "statically linked"),
    ("-Wl,--dynamic-linker=/lib/ld-musl-any.so.1", "program", "needs glibc"),
    ("-Wl,--dynamic-linker=/gone/ld.so", "program", "/gone/ld.so, which was not found"),
])
def test_problems(causal, flags, check, words):
    found = examine(causal, build(causal.folder, f"gcc {flags}"), status=1)[check]
    assert found.startswith("problem") and words in found


def test_lines_in_a_library_are_enough(causal):
    library = build(causal.folder, "gcc -O2 -g -shared -fPIC", ["other.c"], "libother.so")
    binary = build(causal.folder, "gcc -O2 -L. -Wl,--no-as-needed -lother", ["main.c"])
    assert "libother.so, which was not found" in examine(causal, binary, status=1)["libraries"]
    found = examine(causal, binary, env={"LD_LIBRARY_PATH": str(causal.folder)})
    assert found["lines"].startswith(f"ok: {library}")


def test_files_that_cannot_be_started(causal):
    binary = build(causal.folder, "gcc -O2 -g")
    whole = binary.read_bytes()
    assert "write ./app" in refusal(causal, "app", env={"PATH": "/nowhere"})
    assert "not found" in refusal(causal, "./absent")
    assert "folder" in refusal(causal, causal.folder)
    binary.write_bytes(whole[:18] + struct.pack("<H", 243) + whole[20:])
    assert "another architecture" in refusal(causal, binary)
    binary.write_bytes(whole[:2000])
    assert "cut short" in refusal(causal, binary)
    binary.write_text("#!/bin/sh\n")
    assert "script" in examine(causal, binary)["program"]
    binary.chmod(0o644)
    assert "chmod +x" in refusal(causal, binary)
    assert "\x1b" not in causal("doctor", "./\x1b[2J", status=1).stdout


@pytest.mark.parametrize("bit, name, owner", [(0o4000, "set-uid", "user"),
                                              (0o2000, "set-gid", "group")])
def test_set_id_matters_only_if_it_changes_the_id(causal, bit, name, owner):
    binary = build(causal.folder, "gcc -O2 -g")
    binary.chmod(0o700 | 0o010 | bit)
    assert examine(causal, binary)["program"].startswith("ok")
    with open("/proc/self/status") as status:
        is_ignored = "NoNewPrivs:\t1" in status.read() or os.statvfs(binary).f_flag & os.ST_NOSUID
    if os.getuid() or is_ignored:
        pytest.skip("cannot make a program that changes its user or group")
    shutil.chown(binary, **{owner: 65534})
    binary.chmod(0o700 | 0o010 | bit)
    assert name in refusal(causal, binary)
