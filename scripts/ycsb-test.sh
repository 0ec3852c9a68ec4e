#!/usr/bin/env bash
# Tests the YCSB binding on a new ring of three nodes, and then runs workloads A to F through it.
# Usage: scripts/ycsb-test.sh [PORT]
set -euo pipefail
cd "$(dirname "$0")/.."
port=${1:-24200}
peer=127.0.0.1:$port

unset "${!CHORD_@}"
./chord --version
./chord swarm --nodes 3 --memory --port "$port" >target/ycsb-swarm.log 2>&1 &
swarm=$!
trap 'kill "$swarm" || true; wait' EXIT
# A ring that already has these ports must not be written to.
until grep -q '^ready' target/ycsb-swarm.log; do
  kill -0 "$swarm" 2>/dev/null || { cat target/ycsb-swarm.log; exit 1; }
  sleep 0.5
done

echo "== the binding"
mvn -B -q -Dquick -Pbench -pl bench -am test -Dtest=ChordBindingTest "-Dchord.peers=$peer"

# YCSB exits with 0 whatever happened, so its counts by status decide.
for step in 'load a' 'run '{a,b,c,f,d,e}; do
  echo "== $step"
  # shellcheck disable=SC2086
  counts=$(bench/ycsb $step --peer "$peer" -threads 8 -p dataintegrity=true 2>&1 | tee target/ycsb.log |
    grep 'Return=') || { cat target/ycsb.log; exit 1; }
  echo "$counts"
  if grep -qv 'Return=OK' <<<"$counts"; then exit 1; fi
done
echo "== passed"
