#!/usr/bin/env bash
# Usage: run.sh short|SECONDS TARGET...
# Runs libFuzzer targets from the build directory that holds them. A short run starts from the
# seeds alone; a long one keeps what it learns in corpus/. An input that fails is left in findings/.
set -euo pipefail
here=$(dirname "$0")
length=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p findings
passed=0 failed=0

for target; do
  if [[ $length == short ]]; then
    corpus=$scratch/$target
    arguments=(-seed=1 -runs=3000)
  else
    corpus=corpus/$target
    arguments=(-max_total_time="$length")
  fi
  mkdir -p "$corpus"
  arguments+=(-timeout=60 -print_final_stats=1 -artifact_prefix="findings/$target-" "$corpus")
  case $target in
  options) arguments+=(-dict="$here/options.dict" -max_len=1024) ;;
  hfile) arguments+=("$here/../hbase/fixtures") ;;
  *) arguments+=(-max_len=8192) ;;
  esac
  if HBLOOM_FUZZ_SEEDS=$corpus TMPDIR=$scratch UBSAN_OPTIONS=print_stacktrace=1 \
    "test/fuzz/${target}_fuzz" "${arguments[@]}" 2>"$target.log"; then
    echo "$target: $(grep -m 1 '^Done' "$target.log")"
    ((++passed))
  else
    echo "FAIL $target"
    tail -n 60 "$target.log"
    ((++failed))
  fi
done
echo "$passed passed, $failed failed"
((failed == 0))
