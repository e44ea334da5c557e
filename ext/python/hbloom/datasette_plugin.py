"""Loads hbloom into Datasette's connections.

Datasette runs its visitors' SQL, so whatever reaches the server's files or settings is refused.
"""

from __future__ import annotations

import sqlite3
from typing import Any

from datasette import hookimpl

import hbloom

REFUSED_FUNCTIONS = {"hbloom_backup", "hbloom_config"}
REFUSED_TABLE_PREFIX = "hfile_"

HIDDEN_KEYS = {"hbloom_key", "hbloom_cell"}
CELL_KEY = ["row", "family", "qualifier", "ts"]


def authorize(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and (name or "").lower() in REFUSED_FUNCTIONS:
        return sqlite3.SQLITE_DENY
    if action == sqlite3.SQLITE_READ and (table or "").lower().startswith(REFUSED_TABLE_PREFIX):
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_OK


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    hbloom.load(conn)
    conn.set_authorizer(authorize)


def describe_cells(database: Any) -> None:
    """Has Datasette see an hbloom table as its five columns, keyed on the first four.

    It would otherwise page by the declared key, a hidden BLOB, which it cannot put in a link.
    """
    declared_columns = database.table_column_details
    declared_keys = database.primary_keys

    async def table_column_details(table: str) -> list[Any]:
        columns = await declared_columns(table)
        keyed = any(column.name in HIDDEN_KEYS and column.hidden for column in columns)
        return [column for column in columns if not (keyed and column.hidden)]

    async def table_columns(table: str) -> list[str]:
        return [column.name for column in await table_column_details(table)]

    async def primary_keys(table: str) -> list[str]:
        keys: list[str] = await declared_keys(table)
        if HIDDEN_KEYS.isdisjoint(keys):
            return keys
        return [name for name in await table_columns(table) if name in CELL_KEY]

    database.table_column_details = table_column_details
    database.table_columns = table_columns
    database.primary_keys = primary_keys


@hookimpl
def startup(datasette: Any) -> None:
    for database in datasette.databases.values():
        describe_cells(database)
