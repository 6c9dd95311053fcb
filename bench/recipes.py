"""How each third-party program is built, and where its study adds costs and a point."""
from sources import Insertion, Recipe

# Coz's DWARF reader needs the last two flags.
OPTIMISED = "-O2 -g -gdwarf-4 -gno-variable-location-views"
WITH_COSTS = 'CFLAGS="-O2 -g -w -I$PWD"'
INCLUDE = '#include "added_cost.h"'

AMALGAMATE = "./configure --disable-tcl && make sqlite3.c"
SQLITE = Recipe("sqlite3", "tcl", (AMALGAMATE, f"gcc {OPTIMISED} -c sqlite3.c"))

SQLITE_WITH_COSTS = Recipe(
    "sqlite3", "tcl", (AMALGAMATE, "gcc -O2 -g -c sqlite3.c"),
    (Insertion("src/btree.c", '#include "btreeInt.h"', INCLUDE),
     Insertion("src/btree.c", "/* Result of prior IndexMoveto() call */\n){",
               "ADDED_COST(btree);")))

MEMCACHED = Recipe(
    "memcached", "autoconf automake libevent-dev",
    (f"autoreconf -fi && ./configure --disable-docs {WITH_COSTS}", "make config.h memcached"),
    (Insertion("proto_text.c", '#include "memcached.h"', INCLUDE),
     Insertion("proto_text.c", "void process_command_ascii(conn *c, char *command) {",
               'CAUSAL_PROGRESS_NAMED("command");'),
     Insertion("assoc.c", '#include "memcached.h"', INCLUDE),
     Insertion("assoc.c", "item *assoc_find(", "ADDED_COST(find);"),
     Insertion("items.c", '#include "memcached.h"', INCLUDE),
     Insertion("items.c", "    while (do_run_lru_maintainer_thread) {", "ADDED_COST(maintain);")))

XZ_ENCODER = "src/liblzma/common/stream_encoder_mt.c"
XZ_FINDER = "src/liblzma/lz/lz_encoder_mf.c"
XZ = Recipe(
    "xz-utils", "make",
    (f"./configure --disable-shared --disable-nls --disable-sandbox {WITH_COSTS}",
     "make -C src/liblzma && make -C src/xz"),
    (Insertion(XZ_ENCODER, '#include "outqueue.h"', INCLUDE),
     Insertion(XZ_ENCODER, "static const size_t in_chunk_max", 'CAUSAL_PROGRESS_NAMED("chunk");'),
     Insertion(XZ_FINDER, '#include "memcmplen.h"', INCLUDE),
     Insertion(XZ_FINDER, "lzma_mf_bt4_find(lzma_mf *mf, lzma_match *matches)\n{",
               "ADDED_COST(match);"),
     Insertion("src/xz/file_io.c", '#include "private.h"', INCLUDE),
     Insertion("src/xz/file_io.c", "io_read(file_pair *pair, io_buf *buf, size_t size)\n{",
               "ADDED_COST(read);")))

# With libc's allocator, because Coz crashes at start-up with the shared jemalloc.
REDIS = Recipe(
    "redis", "liblzf-dev pkg-config",
    (f'make -C src MALLOC=libc CC="gcc {OPTIMISED}" CFLAGS=-I/usr/include/liblzf '
     'LDFLAGS="-Wl,-no-as-needed -llzf" redis-server redis-benchmark redis-cli',))
