#!/usr/bin/env bash
# Usage: generate.sh PATH/hbloom.so
# Makes the fixture anew. Once a version of the format is released, its fixture must stay as it is.
set -euo pipefail
extension=$(realpath "$1")
cd "$(dirname "$0")"
rm -rf version1.db version1.db-hbloom
sqlite3 -bail version1.db ".load '$extension'" '.read version1.sql'
# The files that have a mirror are left for the reader to rebuild.
rm version1.db-hbloom/*-00000000.seg
