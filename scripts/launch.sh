# How the launchers of a checkout keep their jars fresh. They set $root and call `prepare`.

. "$root/scripts/jvm.sh"

needs_build() {
  local sources=("$root/pom.xml") part
  for part in $uses "$module"; do sources+=("$root/$part"/{pom.xml,src/main}); done
  [ ! -f "$built" ] || [ -e "$unfinished" ] ||
    [ -n "$(find "${sources[@]}" -newer "$built" -print -quit)" ]
}

# The launchers share modules, so they take turns. The lock is a link to its holder's pid.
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
  if ! (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip $profile -pl "$module" -am package) \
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
install_jar() {
  rm -rf "$jar".*.jsa "$jar".*.jsa.native
  cp -p "$built" "$jar.new"
  mv "$jar.new" "$jar"
  local log=$root/target/$name-archive.log
  [ "$module" != cli ] || make_archive >"$log" 2>&1 ||
    echo "$name: commands will start more slowly, with no class archive; see $log" >&2
}

refresh() {
  if needs_build || [ "$built" -nt "$jar" ]; then
    lock
    trap unlock EXIT
    if needs_build; then
      build
      install_jar
    elif [ "$built" -nt "$jar" ]; then
      install_jar
    fi
    trap - EXIT
    unlock
  fi
}

# prepare MODULE: sets $name, and $jar to a jar that is up to date.
prepare() {
  local module=$1 uses profile=
  # $uses lists every module that this one depends on, directly or not.
  case $module in
    cli) name=chord uses='proto client core node load' ;;
    sim) name=chord-sim uses=core ;;
    bench) name=chord-bench uses='proto client core sim load' profile=-Pbench ;;
  esac
  jar=$root/target/$name.jar
  local built=$root/$module/target/$name.jar unfinished=$root/target/$name.unfinished
  require_java
  refresh
}
