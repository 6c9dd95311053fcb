"""Links real programs from the objects of their usual builds, with chosen files built anew."""
import hashlib
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import recipes
from harness import BENCH, Command, run
from sources import Recipe, built

SLOW = "-O0"
# A tail call takes its caller off the stack, which would then seem to have lost the callee's time.
FAST = "-O2 -fno-optimize-sibling-calls"


class Binary(NamedTuple):
    name: str
    recipe: Recipe
    objects: str  # patterns in the built tree
    flags: str  # that compile any of its files
    libraries: str = ""
    leaving_out: str = ""  # objects of other binaries
    compiler: str = "gcc"


def make_once(output: Path, tree: Path, command: Command) -> Path:
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        draft = output.with_name(f"{output.name}.draft")
        run(["env", "-C", tree, *command, "-o", draft], 60)
        draft.rename(output)
    return output


def linked(binary: Binary, levels: Mapping[str, str]) -> Path:
    """The binary with the files in `levels` built SLOW or FAST, and the rest as usual."""
    tree = built(binary.recipe)
    objects = [path for pattern in binary.objects.split() for path in sorted(tree.glob(pattern))
               if path.name not in binary.leaving_out.split()]
    # x264 adds its bit depth to the names of objects.
    by_stem = {str(path.relative_to(tree).with_suffix("")).removesuffix("-8"): path
               for path in objects}
    for file, level in sorted(levels.items()):
        if usual := by_stem.get(str(Path(file).with_suffix(""))):
            objects.remove(usual)
            # Last, so that the other files keep their addresses and optimised inline functions.
            flags = shlex.split(f"{binary.flags} {level} -g -w")
            objects.append(make_once(tree / level[1:3] / usual.relative_to(tree), tree,
                                     [binary.compiler, *flags, "-c", file]))
    command: Command = [binary.compiler, "-pthread", "-T", BENCH / "programs/aligned.ld", *objects,
                        *binary.libraries.split(), "-lm"]
    digest = hashlib.sha256(repr(objects).encode()).hexdigest()[:8]
    return make_once(tree / "binaries" / digest / binary.name, tree, command)


ZSTD = Binary("zstd", recipes.ZSTD, "lib/*/*.o programs/*.o", recipes.ZSTD_FLAGS)
X264 = Binary("x264", recipes.X264, "*.o common/**/*.o encoder/*.o filters/**/*.o input/*.o "
              "output/*.o", recipes.X264_FLAGS)
DB_BENCH = Binary("db_bench", recipes.LEVELDB, "*/*.o", recipes.LEVELDB_FLAGS, "-lsnappy",
                  compiler="g++")
SPEEDTEST = Binary("speedtest1", recipes.SPEEDTEST, "*.o src/*.o test/*.o", recipes.SQLITE_FLAGS)

REDIS_LIBRARIES = "deps/hdr_histogram/libhdrhistogram.a deps/hiredis/libhiredis.a"
REDIS_SERVER = Binary("redis-server", recipes.REDIS, "src/*.o", recipes.REDIS_FLAGS,
                      f"{REDIS_LIBRARIES} deps/lua/src/liblua.a -llzf",
                      "redis-benchmark.o redis-cli.o cli_common.o redisassert.o")
REDIS_BENCHMARK = Binary(
    "redis-benchmark", recipes.REDIS,
    "deps/hiredis/read.o " + " ".join(f"src/{name}.o" for name in (
        "redis-benchmark ae anet adlist dict zmalloc redisassert release crcspeed crc64 siphash "
        "crc16 monotonic cli_common mt19937-64").split()),
    recipes.REDIS_FLAGS, REDIS_LIBRARIES)
