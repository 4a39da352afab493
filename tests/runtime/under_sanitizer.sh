#!/usr/bin/env bash
# under_sanitizer.sh PROGRAM OPTION GROUP...: runs groups of tests under compute-sanitizer, and fails on any finding.
command -v compute-sanitizer >/dev/null || { echo "skipped: compute-sanitizer is not on PATH" && exit 77; }
"$1" >/dev/null # with no group it only looks for a GPU
[ $? != 77 ] || { echo "skipped: no GPU can be used" && exit 77; }
exec compute-sanitizer --error-exitcode 1 --launch-timeout 120 --leak-check full "$2" "$1" "${@:3}"
