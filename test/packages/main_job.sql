-- What every package must manage: two overlapping segments and a memstore.
CREATE VIRTUAL TABLE t USING hbloom(bloom=ROWCOL, compression=ZSTD, auto_compact=off);
INSERT INTO t(row, qualifier, value)
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
  SELECT 'r' || i, 'square', i * i FROM n;
INSERT INTO t(t) VALUES ('flush');
INSERT INTO t(row, qualifier, value) SELECT row, 'text', 'é' || value FROM t;
INSERT INTO t(t) VALUES ('flush');
INSERT INTO t(row, qualifier, value) VALUES ('r12', 'half', 6.5);
CREATE VIRTUAL TABLE triples USING hbloom_view(t, cells);
CREATE VIRTUAL TABLE wide USING hbloom_view(t, id TEXT PRIMARY KEY, square INTEGER, half REAL);
