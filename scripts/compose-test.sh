#!/usr/bin/env bash
# Checks that the Compose ring keeps every key, whatever Compose does to its containers.
# It runs as a project of its own on ports of its own, and removes its containers and volumes.
#
#   scripts/compose-test.sh [CONTAINERS]     # at the peak: 5 or more, by default 10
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

# up N [OPTION...]: N containers in all, the three seeds among them.
up() {
  compose up -d --scale node=$(($1 - 3)) "${@:2}"
  compose ps -q node | xargs -r docker inspect -f '{{range .Mounts}}{{println .Name}}{{end}}' >>"$work/volumes"
  await_nodes "$1"
}

# Also writes a key, so that the next step has one that was acknowledged only just before it.
check_keys() {
  on_host export | sort | cmp - <(sort "$work/keys")
  local key=after-$SECONDS
  on_host put "$key" value >/dev/null
  echo "{\"key\":\"$key\",\"value\":\"value\"}" >>"$work/keys"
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
up "$peak"

step "import 10,000 keys from the host"
compose exec -T seed tar -cC /certs chord-tls/{ca.crt,client.crt,client.key} | tar -xC "$work"
seq 10000 | sed 's/.*/{"key":"key-&","value":"value-&"}/' | sort >"$work/keys"
on_host import "$work/keys"

step "kill every relay, and scale down at once"
compose kill node
check_keys
up 4
check_keys

step "up with a changed environment"
CHORD_JAVA_OPTS+=' -Dchanged=true'
up 4
check_keys

step "recreate every container, with new anonymous volumes and no time to stop"
up 4 --force-recreate --renew-anon-volumes --timeout 0
check_keys

step "restart"
compose restart
await_nodes 4
check_keys

step "stop a seed, then kill and remove every container"
compose stop seed2
check_keys
compose kill
compose rm --force -v
up 3
check_keys

step "down, lose a volume, and up"
compose down
docker volume rm "${COMPOSE_PROJECT_NAME}_data"
up 4
check_keys
[ "$(compose exec -T node chord get key-7)" = value-7 ]

step "every key is there"
