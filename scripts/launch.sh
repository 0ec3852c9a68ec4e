# What the launchers `chord` and `chord-sim` share. They set $root and call `launch`.

die() {
  echo "$name: $1" >&2
  exit 70
}

needs_build() {
  [ ! -f "$built" ] || [ -e "$unfinished" ] ||
    [ -n "$(find "$root"/pom.xml "$root"/{proto,client,node,"$module"}/{pom.xml,src/main} \
      -newer "$built" -print -quit)" ]
}

# Both launchers build the same modules, so they take turns. The lock is a link to its holder's pid.
lock() {
  local link=$root/target/launcher.lock holder told=
  { mkdir -p "$root/target" && [ -w "$root/target" ]; } || die "cannot build: $root is read-only"
  until ln -s $$ "$link" 2>/dev/null; do
    holder=$(readlink "$link") || continue
    if ! kill -0 "$holder" 2>/dev/null; then
      [ "$(readlink "$link")" != "$holder" ] || rm -f "$link"
    else
      [ -n "$told" ] || echo "$name: waiting for the build by process $holder" >&2
      told=yes
      sleep 0.2
    fi
  done
}

unlock() {
  rm -f "$root/target/launcher.lock"
}

build() {
  command -v mvn >/dev/null || die "building needs Maven 3.8 or newer, and mvn is not on the PATH"
  echo "$name: building; the first time takes a minute" >&2
  touch "$unfinished"
  local log=$root/target/$name-build.log
  if ! (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip -pl "$module" -am package) \
    </dev/null >"$log" 2>&1; then
    cat "$log" >&2
    die "the build failed; it needs JDK 17 or newer, and the network the first time"
  fi
  # Dated from the start of the build, the jar is older than a source edited meanwhile.
  touch -r "$unfinished" "$built"
  rm "$unfinished"
}

# Maven rewrites its jar in place, which would break a JVM running from it. So we run a copy, and
# replace that only by renaming.
refresh() {
  if needs_build || [ "$built" -nt "$jar" ]; then
    lock
    trap unlock EXIT
    if needs_build; then build; fi
    cp -p "$built" "$jar.new"
    mv "$jar.new" "$jar"
    trap - EXIT
    unlock
  fi
}

# launch MODULE NAME COLLECTOR [JVM_FLAG...] -- [ARGUMENT...]
launch() {
  local module=$1 name=$2 collector=$3
  local built=$root/$module/target/$name.jar jar=$root/target/$name.jar
  local unfinished=$root/target/$name.unfinished java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  shift 3

  local jvm=(
    -Xlog:disable -Xlog:all=warning:stderr # stdout carries values
    -Dsun.net.inetaddr.ttl=0 -Dsun.net.inetaddr.negative.ttl=0 # a peer's name may move
    -Dsun.misc.unsafe.memory.access=allow # Netty and Protobuf, on JDK 24 and newer
    -Dio.grpc.netty.shaded.io.netty.jfr.enabled=false # loading Flight Recorder slows each start
  )
  while [ "$1" != -- ]; do
    jvm+=("$1")
    shift
  done
  shift
  # Of two flags the later wins, but two collectors are an error.
  [[ "${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}" =~ -XX:\+Use[A-Za-z0-9]+GC ]] || jvm+=("$collector")
  # Java cannot tell which of its streams is a terminal.
  [ ! -t 0 ] || jvm+=(-Dchord.stdin.terminal=true)
  [ ! -t 1 ] || jvm+=(-Dchord.stdout.terminal=true)
  [ ! -t 2 ] || jvm+=(-Dchord.stderr.terminal=true)

  command -v "$java" >/dev/null || die "cannot find $java; install JDK 17 or newer"
  refresh
  set -f
  # Java decodes arguments by the locale, and a key must be the same bytes in all of them.
  # shellcheck disable=SC2086
  exec env LC_ALL=C.UTF-8 "$java" "${jvm[@]}" ${JAVA_OPTS:-} -jar "$jar" "$@"
}
