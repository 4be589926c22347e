#!/bin/bash
# stress-ng: runs the job on standard input, and prints each stressor's count of operations.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

mkfifo job
stress-ng --job job --verify --metrics-brief --yaml metrics.yaml >&2 &
exec {job}>job
prove stress-ng $!
cat >&"$job"
exec {job}>&-
wait $!
awk '$2 == "stressor:" { name = $3 } $1 == "bogo-ops:" { print name, $2 }' metrics.yaml
