// Runs the main job through the installed Node package, in the current directory.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { getLoadablePath, load } from "hbloom";

const require = createRequire(import.meta.url);
const Database = require("better-sqlite3");

function connect() {
  const db = new Database("node.db");
  load(db);
  return db;
}

assert.ok(existsSync(getLoadablePath()));
connect().exec(readFileSync("main_job.sql", "utf8")).close();

const db = connect();
assert.equal(db.prepare(readFileSync("main_job_check.sql", "utf8")).pluck().get(), "ok");
assert.equal(
  db.prepare("SELECT hbloom_version()").pluck().get(),
  require("hbloom/package.json").version,
);
db.close();
