# Ends the command of `chord lock` when chord cannot, because it was killed or is frozen.
#
# $1 is the time between SIGTERM and SIGKILL. Each line of input has the seconds that the lease has
# left, the command's pid, and the pids of all its processes. The line "done" dismisses the watchdog.
trap '' HUP INT QUIT TERM TSTP
grace=$1

read -r left command all || exit 0
while [ "$left" != done ]; do
  # Bash 3 takes no fractions of a second, so there a freeze goes unnoticed.
  if [ "${BASH_VERSINFO[0]}" -ge 4 ]; then read -r -t "$left" line; else read -r line; fi
  status=$?
  if [ $status -ne 0 ]; then
    # Above 128, the lease has run out. Otherwise chord is gone, and the lease lasts a little longer.
    if [ $status -le 128 ]; then
      kill -TERM -- "-$command" || kill -TERM $all
      sleep "$grace"
    fi
    kill -KILL -- "-$command" $all
    exit 0
  fi
  read -r left command all <<<"$line"
done
