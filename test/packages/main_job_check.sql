-- Gives 'ok' for the database that main_job.sql makes, and otherwise what it saw.
SELECT iif(seen = '10001 41679167500 é144 6.5 0 1', 'ok', seen) FROM (
  SELECT printf('%d %d %s %s %d %d',
    (SELECT count(*) FROM t),
    (SELECT sum(value) FROM t WHERE qualifier = 'square'),
    (SELECT value FROM t WHERE row = 'r12' AND qualifier = 'text'),
    (SELECT value FROM t WHERE row = 'r12' AND qualifier = 'half'),
    (SELECT count(*) FROM t WHERE row = 'r12x'),
    (SELECT count(*) FROM hbloom_explain('t', 'r12', 'square') WHERE bloom = 'absent')) AS seen);
