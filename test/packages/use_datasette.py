"""Browses the python.db that use_python.py made, through Datasette's own request handling."""

import logging
import re
import unittest
from pathlib import Path
from typing import Any

from datasette.app import Datasette

PATIENT = {"sql_time_limit_ms": 60_000}


class ReadOnlyTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.datasette = Datasette(["python.db"], settings=PATIENT)

    async def get(self, path: str, status: int = 200, **parameters: str) -> Any:
        response = await self.datasette.client.get(path, params=parameters)
        self.assertEqual(response.status_code, status, response.text[-500:])
        return response

    async def count_distinct_rows(self, table: str) -> int:
        seen: set[tuple[Any, ...]] = set()
        token = ""
        while token is not None:
            page = (await self.get(f"/python/{table}.json", _size="max", _next=token)).json()
            rows = {tuple(row) for row in page["rows"]}
            self.assertTrue(seen.isdisjoint(rows))
            seen |= rows
            token = page["next"]
        return len(seen)

    async def test_lists_the_table(self) -> None:
        self.assertIn('href="/python/t"', (await self.get("/python")).text)

    async def test_shows_the_table(self) -> None:
        self.assertIn("é100<", (await self.get("/python/t")).text)

    async def test_filters(self) -> None:
        cells = (await self.get("/python/t.json", row="r12", _shape="array")).json()
        self.assertEqual([cell["value"] for cell in cells], [6.5, 144, "é144"])

    async def test_links_to_a_cell(self) -> None:
        [link] = re.findall(
            r'href="(/python/t/r1,cf,text,\d+)"', (await self.get("/python/t")).text
        )
        self.assertIn("é1", (await self.get(link)).text)

    async def test_pages_through_the_views(self) -> None:
        for view, count in [("triples", 10001), ("wide", 5000)]:
            with self.subTest(view):
                self.assertEqual(await self.count_distinct_rows(view), count)

    async def test_pages_through_every_cell(self) -> None:
        self.assertEqual(await self.count_distinct_rows("t"), 10001)

    async def test_refuses_what_reaches_past_the_database(self) -> None:
        for sql in [
            "SELECT hbloom_backup('leak')",
            "SELECT HBLOOM_CONFIG('cache_size', 1)",
            "SELECT * FROM hfile_export('t', 'leak', 'encode=text')",
            "SELECT count(*) FROM main.HFILE_EXPORT('t', 'leak', 'encode=text')",
            "SELECT 1 FROM hfile_cells('.')",
            "SELECT 1 FROM hfile_info('.')",
            "SELECT 1 FROM hfile_explain('.', 'r1')",
            "SELECT 1 FROM hfile_scan('.')",
        ]:
            with self.subTest(sql):
                error = (await self.get("/python.json", 400, sql=sql)).json()["error"]
                self.assertRegex(error, "not authorized|prohibited")
        self.assertFalse(Path("leak").exists())

    async def test_refuses_writes(self) -> None:
        sql = "SELECT hbloom_increment('t', 'r1', 'square', 1)"
        self.assertIn("readonly", (await self.get("/python.json", 400, sql=sql)).json()["error"])


class ImmutableTest(ReadOnlyTest):
    def setUp(self) -> None:
        self.datasette = Datasette(immutables=["python.db"], settings=PATIENT)


if __name__ == "__main__":
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    unittest.main(buffer=True)
