#!/bin/sh
# Usage: test/support/filter_rates.sh path/to/hbloom.so
# Prints, for each error_rate, what the filters of 1M rows cost and how many of 10M absent rows pass.
set -eu

echo "error_rate|false positives|bits per key"
for rate in 0.1 0.03 0.01 0.001 0.0001; do
  sqlite3 -bail :memory: <<SQL
.load "$1"
CREATE VIRTUAL TABLE t USING hbloom(error_rate=$rate);
INSERT INTO t(row) SELECT printf('user%08d', value * 11) FROM generate_series(0, 999999);
INSERT INTO t(t) VALUES ('compact');
CREATE TABLE found AS SELECT t.row FROM generate_series(0, 10999999) AS n
  CROSS JOIN t ON row = printf('user%08d', n.value) WHERE n.value % 11;
SELECT $rate,
  (SELECT printf('%.3g', 1.0 * max(value) FILTER (WHERE name = 'bloom_false_positives')
    / max(value) FILTER (WHERE name = 'bloom_checks')) FROM hbloom_stats('t')),
  (SELECT printf('%.2f', 8.0 * sum(bloom_bytes) / sum(bloom_keys)) FROM hbloom_segments('t'));
SQL
done
