#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Try "make apply" on trees that hold only the files which the series touches.
. "$(dirname "$0")/lib.sh"
. "$scripts/trial.sh"

[[ -z ${KSRC:-} ]] || die "test-apply makes its own trees, and takes no KSRC"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
tree="$tmp/my \$(linux) tree"
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=rig,EMAIL=rig@localhost}

new_tree() {
	rm -rf "$tree"
	copy_touched_files "$stock" "$tree"
	cp "$stock/Makefile" "$tree"
	cd "$tree"
}

commit_tree() {
	git init -q
	git add -f .
	git commit -qm "before the series"
}

apply() {
	make -s -C "$top" apply "KSRC=$tree" 2>&1
}

# The names, modes and contents of all files, and the state of git.
state() {
	tar -c --sort=name --mtime=@0 --exclude=./.git . | sha256sum
	[[ ! -e .git ]] || { git rev-parse HEAD && git status; }
}

# unchanged STATUS MESSAGE: make exits with STATUS, says MESSAGE, and leaves the tree alone.
unchanged() {
	local before output status=0

	before=$(state)
	output=$(apply) || status=$?
	echo "$output"
	((status == $1))
	[[ $output == *"$2"* ]]
	[[ $(state) == "$before" ]]
}

applies() {
	local path

	apply
	for path in $(touched_files); do
		git -C "$src" show "exported-$TREE:$path" | cmp - "$path"
	done
	unchanged 0 "already applied"
}

# By the time that a patch touches this file, those for the kernel have applied.
spoil_late_patch() {
	: >tools/perf/builtin-record.c
}

test_tarball() {
	applies
}

test_git_tree() {
	commit_tree
	applies
	(($(git rev-list --count HEAD) == $(series | wc -l) + 1))
	[[ -z $(git status --short) ]]
}

test_conflict_in_tarball() {
	spoil_late_patch
	unchanged 2 "tools/perf/builtin-record.c"
}

test_conflict_in_git_tree() {
	spoil_late_patch
	commit_tree
	unchanged 2 "tools/perf/builtin-record.c"
}

test_file_in_the_way() {
	commit_tree
	echo "untracked" >include/linux/perf_clock.h
	unchanged 2 "include/linux/perf_clock.h"
}

test_half_applied() {
	patch -p1 <"$(series | sed -n 1p)"
	unchanged 2 "$(basename "$(series | sed -n 1p)")"
}

test_uncommitted_changes() {
	commit_tree
	echo "# edited" >>Makefile
	unchanged 2 "uncommitted changes"
}

test_unsupported_version() {
	sed -i 's/^VERSION = .*/VERSION = 5/' Makefile
	unchanged 2 "Linux 5.${BASE#*.} is not supported"
}

passed=0 failed=0
for name in $(compgen -A function test_); do
	# In a condition, the subshell would ignore set -e.
	set +e
	(set -ex; new_tree; "$name") >"$tmp/log" 2>&1
	status=$?
	set -e
	if ((status)); then
		tail "$tmp/log"
		echo "FAIL  apply: ${name#test_}"
		failed=$((failed + 1))
	else
		echo "ok    apply: ${name#test_}"
		passed=$((passed + 1))
	fi
done
echo "$passed passed, $failed failed"
((!failed))
