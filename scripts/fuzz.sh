#!/usr/bin/env bash
# Fuzzes the peer protocol with Jazzer: scripts/fuzz.sh [SECONDS]. An input that fails is left in
# node/target/fuzz. Once it is fixed, put it in node/src/test/resources/fuzz, which the tests replay.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
work=node/target/fuzz
mvn -q -Dquick -DskipTests -pl node -am package
for jar in jazzer jazzer-api; do
  mvn -q -N dependency:copy -Dartifact=com.code-intelligence:$jar:0.30.0 -DoutputDirectory=$work
done
classes=node/target/chord.jar:node/target/test-classes
mkdir -p $work/corpus
java -cp $classes chord.adapter.peer.PeerFuzzer $work/corpus
exec java -cp "$work/*:$classes" com.code_intelligence.jazzer.Jazzer \
  --target_class=chord.adapter.peer.PeerFuzzer --reproducer_path=$work \
  --instrumentation_includes='chord.core.**:chord.adapter.peer.**' \
  -artifact_prefix=$work/ -max_total_time="${1:-60}" $work/corpus
