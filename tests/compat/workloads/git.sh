#!/bin/bash
# git: commits, a merge, a hook, a clone through the pack protocol, and a check.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost,DATE='@1000000000 +0000'}
git init --quiet --initial-branch main origin
cd origin
printf '#!/bin/sh\necho hook ran >>../hook.log\n' >.git/hooks/post-merge
chmod 755 .git/hooks/post-merge
seq 3000 | split --lines 100
git add .
git commit --quiet --message first
git switch --quiet --create topic
echo topic >>xaa
git commit --quiet --all --message second
git switch --quiet main
git merge --quiet --no-ff --message merge topic
cd ..
git clone --quiet --no-local origin clone
git -C clone fsck --strict
git -C clone grep --threads 2 --perl-regexp '^2\d99$'
git -C clone log --format='%H %s'
echo HEAD | proven git -C clone cat-file --batch-check
cat hook.log
