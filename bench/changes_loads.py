"""The real programs, their loads, and the changes to each."""
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import changes_builds as builds
from changes_inputs import HEIGHT, WIDTH, cached, text, video
from harness import Command, run
from workloads import PROGRAMS, free_port

ROUNDS_WITHOUT_END = 400  # more than any run has time for
TIMED_ROUNDS = 4  # the first is unlike those that fill a profile


class Change(NamedTuple):
    """Before it, `files` are at -O0 and `setting` is given. After it, -O2 and no setting."""
    label: str
    functions: str  # a pattern; these and their callees hold all that becomes faster
    files: tuple[str, ...] = ()
    setting: tuple[str, ...] = ()


class Start(NamedTuple):
    binaries: Sequence[Path]
    settings: Sequence[str]
    rounds: int  # of the same work, each a fraction of a second
    scratch: Path  # in memory


class Load(NamedTuple):
    name: str
    binaries: tuple[builds.Binary, ...]
    command: Callable[[Start], Command]
    changes: tuple[Change, ...]
    # The time of a round by the program's own clock, where start-up would count for too much.
    read_time: Callable[[str], float] | None = None


def zstd(start: Start) -> Command:
    return [*start.binaries, "-T2", "-qf", *start.settings, "-o", "/dev/null",
            *[cached("text.txt", text)] * start.rounds]


def x264(start: Start) -> Command:
    return [*start.binaries, "--threads", "2", "--rc-lookahead", "10", "--no-progress",
            "--input-res", f"{WIDTH}x{HEIGHT}", "--frames", str(80 * start.rounds),
            *start.settings, "-o", "/dev/null", cached("video.yuv", video)]


def leveldb_read(start: Start) -> Command:
    common: Command = [*start.binaries, f"--db={start.scratch / 'read'}", "--num=200000"]
    if not (start.scratch / "read").exists():
        run([*common, "--benchmarks=fillseq,compact"])
    return [*common, "--use_existing_db=1", "--benchmarks=readrandom", "--threads=2",
            f"--reads={25_000 * start.rounds}", *start.settings]


def leveldb_write(start: Start) -> Command:
    return [*start.binaries, f"--db={start.scratch / 'write'}", "--num=40000",
            "--write_buffer_size=800000", *start.settings,
            f"--benchmarks={','.join(['fillrandom'] * start.rounds)}"]


def sqlite(start: Start) -> Command:
    return [*start.binaries, "--memdb", "--size", "5", *start.settings,
            "--testset", ",".join(["main"] * start.rounds)]


def redis(start: Start) -> Command:
    return [PROGRAMS / "redis_under_load", *start.binaries, free_port(),
            str(150_000 * start.rounds), *start.settings]


def seconds_per_request(output: str) -> float:
    return 1 / float(re.findall(r'"SET","([\d.]+)"', output)[0])


LOADS = (
    Load("zstd", (builds.ZSTD,), zstd, (
        Change("zstd_compress_sequences.c",
               "ZSTD_(encodeSequences.*|buildCTable|selectEncodingType)",
               ("lib/compress/zstd_compress_sequences.c",)),
        Change("huf_compress.c", "ZSTD_compressLiterals", ("lib/compress/huf_compress.c",)))),
    Load("x264", (builds.X264,), x264, (
        Change("me.c", "x264_8_me_.*|refine_subpel", ("encoder/me.c",)),
        Change("macroblock.c", "x264_8_(macroblock_(encode|probe_skip)|mb_encode|predict_loss).*",
               ("encoder/macroblock.c",)))),
    Load("leveldb-read", (builds.DB_BENCH,), leveldb_read, (
        Change("block.cc", "leveldb::Block::.*", ("table/block.cc",)),
        Change("cache.cc", ".*LRUCache::.*", ("util/cache.cc",)))),
    Load("leveldb-write", (builds.DB_BENCH,), leveldb_write, (
        Change("memtable.cc", "leveldb::MemTable(Iterator)?::.*", ("db/memtable.cc",)),
        Change("crc32c.cc", "leveldb::crc32c::Extend", ("util/crc32c.cc",)),
        Change("block_builder.cc", "leveldb::BlockBuilder::.*", ("table/block_builder.cc",)),
        Change("no Bloom filter", "leveldb::FilterBlockBuilder::.*",
               setting=("--bloom_bits=10",)))),
    Load("sqlite", (builds.SPEEDTEST,), sqlite, (
        Change("statements prepared once", "sqlite3(_prepare_v2|LockAndPrepare|_finalize)",
               setting=("--reprepare",)),
        Change("btree.c", "(sqlite3Btree|btree|moveTo).*|accessPayload", ("src/btree.c",)))),
    Load("redis", (builds.REDIS_SERVER, builds.REDIS_BENCHMARK), redis, (
        Change("no slow log", "slowlogPushEntryIfNeeded",
               setting=("--slowlog-log-slower-than", "0")),
        Change("siphash.c", "siphash(_nocase)?", ("src/siphash.c",)),
        Change("the client's read.c", "redisReader.*", ("deps/hiredis/read.c",)),
        Change("the client's main file", "(read|write)Handler", ("src/redis-benchmark.c",))),
        seconds_per_request),
)
