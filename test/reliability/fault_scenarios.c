#include "fault_scenarios.h"

#include <stddef.h>

#define FLUSH "INSERT INTO t(t) VALUES ('flush')"
#define COMPACT "INSERT INTO t(t) VALUES ('compact')"
#define ALTER(options) "INSERT INTO t(t, value) VALUES ('alter', '" options "')"
#define WIDE_VIEW                                                                                  \
  "CREATE VIRTUAL TABLE v USING hbloom_view(t, id TEXT PRIMARY KEY, qualifier0 INTEGER, logged "   \
  "REAL, other TEXT FROM 'b:other')"
#define WIDE_ROW                                                                                   \
  "INSERT INTO t SELECT 'wide', 'b', 'q' || i, i, zeroblob(iif(i = 30, 4500000, 1)) FROM numbers"
#define NOTE "INSERT INTO plain VALUES (1)"

const char common_database[] =
    "CREATE TABLE plain(x);"
    "CREATE TABLE numbers(i INTEGER PRIMARY KEY);"
    "WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 60)"
    " INSERT INTO numbers SELECT i FROM n;"
    "CREATE VIRTUAL TABLE t USING hbloom(storage=%s, auto_compact=off, block_size=256,"
    " family a(versions=3, bloom=ROWCOL, compression=LZ4, cache_on_write=on), family b);"
    "INSERT INTO t SELECT 'r' || (i / 4), 'a', 'qualifier' || (i & 1), i, i FROM numbers;"
    "INSERT INTO t SELECT '0' || i, 'b', x'00', i, 'value ' || i FROM numbers WHERE i < 20;" FLUSH
    ";INSERT INTO t SELECT 'r' || (i / 2), 'a', 'qualifier0', 100 + i, i FROM numbers LIMIT 9;"
    "DELETE FROM t WHERE row = 'r2' AND version = 1;"
    "INSERT INTO t(t, row) VALUES ('delete-row', 'r3');" FLUSH
    ";INSERT INTO t SELECT 'r' || i, 'a', 'logged', i, 0.5 FROM numbers LIMIT 20";

const scenario scenarios[] = {
    {"create",
     .steps = {"CREATE VIRTUAL TABLE u USING hbloom(family 'f'(ttl=86400), row_type=INTEGER)",
               "INSERT INTO u(row, value) VALUES ('12', 'one')"}},
    {"connect", .flags = COLD, .steps = {"SELECT * FROM t WHERE row = 'r1'"}},
    {"scan", .steps = {"SELECT *, hbloom_key FROM t",
                       "SELECT * FROM t WHERE row > 'r1' AND qualifier < 'r' ORDER "
                       "BY row DESC, qualifier DESC, ts"}},
    {"lookup", .steps = {"SELECT * FROM t WHERE row IN ('r2', 'r1', x'00') AND qualifier IN "
                         "('qualifier0', 'logged')",
                         "SELECT * FROM t WHERE row = CAST(7 AS INTEGER) AND ts > '2'",
                         "SELECT * FROM t WHERE row GLOB 'r1*' AND family = 'a'"}},
    {"introspect", .steps = {"SELECT segment, first_row FROM hbloom_segments('t')",
                             "SELECT * FROM hbloom_explain('main.t', 'r1', 'qualifier0')",
                             "SELECT name FROM hbloom_stats('t')"}},
    {"insert", .steps = {"INSERT INTO t VALUES (x'01', 'a', x'02', '3', zeroblob(5000))",
                         "INSERT OR IGNORE INTO t SELECT 'r' || i, 'a', 'qualifier0', NULL, i FROM "
                         "numbers LIMIT 20"}},
    {"increment", .flags = SIDE_EFFECTS,
     .steps = {"SELECT hbloom_increment('t', 'r9', 'qualifier1', 5)"}},
    {"transaction",
     .steps = {"BEGIN", NOTE,
               "UPDATE OR REPLACE t SET row = 'moved', value = zeroblob(900) WHERE row = 'r4'",
               "SAVEPOINT s", "DELETE FROM t WHERE row < 'r2'", FLUSH, "ROLLBACK TO s",
               "INSERT INTO t(t, row) VALUES ('delete-row', 'r5')",
               "DELETE FROM t WHERE row = 'r6'", "COMMIT"}},
    {"spill", .preparation = ALTER("flush_size=400, auto_compact=on"),
     .steps = {"BEGIN", NOTE,
               "INSERT INTO t SELECT 'r' || (i * 7 % 10), 'a', 'q', i, i FROM numbers LIMIT 40",
               "COMMIT"}},
    {"flush", .steps = {FLUSH}},
    /* Enough columns for the index, and enough bytes for the mirror's helper thread. */
    {"large_flush", .preparation = ALTER("flush_size=9000000"),
     .steps = {"BEGIN", NOTE, WIDE_ROW, FLUSH, "COMMIT"}},
    {"compact", .steps = {COMPACT}},
    {"merge", .preparation = FLUSH, .steps = {"INSERT INTO t(t, value) VALUES ('merge', 0.0002)"}},
    {"alter", .steps = {"BEGIN", NOTE, ALTER("family a(versions=1), family c"), "COMMIT"}},
    {"move", .steps = {ALTER("storage=files, compression=ZSTD"), ALTER("storage=both")}},
    {"truncate", .steps = {"INSERT INTO t(t, family) VALUES ('drop-family', 'b')",
                           "INSERT INTO t(t) VALUES ('truncate')"}},
    {"check", .steps = {"INSERT INTO t(t) VALUES ('integrity-check')"}},
    {"rename",
     .steps = {"BEGIN", "DELETE FROM t WHERE row = 'r1'", "ALTER TABLE t RENAME TO u", "COMMIT"}},
    {"drop", .steps = {"BEGIN", "DELETE FROM t WHERE row = 'r1'", "DROP TABLE t", "COMMIT"}},
    {"view", .steps = {WIDE_VIEW, "SELECT * FROM v WHERE id > 'r1' ORDER BY id DESC",
                       "SELECT * FROM v WHERE id IN ('r1', 'r4')"}},
    {"view_writes", .preparation = WIDE_VIEW ";" ALTER("flush_size=100"),
     .steps = {"BEGIN", NOTE, "INSERT INTO v VALUES ('r1', '7', 8, 9)",
               "UPDATE v SET id = 'moved', logged = NULL WHERE id = 'r4'",
               "DELETE FROM v WHERE id = 'r5'", "COMMIT"}},
    {"view_cells", .preparation = "CREATE VIRTUAL TABLE v USING hbloom_view(t, cells)",
     .steps = {"INSERT INTO v VALUES ('r1', 'q', 1)", "UPDATE v SET value = 2 WHERE row = 'r4'",
               "SELECT * FROM v WHERE row < 'r2'"}},
    {"backup", .steps = {"SELECT hbloom_backup('output/copy.db')"},
     .read_output = {"ATTACH 'output/copy.db' AS copy", "SELECT * FROM copy.t"}},
    {"hfile_export", .flags = FOREIGN_FILES,
     .steps = {"SELECT count(*) FROM hfile_export('t', 'output/files', 'encode=text')"},
     .read_output = {"SELECT * FROM hfile_scan('output/files', 3)"}},
    {"hbase_ddl", .steps = {"SELECT hbloom_hbase_ddl('t')"}},
    {"hfile_read", .flags = FOREIGN_FILES,
     .steps = {"SELECT * FROM hfile_info('input/a') WHERE name <> 'file'",
               "SELECT row, ts, value FROM hfile_cells('input/a') LIMIT 50",
               "SELECT * FROM hfile_scan('input', 2) LIMIT 50",
               "SELECT * FROM hfile_scan('input') WHERE row IN ('r1', 'r2') AND qualifier = 'q0'",
               "SELECT hbase_decode(hbase_encode('1.5', 'string'), 'string')"}},
    {"heal_missing", .flags = LOSE_FILES, .steps = {"SELECT * FROM t"}},
    {"heal_damaged", .flags = DAMAGE_FILES,
     .steps = {"BEGIN", NOTE, "INSERT INTO t VALUES ('new', 'b', '', 1, 1)", COMPACT, "COMMIT"}},
    {0}};
