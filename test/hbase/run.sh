#!/usr/bin/env bash
# Usage, in the build directory: run.sh PROJECT CLASS [ARGUMENT...]
# Fetches the HBase that PROJECT/pom.xml names, compiles PROJECT's Java and runs CLASS. HBase's log
# is left in test/hbase/hbase.log.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
project=$here/$1
shift
output=$PWD/test/hbase/classes/${project##*/}
mkdir -p "$output"

if [[ ! $output/classpath -nt $project/pom.xml ]]; then
  mvn --batch-mode --quiet --file "$project/pom.xml" dependency:build-classpath \
    -Dmdep.outputFile="$output/classpath"
  touch "$output/classpath"
fi
libraries=$(<"$output/classpath")
javac -proc:none -nowarn -d "$output" -cp "$libraries" "$project"/*.java

# HBase reaches into these parts of the JDK.
opens=()
for package in java.lang java.lang.reflect java.io java.nio java.util java.util.concurrent \
  jdk.internal.misc jdk.internal.ref sun.nio.ch; do
  opens+=(--add-opens "java.base/$package=ALL-UNNAMED")
done

work=$(mktemp -d -t hbloom-hbase.XXXXXX)
trap 'rm -rf "$work"' EXIT
java -Xms3g -Xmx3g ${JAVA_FLAGS:+"$JAVA_FLAGS"} "${opens[@]}" -cp "$output:$libraries" -Djava.io.tmpdir="$work" \
  -Dlog4j.configuration="file:$here/log4j.properties" -Dhbloom.log="$PWD/test/hbase/hbase.log" \
  -Dhbloom.work="$work" -Dhbloom.extension="$PWD/hbloom.so" "$@"
