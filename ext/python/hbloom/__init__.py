"""HBase-style column families with Bloom filters, as an SQLite virtual table."""

import sqlite3
from importlib.metadata import version
from pathlib import Path

__all__ = ["load", "loadable_path"]
__version__ = version("hbloom")


def loadable_path() -> str:
    """The path of the extension, for any SQLite binding or for the shell's `.load`."""
    return str(Path(__file__).with_name("hbloom.so"))


def load(conn: sqlite3.Connection) -> None:
    """Loads hbloom into a connection, and leaves extension loading switched off."""
    if not hasattr(conn, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python's sqlite3 module cannot load extensions; use a Python configured with "
            "--enable-loadable-sqlite-extensions, such as Debian's or conda-forge's"
        )
    conn.enable_load_extension(True)
    try:
        conn.load_extension(loadable_path())
    finally:
        conn.enable_load_extension(False)
