#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bring the work tree up to date with patches/, unless it holds unexported work.
. "$(dirname "$0")/lib.sh"
. "$scripts/newfiles.sh"
. "$scripts/trial.sh"

# The commits are made in an index of their own, so a failure changes nothing,
# and a file that comes out the same keeps its time stamp.
apply_series() {
	local patch tmp commit

	tmp=$(mktemp -d)
	commit=$(git rev-parse base)
	GIT_INDEX_FILE=$tmp/index git read-tree base
	while read -r patch; do
		echo "${patch##*/}"
		git mailinfo "$tmp/body" "$tmp/diff" <"$patch" >"$tmp/info"
		GIT_INDEX_FILE=$tmp/index git apply --cached "$tmp/diff"
		commit=$({ sed -n 's/^Subject: \(.*\)/\1\n/p' "$tmp/info"; git stripspace <"$tmp/body"; } |
			GIT_AUTHOR_NAME=$(sed -n 's/^Author: //p' "$tmp/info") \
			GIT_AUTHOR_EMAIL=$(sed -n 's/^Email: //p' "$tmp/info") \
			GIT_AUTHOR_DATE=$(sed -n 's/^Date: //p' "$tmp/info") \
			rig_git commit-tree -p "$commit" "$(GIT_INDEX_FILE=$tmp/index git write-tree)")
	done < <(series)
	rm -r "$tmp"

	# An interrupted checkout must not look like somebody's edits.
	echo "applying" >"$stamp"
	git checkout -qf -B "$TREE" "$commit"
	mark_exported
}

add_tree() {
	rm -rf "$src"
	git -C "$stock" worktree prune
	mkdir -p "${src%/*}"
	echo "applying" >"$stamp"
	git -C "$stock" worktree add -q --detach "$src" base
	rig_git -C "$src" tag -f "exported-$TREE" base
	echo "unpatched" >"$stamp"
}

# kbuild takes neither a tree that was built in, nor spaces in its path. A file
# that differs gets a new time stamp, even if it comes from an older tree.
copy_user_tree() {
	mkdir -p "$src"
	rsync -rlp --checksum --delete \
		--exclude={/.git,/.config,/include/config,include/generated,'*.[oa]','.*.cmd'} \
		--exclude={/Module.symvers,/vmlinux,'/vmlinux.*','*.ko'} "$KSRC/" "$src"
}

[[ $TREE != stock ]] || exit 0
if [[ ${KSRC:-} ]]; then
	[[ -f $KSRC/include/linux/perf_clock.h ]] || die "$KSRC lacks the series: run 'make apply' on it"
	tmp=$(mktemp -d)
	trap 'rm -rf "$tmp"' EXIT
	is_applied "$KSRC" "$tmp" || echo "note: in $KSRC, the series is not as in patches/$BASE"
	step "copy your tree" copy_user_tree
	exit 0
fi

if [[ ! -f $stamp || ! -d $src || $(<"$stamp") == applying ]]; then
	[[ -f $stamp || ! -d $src ]] || die "$src was not made by this rig: move it away"
	step "add work tree" add_tree
fi
cd "$src"

if [[ $(<"$stamp") != "$(patches_sum)" ]]; then
	! has_unexported_work ||
		die "patches/$BASE has changed, and $src has work that is not exported." \
			"Save that work (git stash, git branch), reset the tree to the tag exported-$TREE, and rerun."
	step "apply the series" apply_series
elif has_unexported_work; then
	echo "note: $src has work that is not in patches/ yet; 'make export' saves it"
fi

edited=$(edited_new_files)
[[ -z $edited ]] || echo "note: not in patches/$BASE yet, and so not built; run 'make export':" "$edited"
