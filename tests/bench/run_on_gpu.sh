#!/usr/bin/env bash
# Runs one of the benchmarks for its own checks of what it computed. Times are not judged.
output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output"
if [[ $status != 0 && $output =~ "no GPU can be used"|"No module named" ]]; then exit 77; fi
exit $status
