#!/usr/bin/env bash
# Checks that the Compose ring keeps every key through growth, a crash, shrinking, `down` and `up`.
# It runs as a project of its own on ports of its own, and removes its containers and volumes.
#
#   scripts/compose-test.sh [CONTAINERS]     # at the peak: 4 or more, by default 10
set -euo pipefail
cd "$(dirname "$0")/.."

export COMPOSE_PROJECT_NAME=chord-test-$$ CHORD_PORT=24170 CHORD_HTTP_PORT=28170
# Ten optimising compilers at once would starve a small machine.
export CHORD_JAVA_OPTS=-XX:TieredStopAtLevel=1
if docker compose version >/dev/null 2>&1; then program=(docker compose); else program=(docker-compose); fi
peak=${1:-10}
work=$(mktemp -d)

compose() { "${program[@]}" -f compose.yaml "$@"; }
step() { echo "== ${SECONDS}s: $*"; }
in_seed() { compose exec -T seed chord "$@"; }
on_host() { ./chord "$@" --timeout 2m --peer "127.0.0.1:$CHORD_PORT" --tls "$work/chord-tls"; }
await_nodes() { in_seed ring --wait 10m --expect-nodes "$1"; }

# scale_to N: N containers in all, the seed among them.
scale_to() {
  compose up -d --scale node=$(($1 - 1))
  compose ps -q node | xargs docker inspect -f '{{range .Mounts}}{{println .Name}}{{end}}' >>"$work/volumes"
  await_nodes "$1"
}

check_keys() {
  on_host export | sort | cmp - "$work/keys"
}

clean_up() {
  [ $? = 0 ] || compose logs --tail 30
  compose down --volumes --rmi local --timeout 1
  # A removed container leaves its anonymous volume behind.
  [ ! -f "$work/volumes" ] || sort -u "$work/volumes" | xargs docker volume rm --force >/dev/null
  rm -rf "$work"
}
trap clean_up EXIT

step "build, and scale to $peak containers"
compose build
scale_to "$peak"

step "import 10,000 keys from the host"
compose exec -T seed tar -cC /certs chord-tls/{ca.crt,client.crt,client.key} | tar -xC "$work"
seq 10000 | sed 's/.*/{"key":"key-&","value":"value-&"}/' | sort >"$work/keys"
on_host import "$work/keys"

step "kill one"
victim=$(compose ps -q node | sed -n 1p)
docker kill "$victim"
check_keys
await_nodes $((peak - 1))

step "scale to 3, which starts the killed container again"
scale_to 3
check_keys

step "down and up"
compose down
scale_to 3
check_keys
[ "$(compose exec -T node chord get key-7)" = value-7 ]

step "all 10,000 keys are there"
