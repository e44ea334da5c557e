#!/usr/bin/env bash
# The demo: loads Unicode's Unihan database (Debian's unicode-data) with the sqlite3 shell, looks
# characters up, shows what each Bloom filter type skips, and times it against an ordinary table.
# Run it where hbloom.so is.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp hbloom.so "$work"
cd "$work"

lookups=200000
now="(julianday('now') * 86400000)"

# One transaction and one flush for each of Unihan's files, which gives overlapping segments.
load_files() {
  local file name table
  for file in /usr/share/unicode/Unihan_*.txt.bz2; do
    name=$(basename "$file" .txt.bz2)
    bzcat "$file" | grep '^U' >"$name"
    echo ".import $name staging"
    echo "BEGIN; INSERT INTO ordinary SELECT * FROM staging;"
    echo "INSERT INTO unihan(row, qualifier, value) SELECT * FROM staging;"
    for table in bloom_none bloom_row bloom_rowcol; do
      echo "INSERT INTO $table(row, qualifier, value) SELECT * FROM staging;"
      echo "INSERT INTO $table($table) VALUES ('flush');"
    done
    echo "DELETE FROM staging; COMMIT;"
  done
}

# skipped TYPE ROW QUALIFIER: a mark for each segment, oldest first.
skipped() {
  echo "SELECT '$2 $3' AS lookup, '${1^^}' AS bloom,
    group_concat(CASE WHEN found THEN 'F' WHEN read THEN 'r' WHEN bloom = 'absent' THEN '-'
      ELSE '.' END, ' ') AS segments, sum(read) AS read
    FROM hbloom_explain('bloom_$1', '$2', '$3')"
}

skipped_by_each_type() {
  echo "$(skipped none "$@") UNION ALL $(skipped row "$@") UNION ALL $(skipped rowcol "$@")"
}

time_lookups() {
  local table kind
  for _ in 1 2 3; do
    for table in ordinary unihan bloom_none bloom_row bloom_rowcol; do
      for kind in hit miss; do
        echo "INSERT INTO times VALUES ('$table', '$kind', $now, NULL, NULL);
          UPDATE times SET found = (SELECT count(*) FROM $kind AS k CROSS JOIN $table AS t
            WHERE t.row = k.row AND t.qualifier = k.qualifier AND t.value IS NOT NULL)
            WHERE ms IS NULL;
          UPDATE times SET ms = $now - start WHERE ms IS NULL;"
      done
    done
  done
}

echo "Loading Unihan into four hbloom tables and an ordinary one..."
{
  cat <<SQL
.load ./hbloom
.output /dev/null
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -500000;
PRAGMA mmap_size = 1000000000;
PRAGMA temp_store = MEMORY;
.output
CREATE VIRTUAL TABLE unihan USING hbloom(bloom=ROWCOL);
-- These three never merge their segments, to show the filters at work.
CREATE VIRTUAL TABLE bloom_none USING hbloom(bloom=NONE, auto_compact=off, flush_size='64MB');
CREATE VIRTUAL TABLE bloom_row USING hbloom(bloom=ROW, auto_compact=off, flush_size='64MB');
CREATE VIRTUAL TABLE bloom_rowcol USING hbloom(bloom=ROWCOL, auto_compact=off, flush_size='64MB');
CREATE TABLE ordinary(row TEXT, qualifier TEXT, value, PRIMARY KEY (row, qualifier)) WITHOUT ROWID;
CREATE TEMP TABLE staging(row TEXT, qualifier TEXT, value TEXT);
.mode ascii
.separator "\t" "\n"
$(load_files)
.mode list
SELECT count(*) || ' cells in ' || count(DISTINCT row) || ' rows.' FROM unihan;
.print "unihan has bloom=ROWCOL and otherwise default options."
SELECT 'bloom_none, bloom_row and bloom_rowcol are each held at ' || count(*) ||
  ' overlapping segments.' FROM hbloom_segments('bloom_rowcol');

.mode box
.print
.print "SELECT ... WHERE row IN ('U+6C34', 'U+706B') AND qualifier IN ('kDefinition', 'kMandarin')"
SELECT row, qualifier, value FROM unihan
  WHERE row IN ('U+6C34', 'U+706B') AND qualifier IN ('kDefinition', 'kMandarin');

.print
.print "What a lookup does with each segment:"
.print "F read and found, r read in vain, - skipped by its Bloom filter, . skipped for another reason"
$(skipped_by_each_type U+3421 kHanYu) UNION ALL $(skipped_by_each_type U+3421 kKorean);

-- A miss pairs a real character with a real field that it lacks.
CREATE TEMP TABLE hit AS SELECT row, qualifier FROM ordinary ORDER BY random() LIMIT $lookups;
CREATE TEMP TABLE miss AS
  SELECT * FROM (SELECT a.row, b.qualifier FROM hit AS a JOIN hit AS b ON b.rowid = a.rowid + 1)
  AS k WHERE NOT EXISTS (SELECT 1 FROM ordinary WHERE row = k.row AND qualifier = k.qualifier);
CREATE TEMP TABLE times(name, kind, start, ms, found);
$(time_lookups)
.print
.print "Random lookups through a join, best of three; the ordinary table is wholly cached:"
SELECT name AS "table",
  CAST(min(ms) FILTER (WHERE kind = 'hit') * 1e6 / $lookups AS INT) AS "ns per hit",
  CAST(min(ms) FILTER (WHERE kind = 'miss') * 1e6 / (SELECT count(*) FROM miss) AS INT)
    AS "ns per miss",
  min(found) FILTER (WHERE kind = 'hit') AS "hits found",
  max(found) FILTER (WHERE kind = 'miss') AS "misses found"
  FROM times GROUP BY name ORDER BY min(rowid);
SQL
} | sqlite3 -bail -batch -init /dev/null unihan.db
