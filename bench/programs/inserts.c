/* Two threads insert into SQLite tables of their own, in memory.
 * With MEMSTATUS=off, SQLite keeps no statistics, and so takes no mutex around its allocator. */
#include "truth.h"
#include <sqlite3.h>

enum { ROWS_PER_TABLE = 20000 };

static void fill_table(sqlite3 *database, long *count) {
  static const char *const create = "DROP TABLE IF EXISTS rows; CREATE TABLE rows(id INTEGER "
                                    "PRIMARY KEY, number INTEGER, text TEXT)";
  sqlite3_stmt *insert;
  MUST(!sqlite3_exec(database, create, NULL, NULL, NULL));
  MUST(!sqlite3_prepare_v2(database, "INSERT INTO rows VALUES(?, ?, ?)", -1, &insert, NULL));
  for (int row = 0; row < ROWS_PER_TABLE; row++) {
    sqlite3_bind_int(insert, 1, row);
    sqlite3_bind_int(insert, 2, 2 * row);
    sqlite3_bind_text(insert, 3, "a row of ordinary length", -1, SQLITE_TRANSIENT);
    MUST(sqlite3_step(insert) == SQLITE_DONE);
    sqlite3_reset(insert);
    truth_small_item(count);
  }
  sqlite3_finalize(insert);
}

static void *worker(void *unused) {
  sqlite3 *database;
  MUST(!sqlite3_open(":memory:", &database));
  for (long count = 0;;) fill_table(database, &count);
  return unused;
}

int main(void) {
  const char *statistics = getenv("MEMSTATUS");
  if (statistics && !strcmp(statistics, "off")) MUST(!sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0));
  MUST(!sqlite3_initialize());
  truth_begin();
  spawn(worker, 0);
  worker(NULL);
}
