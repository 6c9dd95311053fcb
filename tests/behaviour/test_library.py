"""libcausal.so brings nothing into a program but its wrappers and its hooks."""
import re
import subprocess


def tool(*words):
    return subprocess.check_output(words, text=True)


def exports(library):
    """The names that the loader can bind to: it passes over hidden ones."""
    return set(re.findall(r" (?:DEFAULT|PROTECTED) .*?\b\d+ (\w+)",
                          tool("readelf", "-W", "--dyn-syms", library)))


def test_needs_only_the_c_library(causal):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", tool("readelf", "-d", causal.library))
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_exports_only_wrappers_and_hooks(causal):
    libc = tool("gcc", "-print-file-name=libc.so.6").strip()
    ours = exports(causal.library)
    assert {"pthread_create", "pthread_mutex_lock", "read"} <= ours
    assert not [name for name in ours - exports(libc)
                if not name.startswith(("causal_", "_coz_", "GOMP_"))]
    # Standing in for these would change how the program allocates, loads or unwinds.
    assert not ours & {"malloc", "free", "dlopen", "dlsym", "backtrace"}


def test_is_bound_at_once_and_never_unloaded(causal):
    """Otherwise the loader could run in a signal handler, or a handler's code could vanish."""
    flags, = re.findall(r"\(FLAGS_1\).*", tool("readelf", "-d", causal.library))
    assert {"NOW", "NODELETE"} <= set(flags.split())
