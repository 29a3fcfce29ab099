#!/bin/sh
# Runs one check inside a container: FOLDER PROOF SPARE PROGRAM [ARGUMENT...]
#
# Standard output carries all that the check prints. Standard error carries one line for verify,
# without which the check did not run to its end. Standard input is a lifeline: the engine does not
# pass signals on, but it does close this, even if verify is killed.
exec 3<&0 4>&2 </dev/null 2>&1

cd "$1" || { echo "verify: no-folder" >&4; exit; }
[ -z "$2" ] || [ -e "$2" ] || { echo "verify: other-code" >&4; exit; }
verify_spare=$3 verify_stopping='' verify_group=''
shift 3

# The engine makes this shell the leader of a new process group.
trap : TERM
trap verify_stopping=yes USR1
(
  trap '' TERM
  read -r _ <&3
  kill -USR1 $$
  kill -TERM -$$
  sleep 1
  kill -KILL -$$
) >/dev/null 2>&1 4>&- &

(exec "$@") 3<&- 4>&-
verify_code=$?

exec >/dev/null 2>&1
[ -n "$verify_stopping" ] || kill -KILL $!
wait $!

if [ -n "$verify_spare" ]; then
  for verify_file in /proc/[0-9]*/stat; do
    read -r verify_stat <"$verify_file"
    case $verify_stat in "$$ "*) ;; *") "[!Z]" "*" $$ $$ "*) verify_group=$$ ;; esac
  done
fi
echo "verify: exit $verify_code $verify_group" >&4
[ -n "$verify_group" ] || kill -KILL -$$
