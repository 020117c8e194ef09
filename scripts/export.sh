#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Write the commits of the work tree to patches/, and its new files to their
# ordinary places. Edits made to those ordinary files are taken in first.
. "$(dirname "$0")/lib.sh"
. "$scripts/newfiles.sh"

[[ $TREE != stock && $TREE != user ]] || die "only a work tree that 'make edit' made can be exported"
cd "$src"
git symbolic-ref -q HEAD >/dev/null || die "finish the rebase in $src first"
git diff --quiet HEAD || die "commit the changes in $src first"
[[ $(<"$stamp") == "$(patches_sum)" ]] ||
	die "patches/$BASE has changed since it was applied, and exporting would undo that"

# Each goes into the last patch that touches the file.
fold_edited_files() {
	local path copy folded=

	for path in $(edited_new_files); do
		copy=$(ordinary "$path")
		if [[ ! -f $copy ]] || cmp -s "$path" "$copy"; then
			continue
		fi
		git diff --quiet "exported-$TREE" HEAD -- "$path" ||
			die "both $copy and $src/$path were edited: make them the same"
		cp "$copy" "$path"
		rig_git commit -q --fixup "$(git log -1 --format=%H base.. -- "$path")" -- "$path"
		folded=1
	done
	[[ -z $folded ]] || GIT_SEQUENCE_EDITOR=: rig_git rebase -q -i --autosquash base
}

write_patches() {
	local tmp patch name shared

	tmp=$(mktemp -d)
	GIT_CONFIG_GLOBAL=/dev/null git format-patch -q --zero-commit --no-signature -N --no-renames \
		--full-index -o "$tmp" base
	find "$patches" -name '[0-9]*.patch' -delete
	mkdir -p "$top/patches/common"
	echo "# Made for $(git -C "$stock" log -1 --format=%s base)" >"$patches/series"
	for patch in "$tmp"/*.patch; do
		name=${patch##*/}
		echo "$name" >>"$patches/series"
		sed -i '0,/^Date: .*/s//Date: Fri, 25 Dec 2026 00:00:00 +0000/' "$patch"
		# A patch that only creates files is the same on every base.
		if [[ $(grep -c '^diff --git' "$patch") == "$(grep -c '^new file mode' "$patch")" ]]; then
			shared=common/${name#*-}
			mv "$patch" "$top/patches/$shared"
			ln -s "../$shared" "$patches/$name"
		else
			mv "$patch" "$patches/$name"
		fi
	done
	rmdir "$tmp"

	for shared in "$top"/patches/common/*.patch; do
		[[ $(find "$top/patches" -lname "../common/${shared##*/}") ]] || rm -f "$shared"
	done
}

write_new_files() {
	local path

	for path in $(new_files "exported-$TREE"); do
		[[ -e $path ]] || rm -f "$(ordinary "$path")"
	done
	for path in $(new_files HEAD); do
		install -D -m "$([[ -x $path ]] && echo 755 || echo 644)" "$path" "$(ordinary "$path")"
	done
}

fold_edited_files
write_patches
write_new_files
mark_exported
echo "Exported $(series | wc -l) patches to patches/$BASE."
