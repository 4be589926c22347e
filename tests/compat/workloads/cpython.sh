#!/bin/bash
# CPython's own tests, chosen by the arguments. Prints the JUnit report.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

# regrtest exits with 2 when tests fail, as a few do without enx; the report says which.
echo | proven python3 -m test --wait --junit-xml report.xml "$@" >&2 || (($? == 2))
cat report.xml
