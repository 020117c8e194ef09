#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Apply the series to the tree KSRC: all of it, or nothing.
. "$(dirname "$0")/lib.sh"
. "$scripts/trial.sh"

[[ ${KSRC:-} ]] || die "name your kernel tree: make apply KSRC=/path/to/linux"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

if is_applied "$KSRC" "$tmp/reverse"; then
	echo "The series for $BASE is already applied to $KSRC."
	exit 0
fi

cd "$KSRC"
mapfile -t patch_files < <(series)
mapfile -t paths < <(touched_files)

if [[ -e .git ]]; then
	changes=$(git status --short --untracked-files=no)
	[[ -z $changes ]] || die "$KSRC has uncommitted changes; commit or stash them:"$'\n'"$changes"
	for state in rebase-apply rebase-merge; do
		[[ ! -e $(git rev-parse --git-path $state) ]] ||
			die "$KSRC is in the middle of a git am or rebase"
	done
	git var GIT_COMMITTER_IDENT >/dev/null || die "git has no name to commit under"
fi

conflict=$(try_series "$KSRC" "$tmp/new" 2>&1) ||
	die "the series does not apply to $KSRC, which is unchanged. It is made for" \
		"$(sed -n 's/^# Made for //p' "$patches/series"), and the tree is" \
		"$BASE.$(sed -n 's/^SUBLEVEL = //p' Makefile):"$'\n'"$conflict"

for path in "${paths[@]}"; do
	dir=$(dirname "$path")
	while [[ ! -d $dir ]]; do dir=$(dirname "$dir"); done
	[[ -w $dir ]] || die "$KSRC/$dir is not writable"
done

restore_files() {
	rm -f "${paths[@]}"
	cp -a "$tmp/old/." .
	dirname "${paths[@]}" | xargs -d '\n' rmdir -p 2>/dev/null || true
}

undo() {
	trap '' INT TERM
	if [[ -e .git ]]; then git am --abort; else restore_files; fi
	die "could not write to $KSRC; it is as it was"
}

trap undo INT TERM
if [[ -e .git ]]; then
	git am -q --whitespace=nowarn "${patch_files[@]}" || undo
else
	copy_touched_files . "$tmp/old"
	# Replacing a file leaves alone any other tree that it is hard linked to.
	cp -r --remove-destination "$tmp/new/." . || undo
fi
echo "Applied ${#patch_files[@]} patches for $BASE to $KSRC."
