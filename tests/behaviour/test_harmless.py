"""Programs keep working under filters, sanitizers and tight allowances, and are still sampled."""
import collections
import os
import re
import resource
import subprocess

import pytest


def text_of(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def profile_work(runner, outside=(), inside=(), **options):
    """Returns the notes, by their codes."""
    process = runner.spawn(*outside, runner.command, "run", "---", *inside,
                           runner.program("shared_count"), **options)
    assert process.stdout.readline() == "40000\n"
    runner.finish(process)
    return {row[0]: row[1] for row in runner.rows("notes")}


@pytest.mark.parametrize("where", ["outside", "inside"])
@pytest.mark.parametrize("action, calls", [
    ("kill", "perf_event_open"), ("kill-thread", "perf_event_open,process_vm_readv,pidfd_open"),
    ("kill", "mincore"), ("kill", "readlinkat"),
    ("trap", "perf_event_open,sigaltstack,getrusage,flock")])
def test_a_filter_that_kills_leaves_timers(runner, where, action, calls):
    if where == "outside" and "sigaltstack" in calls and "CAUSAL_SANITIZER_REPORTS" in os.environ:
        pytest.skip("AddressSanitizer itself calls sigaltstack")
    profile_work(runner, **{where: [runner.program("sandboxed"), action, calls]})
    assert runner.has_sampled(3)


def test_the_conductor_outlives_a_filter_that_kills_for_flock(runner):
    profile_work(runner, [runner.program("sandboxed"), "kill", "flock"])
    assert runner.totals()["finished"]


def test_a_harmless_filter_costs_nothing(runner):
    harmless = [runner.program("sandboxed"), "kill", "acct"]
    assert not [code for code in profile_work(runner, harmless, harmless) if "sandbox" in code]


def test_a_filter_that_a_static_program_installs_is_not_trusted(runner):
    static = runner.compile("tests/programs/run/sandboxed.c", "-static")
    harmless = [runner.program("sandboxed"), "kill", "acct"]
    notes = profile_work(runner, harmless, ["env", static, "kill", "perf_event_open,mincore"])
    assert runner.has_sampled(3)
    if runner.totals()["sampler"] != "timer":
        assert re.match(r"\d+ threads? w", notes["sandbox-no-perf"])


def test_a_filter_that_forbids_handlers_is_reported(runner):
    inside = [runner.program("sandboxed"), "kill", "rt_sigreturn,prctl,flock"]
    assert "sandbox-halt" in profile_work(runner, inside=inside)


def test_without_an_allowance_for_timers_it_is_sampled_or_told(runner):
    notes = profile_work(
        runner, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0)))
    assert runner.has_sampled(3) or "timer-refused" in notes


@pytest.mark.parametrize("compiler, sanitizer", [("clang", "thread"), ("gcc", "thread"),
                                                 ("clang", "memory"), ("clang", "address")])
def test_a_sanitizer_finds_nothing(runner, compiler, sanitizer):
    program = runner.compile("tests/programs/run/shared_count.c", f"-fsanitize={sanitizer}",
                             compiler=compiler)
    # Older sanitizers cannot start under the wider random layouts of newer kernels.
    words = ["setarch", os.uname().machine, "-R", program]
    if subprocess.run(words, capture_output=True).returncode:
        pytest.skip("it does not work here even alone")
    assert "Sanitizer" not in runner.run("--speedups", "50", "---", *words)
    assert runner.has_sampled(3)


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the versions are x86-64's")
def test_wrappers_call_the_new_versions_when_dlsym_gives_the_old(runner):
    script = runner.folder / "script"
    script.write_text("exit\n")
    script.chmod(0o755)
    runner.run("---", runner.program("old_dlsym"), script)


def test_every_wrapped_function_with_two_behaviours_has_a_version(causal):
    def exports(library):
        return re.findall(r"^(\w+) \w (\w+)(@@?\S+)?$",
                          text_of("nm", "-D", "--defined-only", library), re.MULTILINE)

    libc = exports(re.search(r"(/\S+/libc\.so\.6)", text_of("ldd", causal.library))[1])
    addresses = collections.defaultdict(set)
    for address, name, _ in libc:
        addresses[name].add(address)
    newest = {name: version for _, name, version in libc if version.startswith("@@")}
    ours = {name: version for _, name, version in exports(causal.library)
            if len(addresses[name]) > 1}
    assert "pthread_kill" in ours and ours == {name: newest[name] for name in ours}
