"""Separate debug files are found, stale ones are not used, and damaged ones do no harm."""
import ctypes.util
import http.server
import os
import random
import re
import subprocess
import threading

import pytest
from lines_support import BUILD, ask, build, frames, has_lines, instructions, tool


class Stripped:
    """A program whose DWARF has been moved to `debug`, with what it gave before."""

    def __init__(self, folder, flags="", link=True, name="app"):
        self.binary = build(folder, f"gcc -O2 -g -Wl,--build-id {flags}", name=name)
        self.addresses = instructions(self.binary)
        self.expected = frames(self.binary, self.addresses)
        self.build_id = ask(self.binary, ["about"])[0][1]
        self.debug = folder / f"{name}.debug"
        tool("objcopy", "--only-keep-debug", self.binary, self.debug)
        tool("objcopy", "--strip-all", *[f"--add-gnu-debuglink={self.debug}"] * link, self.binary)

    def is_whole(self, *words, **options):
        return frames(self.binary, self.addresses, *words, **options) == self.expected


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_debuglink(tmp_path, flags):
    program = Stripped(tmp_path, flags)
    assert program.is_whole()
    os.renames(program.debug, tmp_path / ".debug" / "app.debug")
    assert program.is_whole()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "link").symlink_to(program.binary)
    assert has_lines(tmp_path / "bin" / "link")


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_debug_file_of_another_build_is_not_used(tmp_path, flags):
    program = Stripped(tmp_path, flags)
    Stripped(tmp_path, f"{flags} -O1", name="newer").debug.replace(program.debug)
    assert ask(program.binary, ["about"])[0][::2] == ["no lines", "app.debug"]


def test_build_id_folder(tmp_path):
    program = Stripped(tmp_path, link=False)
    assert program.build_id in tool("readelf", "-n", program.binary)
    assert not has_lines(program.binary)
    tool("objcopy", "--compress-debug-sections", program.debug)
    folder, env = tmp_path / "store", {"CAUSAL_DEBUG_PATH": f"/nowhere:{tmp_path}/store"}
    os.renames(program.debug,
               folder / ".build-id" / program.build_id[:2] / f"{program.build_id[2:]}.debug")
    assert program.is_whole(env=env)
    names = frames(program.binary, program.addresses, "--symbols-only", env=env)
    assert [("cloned", "??", 0)] in names


@pytest.mark.parametrize("version", [4, 5])
def test_dwz(tmp_path, version):
    program = Stripped(tmp_path, f"-gdwarf-{version}")
    twin = Stripped(tmp_path, f"-gdwarf-{version} -O1", name="twin")
    tool("dwz", "-m", "shared.debug", "-r", program.debug, twin.debug, cwd=tmp_path)
    assert program.is_whole() and twin.is_whole()
    (tmp_path / "shared.debug").unlink()
    assert ask(program.binary, ["about"])[0][2] == "shared.debug"
    assert "cloned" in {chain[-1].function for chain in frames(program.binary, program.addresses)}


def test_debuginfod_only_on_request(tmp_path):
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    program, requests = Stripped(tmp_path, link=False), []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(program.debug.read_bytes())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1",
               "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
        try:
            assert not program.is_whole(env=env) and requests == []
            assert program.is_whole("--debuginfod", env=env)
            assert requests == [f"/buildid/{program.build_id}/debuginfo"]
        finally:
            server.shutdown()


def damaged_copies(binary):
    whole, chance = binary.read_bytes(), random.Random(1)
    sections = re.findall(r"\.(?:debug_|symtab)\w* +\w+ +\w+ (\w+) (\w+)",
                          tool("readelf", "-SW", binary))
    regions = [(int(start, 16), int(size, 16)) for start, size in sections]
    regions += [(0, 1024), (len(whole) - 2048, 2048)]
    for size in [0, 3, 40, 64, 500, len(whole) // 2, len(whole) - 1]:
        yield whole[:size]
    for start, size in regions * 6:
        copy = bytearray(whole)
        for _ in range(4):
            copy[start + chance.randrange(size)] = chance.choice([0, 1, 255, chance.randrange(256)])
        yield copy


@pytest.mark.parametrize("version", [4, 5])
def test_damaged_files_are_refused_or_read(tmp_path, version):
    binary = build(tmp_path, f"gcc -O2 -gdwarf-{version} -ffunction-sections -Wl,--gc-sections")
    questions = ["about", "function mix", "line 7 mix.h"]
    questions += [f"at {address:x}" for address in instructions(binary)]
    for contents in damaged_copies(binary):
        (tmp_path / "damaged").write_bytes(contents)
        done = subprocess.run([BUILD / "tests" / "debuginfo_probe", tmp_path / "damaged"],
                              input="\n".join(questions).encode(), capture_output=True, timeout=20)
        assert done.returncode == 0 or (done.returncode == 3 and b"damaged." in done.stderr)
        assert done.returncode or not done.stderr
