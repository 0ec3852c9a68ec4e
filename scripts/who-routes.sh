#!/usr/bin/env bash
# Times single gets on a local ring of five nodes and a relay, as routed by the client, by
# a server and by the relay. It listens on six ports from PORT (default 4270), and six 100 above.
set -euo pipefail
chord=$(dirname "$(readlink -f "$0")")/../chord

first=${1:-4270}
if ! [[ $# -le 1 && $first =~ ^[1-9][0-9]{3,4}$ ]]; then
  echo "who-routes: usage: $0 [PORT]" >&2
  exit 2
fi
server=127.0.0.1:$first relay=127.0.0.1:$((first + 5))

data=$(mktemp -d)
pids=()
trap 'kill "${pids[@]}" 2>/dev/null; wait; rm -r "$data"' EXIT
"$chord" --version >/dev/null # Builds, if need be, before six nodes wait for that.
for i in 0 1 2 3 4 5; do
  options=(--listen "127.0.0.1:$((first + i))" --http "127.0.0.1:$((first + 100 + i))")
  [ $i = 0 ] || options+=(--join "$server")
  [ $i != 5 ] || options+=(--positions 0)
  "$chord" node "${options[@]}" --data "$data/$i" >"$data/$i.log" 2>&1 &
  pids+=($!)
done
"$chord" ring --peer "$server" --wait 60s --expect-nodes 6

# Clients' requests so far, and how many times a node has sent one on to another.
counts() {
  for i in 0 1 2 3 4 5; do curl -sf "http://127.0.0.1:$((first + 100 + i))/metrics"; done |
    awk '/^chord_request_seconds_count/ { requests += $NF }
         /^chord_cache_(hits|misses)_total/ { forwards += $NF }
         END { printf "%d %d\n", requests, forwards }'
}

# Filling 30,000 keys first is also what gets the client's own code compiled.
bench() {
  "$chord" bench --workload get --keys 30000 --json "$@"
}

# row NAME OPTION...
row() {
  local name=$1 before result
  shift
  before=$(counts)
  result=$(bench --concurrency 1 --warmup 8s --duration 5s "$@")
  echo "$name: $(echo "$before $(counts)" |
    awk '{ printf "%.2f", 1 + ($4 - $2) / ($3 - $1) }') hops, $result"
}

echo "warming up"
bench --peer "$server" --concurrency 4 --duration 10s >/dev/null
bench --peer "$relay" --through-peer --concurrency 4 --duration 10s >/dev/null
row server --peer "$server" --through-peer
row client --peer "$server"
row relay --peer "$relay" --through-peer
