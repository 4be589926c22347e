#!/bin/bash
# tar and gzip: an archive is made, compressed, and unpacked with owners and modes.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

make_site
chown nobody site/large.txt
ln -s large.txt site/link
tar --create --sort name --mtime @0 site | proven gzip --no-name >site.tar.gz
sha256sum site.tar.gz
mkdir plain compressed
gzip --decompress --keep site.tar.gz
proven tar --extract --directory plain <site.tar
tar --extract --gzip --file site.tar.gz --directory compressed
diff --recursive plain compressed
stat -c '%n %U %a %s' plain/site/*
