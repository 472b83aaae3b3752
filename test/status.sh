#!/bin/sh
# status.sh N COMMAND...: succeeds if the command exits with status N.
expected=$1
shift
"$@"
found=$?
[ "$found" = "$expected" ] && exit 0
echo "expected status $expected, found $found" >&2
exit 1
