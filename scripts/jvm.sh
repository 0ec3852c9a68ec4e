# How chord's JVMs are started, from a checkout, the tarball or the image. Set $name and $jar first.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

die() {
  echo "$name: $1" >&2
  exit 70
}

require_java() {
  command -v "$java" >/dev/null || die "cannot find $java; install Java 17 or newer"
}

# run_jar COLLECTOR [JVM_FLAG...] -- [ARGUMENT...]
run_jar() {
  local collector=$1
  shift
  local jvm=(
    -Xlog:disable -Xlog:all=warning:stderr # stdout carries values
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

  set -f
  # Java decodes arguments by the locale, and a key must be the same bytes in all of them.
  # shellcheck disable=SC2086
  exec env LC_ALL=C.UTF-8 "$java" "${jvm[@]}" ${JAVA_OPTS:-} -jar "$jar" "$@"
}

# A short command wants a quick start. The others want full speed from a heap that starts small
# and shrinks again.
run_chord() {
  local word flags=(-XX:TieredStopAtLevel=1 -XX:-UsePerfData)
  for word in "$@"; do
    case $word in
      put | get | delete | lookup) break ;;
      node | swarm | import | export | bench)
        flags=(-Xms48m -XX:NewSize=24m)
        flags+=(-XX:MinHeapFreeRatio=15 -XX:MaxHeapFreeRatio=35 -XX:-ShrinkHeapInSteps)
        # Left to itself, glibc keeps the large blocks that RocksDB and the JIT compiler have freed.
        export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-2}
        export MALLOC_MMAP_THRESHOLD_=${MALLOC_MMAP_THRESHOLD_:-262144}
        break
        ;;
    esac
  done
  run_jar -XX:+UseSerialGC "${flags[@]}" "-Dchord.launcher=$0" -- "$@"
}
