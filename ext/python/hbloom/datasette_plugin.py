"""Loads hbloom into Datasette's connections.

Datasette runs its visitors' SQL, so whatever reaches the server's files or settings is refused.
"""

from __future__ import annotations

import sqlite3

from datasette import hookimpl

import hbloom

REFUSED_FUNCTIONS = {"hbloom_backup", "hbloom_config"}
REFUSED_TABLES = {"hfile_cells", "hfile_export", "hfile_info", "hfile_scan"}


def authorize(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and (name or "").lower() in REFUSED_FUNCTIONS:
        return sqlite3.SQLITE_DENY
    if action == sqlite3.SQLITE_READ and (table or "").lower() in REFUSED_TABLES:
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_OK


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    hbloom.load(conn)
    conn.set_authorizer(authorize)
