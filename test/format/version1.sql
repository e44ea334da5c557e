-- Makes the fixture. Between them, its tables have every kind of key, value, marker, filter, block
-- and run. The ordinary table `expected` is filled without reading any of them.
PRAGMA page_size = 1024;
CREATE TABLE expected(name, row, family, qualifier, ts, value);
CREATE TEMP TABLE numbers AS
  WITH n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n LIMIT 300) SELECT i FROM n;

CREATE VIRTUAL TABLE mixed USING hbloom(
  auto_compact=off, block_size=256, bloom_block_size=64, versions=2,
  family by_row(bloom=ROW),
  family by_column(bloom=ROWCOL, compression=LZ4),
  family by_prefix(bloom=ROWPREFIX, prefix_length=4, compression=ZSTD, delete_family_bloom=off),
  family unfiltered(bloom=NONE, ttl=2000000000, min_versions=2));
CREATE TEMP TABLE families(family);
INSERT INTO families VALUES ('by_row'), ('by_column'), ('by_prefix'), ('unfiltered');

CREATE TEMP TABLE cells(row, qualifier, ts, value);
INSERT INTO cells SELECT printf('row%03d', i), 'q', 10, i * i FROM numbers WHERE i < 100;
INSERT INTO cells SELECT 'wide', 'column' || i, 1700000000000 + i, -i FROM numbers WHERE i < 270;
INSERT INTO cells VALUES
  ('', '', 0, NULL), ('042', '7', 1, 0.25), ('naïve', printf('%70s', 'long'), 2, '表'),
  (x'00ff', x'', 9223372036854775807, x'000102'),
  (CAST(x'ff' AS TEXT), 'q', 3, -9223372036854775808),
  ('history', 'q', 1, 'pushed out'), ('gone', 'q', 1, 'row deleted'),
  ('gone too', 'q', 1, 'row deleted in the log');
INSERT INTO mixed SELECT row, family, qualifier, ts, value FROM cells, families;
INSERT INTO mixed(mixed) VALUES ('flush');
INSERT INTO expected SELECT 'mixed', row, family, qualifier, ts, value FROM cells, families
  WHERE row NOT IN ('history', 'gone', 'gone too', 'row007');

INSERT INTO mixed SELECT 'history', family, 'q', i, i FROM families, numbers WHERE i IN (2, 3);
DELETE FROM mixed WHERE row = 'history' AND ts = 3;
INSERT INTO mixed(mixed, row) VALUES ('delete-row', 'gone');
INSERT INTO mixed(mixed) VALUES ('flush');
INSERT INTO expected SELECT 'mixed', 'history', family, 'q', 2, 2 FROM families;

BEGIN;
INSERT INTO mixed SELECT 'logged', family, 'q', 5, 'in the log' FROM families;
INSERT INTO mixed(mixed, row) VALUES ('delete-row', 'gone too');
COMMIT;
DELETE FROM mixed WHERE row = 'row007';
INSERT INTO expected SELECT 'mixed', 'logged', family, 'q', 5, 'in the log' FROM families;

-- Only copies, and a merge left half done.
CREATE VIRTUAL TABLE merging USING hbloom(row_type=INTEGER, storage=files, auto_compact=off);
INSERT INTO merging SELECT i - 50, 'cf', '', 1, 'old' FROM numbers WHERE i < 100;
INSERT INTO merging(merging) VALUES ('flush');
INSERT INTO merging SELECT i - 50, 'cf', '', 1, 'new' FROM numbers WHERE i < 100 AND i % 9;
INSERT INTO merging(merging) VALUES ('flush');
INSERT INTO merging(merging, value) VALUES ('merge', 0.0003);
INSERT INTO expected
  SELECT 'merging', i - 50, 'cf', '', 1, iif(i % 9, 'new', 'old') FROM numbers WHERE i < 100;

-- A mirror of several parts, and a block with four-byte offsets.
CREATE VIRTUAL TABLE large USING hbloom(storage=database);
INSERT INTO large VALUES ('a', 'cf', '', 1, 1), ('b', 'cf', '', 1, zeroblob(1200000));
INSERT INTO large(large) VALUES ('flush');
VACUUM;
