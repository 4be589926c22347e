#!/bin/bash
# boost.context: fibers that use files, run functions on top of each other, and are unwound.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

PATH=$runtimes:$PATH
printf '%s\n' 'a' 'b c' 'd e f' 'g h i j k l' | proven boost-fibers
sha256sum words ended
