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
    -Dio.netty.jfr.enabled=false # loading Flight Recorder slows each start
  )
  while [ "$1" != -- ]; do
    jvm+=("$1")
    shift
  done
  shift
  # Of two flags the later wins, but two collectors are an error.
  local given="${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  local option file
  set -f
  for option in $given; do
    case $option in
      @*) file=${option#@} ;;
      -XX:VMOptionsFile=*) file=${option#*=} ;;
      *) continue ;;
    esac
    [ ! -f "$file" ] || given+=" $(cat "$file")"
  done
  [[ $given =~ -XX:\+Use[A-Za-z0-9]+GC ]] || jvm+=("$collector")
  # Java cannot tell which of its streams is a terminal.
  [ ! -t 0 ] || jvm+=(-Dchord.stdin.terminal=true)
  [ ! -t 1 ] || jvm+=(-Dchord.stdout.terminal=true)
  [ ! -t 2 ] || jvm+=(-Dchord.stderr.terminal=true)

  # Java decodes arguments by the locale, and a key must be the same bytes in all of them.
  # shellcheck disable=SC2086
  set -- env LC_ALL=C.UTF-8 "$java" "${jvm[@]}" ${JAVA_OPTS:-} -jar "$jar" "$@"
  # `chord lock` hands its environment on, and the caller may export a name that is used here.
  eval "${caller_exports:-}" 2>/dev/null || true
  exec "$@"
}

# Prints where the archive of loaded classes (AppCDS) for this jar and JDK belongs. A JVM that is
# given another's archive runs with none at all, not even the JDK's own, so the name tells them apart.
archive_path() {
  local program key
  program=$(readlink -f "$(command -v "$java")")
  key=$({ cat "${program%/bin/*}/release"; wc -c <"$jar"; } 2>/dev/null | cksum)
  echo "$jar.${key%% *}.jsa"
}

# Lists the classes that a rehearsal of nodes and short commands loads, and archives them. Also keeps
# the RocksDB library that the rehearsal has unpacked, which spares each node unpacking its own.
make_archive() (
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  archive=$(archive_path)
  jvm=("$java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp "$jar")
  trap 'rm -rf "$archive.list" "$archive.new" "$archive.store"' EXIT
  rm -rf "$archive.store" "$archive.native"
  # Renamed only when they are whole and on disk, since the JVM may crash on part of either.
  "${jvm[@]}" "-XX:DumpLoadedClassList=$archive.list" chord.cli.Rehearsal "$archive.store" </dev/null &&
    "${jvm[@]}" -Xshare:dump "-XX:SharedClassListFile=$archive.list" "-XX:SharedArchiveFile=$archive.new" &&
    sync "$archive.new" "$archive.store"/first/native/* &&
    mv "$archive.store/first/native" "$archive.native" &&
    mv -f "$archive.new" "$archive"
)

# A short command wants a quick start. The others want full speed from a heap that starts small
# and shrinks again.
run_chord() {
  local word archive flags=(-XX:TieredStopAtLevel=1 -XX:-UsePerfData)
  for word in "$@"; do
    case $word in
      put | get | delete | lookup) break ;;
      lock)
        # What LC_ALL was, for the command: "=" and its value, or nothing if it was unset.
        flags+=("-Dchord.caller.LC_ALL=${LC_ALL+=$LC_ALL}")
        break
        ;;
      node | swarm | import | export | bench)
        flags=(-Xms48m -XX:NewSize=32m)
        # Room for the large values that are in flight, or they would soon force full collections.
        flags+=(-XX:SurvivorRatio=3)
        flags+=(-XX:MinHeapFreeRatio=40 -XX:MaxHeapFreeRatio=50 -XX:-ShrinkHeapInSteps)
        # Compiled code that lies close together needs no far jumps on Arm.
        flags+=(-XX:ReservedCodeCacheSize=96m -XX:+SegmentedCodeCache)
        # Less inlining makes smaller code, which is compiled sooner.
        flags+=(-XX:InlineSmallCode=1000)
        if [ "$word" = swarm ]; then
          # Its nodes start together on one machine, where optimizing what only a start runs holds
          # them all up. Under load they reach the same code, a little later.
          flags+=(-XX:Tier4InvocationThreshold=50000 -XX:Tier4MinInvocationThreshold=6000)
          flags+=(-XX:Tier4CompileThreshold=150000 -XX:Tier4BackEdgeThreshold=400000)
          flags+=(-XX:C1MaxInlineSize=16)
        fi
        # JDK 17 would generate a class for each method that is called by reflection 15 times.
        flags+=(-Dsun.reflect.inflationThreshold=2000)
        flags+=(-Dio.netty.leakDetection.level=disabled -Dio.netty.recycler.maxCapacityPerThread=0)
        ! grep -qsF '[madvise]' /sys/kernel/mm/transparent_hugepage/enabled ||
          flags+=(-XX:+UseTransparentHugePages)
        # Left to itself, glibc keeps the large blocks that RocksDB and the JIT compiler have freed.
        export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-2}
        export MALLOC_MMAP_THRESHOLD_=${MALLOC_MMAP_THRESHOLD_:-262144}
        # But it should keep a few, or each large value's copies are made in pages fresh from Linux.
        export MALLOC_TOP_PAD_=${MALLOC_TOP_PAD_:-8388608}
        break
        ;;
    esac
  done
  if archive=$(archive_path) && [ -f "$archive" ]; then
    # If other flags rule the archive out, the JVM goes without it, and need not say so.
    flags+=("-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off,class+path=off:stderr')
    flags+=("-Djava.library.path=$archive.native")
  fi
  run_jar -XX:+UseSerialGC "${flags[@]}" "-Dchord.launcher=$0" -- "$@"
}
