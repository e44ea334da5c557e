"""Loads a file of cells with executemany, then looks cells up; prints nanoseconds for each."""

import argparse
import random
import sqlite3
import statistics
import time

ROUNDS = 5
LOOKUPS = 20_000


def time_load(db: sqlite3.Connection, cells: list[list[str]]) -> float:
    start = time.perf_counter_ns()
    with db:
        db.executemany("INSERT INTO t(row, qualifier, value) VALUES (?, ?, ?)", cells)
    return (time.perf_counter_ns() - start) / len(cells)


def time_lookups(db: sqlite3.Connection, cells: list[list[str]], seed: int) -> float:
    # Copies lie together in memory, so the clock sees the store's cache misses and not the list's.
    chosen = ["\t".join(c).split("\t") for c in random.Random(seed).choices(cells, k=LOOKUPS)]
    query = "SELECT value FROM t WHERE row = ? AND qualifier = ?"
    start = time.perf_counter_ns()
    db.execute("BEGIN")
    for row, qualifier, value in chosen:
        if db.execute(query, (row, qualifier)).fetchall() != [(value,)]:
            raise SystemExit(f"wrong value for {row} {qualifier}")
    db.commit()
    return (time.perf_counter_ns() - start) / LOOKUPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("tsv")
    parser.add_argument("--extension")
    parser.add_argument("--setup", default="")
    arguments = parser.parse_args()

    db = sqlite3.connect(arguments.database)
    if arguments.extension:
        db.enable_load_extension(True)
        db.load_extension(arguments.extension)
    db.executescript(f"PRAGMA synchronous=NORMAL; {arguments.setup}")
    with open(arguments.tsv, encoding="utf-8") as lines:
        cells = [line.rstrip("\n").split("\t") for line in lines]
    load = time_load(db, cells)
    db.execute("SELECT max(value) FROM t").fetchall()
    print(load, statistics.median(time_lookups(db, cells, seed) for seed in range(ROUNDS)))
    db.close()


if __name__ == "__main__":
    main()
