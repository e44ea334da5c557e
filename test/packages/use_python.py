"""Runs the main job through the installed Python package, in the current directory."""

import sqlite3
import unittest
from contextlib import closing
from pathlib import Path

import hbloom

HERE = Path(__file__).parent


def connect(path: str) -> closing[sqlite3.Connection]:
    db = sqlite3.connect(path)
    hbloom.load(db)
    return closing(db)


class PackageTest(unittest.TestCase):
    def test_main_job(self) -> None:
        with connect("python.db") as db:
            db.executescript((HERE / "main_job.sql").read_text("utf-8"))
        with connect("python.db") as db:
            check = (HERE / "main_job_check.sql").read_text("utf-8")
            self.assertEqual(db.execute(check).fetchall(), [("ok",)])

    def test_versions_agree(self) -> None:
        with connect(":memory:") as db:
            self.assertEqual(
                db.execute("SELECT hbloom_version()").fetchone(), (hbloom.__version__,)
            )

    def test_loading_is_left_off(self) -> None:
        with connect(":memory:") as db, self.assertRaisesRegex(sqlite3.Error, "not authorized"):
            db.load_extension(hbloom.loadable_path())

    def test_is_marked_as_typed(self) -> None:
        self.assertTrue(Path(hbloom.loadable_path()).with_name("py.typed").is_file())


if __name__ == "__main__":
    unittest.main()
