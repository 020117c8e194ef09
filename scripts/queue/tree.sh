#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bring the work tree up to date with patches/ and the ordinary files, and lose none of its own work.
#
# The tree "topics" gets TOPICS and what they need; every other gets all topics.
. "$(dirname "$0")/../lib.sh"
. "$scripts/queue/newfiles.sh"
. "$scripts/queue/plan.sh"

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
named=$(named_topics)
wanted=("${topics[@]}")
# shellcheck disable=SC2086 # a list of words
[[ $TREE != topics ]] || mapfile -t wanted < <(with_needs $named)

# Each topic starts with an empty commit, by which "make export" knows its patches.
topic_marker() {
	GIT_AUTHOR_DATE='@0 +0000' rig_git commit-tree -p "$1" -m "Topic: $2" "$1^{tree}"
}

# The commits are made aside, so a failure changes nothing, and a file that
# comes out the same keeps its time stamp.
apply_series() {
	local commit topic

	commit=$(git rev-parse base)
	for topic in "${wanted[@]}"; do
		echo "$topic"
		commit=$(commit_topic "$tmp" "$(topic_marker "$commit" "$topic")" "$topic" rig_git)
	done

	# An interrupted checkout must not look like somebody's edits.
	echo "applying" >"$stamp"
	git checkout -qf -B "$TREE" "$commit"
	mark_exported
}

# Hand a series that does not apply to git am, for its editor to mend.
start_resolving() {
	local topic

	git checkout -qf -B "$TREE" base
	mark_exported
	for topic in "${wanted[@]}"; do
		printf 'From 0 Mon Sep 17 00:00:00 2001\nFrom: rig <rig@localhost>\nSubject: Topic: %s\n\n' "$topic"
		series "$topic" | xargs -rd '\n' cat
	done >"$tmp/mbox"
	rig_git am -q --empty=keep --reject "$tmp/mbox" || true
	die "in $src, mend each rejected hunk and run 'git add -f'. Run 'git am --allow-empty' after that," \
		"and at each topic's marker; then 'make export'"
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
	rsync -rlp --checksum --delete \
		--exclude={/.git,/.config,/include/config,include/generated,'*.[oa]','.*.cmd'} \
		--exclude={/Module.symvers,/vmlinux,'/vmlinux.*','*.ko'} "$KSRC/" "$src"
}

[[ $TREE != stock ]] || exit 0
if [[ ${KSRC:-} ]]; then
	need awk patch rsync
	survey "$KSRC" "$tmp"
	((${#applied_topics[@]})) || die "$KSRC lacks the series: run 'make apply' on it"
	((${#applied_topics[@]} == ${#topics[@]})) || echo "note: $KSRC has only these topics: ${applied_topics[*]}"
	[[ -z $differences ]] || echo "note: in $KSRC, the series is not as in patches/$BASE"
	mkdir -p "$src"
	printf '%s\n' "${applied_topics[@]}" >"$src/../topics"
	step "copy your tree" copy_user_tree
	exit 0
fi

if [[ ! -f $stamp || ! -d $src || $(<"$stamp") == applying ]]; then
	[[ -f $stamp || ! -d $src ]] || die "$src was not made by this rig: move it away"
	step "add work tree" add_tree
fi
cd "$src"

if [[ $(<"$stamp") != "$(patches_sum)" || $(cat ../topics 2>/dev/null) != "$(printf '%s\n' "${wanted[@]}")" ]]; then
	! has_own_work ||
		die "patches/$BASE has changed, and $src has work that is not exported." \
			"Save that work (git stash, git branch), reset the tree to the tag exported-$TREE, and rerun."
	echo "changing" >"$stamp"
	printf '%s\n' "${wanted[@]}" >../topics
	survey "$stock" "$tmp"
	if ! plan "$stock" "$tmp" "${wanted[@]}"; then
		printf %s "$conflicts" >&2
		[[ -z ${RESOLVE:-} ]] || start_resolving
		die "patches/$BASE does not apply to Linux $(release_of "$stock"); 'make edit RESOLVE=1' helps to mend it"
	fi
	report_skipped
	step "apply the series" apply_series
fi

[[ $TREE == patched ]] || exit 0
if in_the_middle; then
	echo "note: $src is not on its branch, so edits of the ordinary files are left out"
else
	take_in_edits
fi
"$scripts/queue/unexported.sh" note
if [[ -d $top/.git && -w $top/.git && ! -e $top/.git/hooks/pre-commit ]]; then
	mkdir -p "$top/.git/hooks"
	ln -sf ../../scripts/queue/unexported.sh "$top/.git/hooks/pre-commit"
fi
