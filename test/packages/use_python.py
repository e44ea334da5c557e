"""Runs the main job through the installed Python package, in the current directory."""

import re
import sqlite3
import subprocess
import sys
import tempfile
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

    def test_examples_in_the_manual(self) -> None:
        """Each must print what its `# -->` comments say."""
        pages = "".join(page.read_text("utf-8") for page in HERE.parents[1].glob("doc/*.md"))
        examples = re.findall(r"^```python\n(.*?)^```", pages, re.MULTILINE | re.DOTALL)
        self.assertTrue(examples)
        for example in examples:
            with self.subTest(example), tempfile.TemporaryDirectory() as directory:
                printed = subprocess.check_output(
                    [sys.executable, "-c", example], cwd=directory, text=True
                )
                self.assertEqual(printed.splitlines(), re.findall(r"# --> (.*)", example))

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
