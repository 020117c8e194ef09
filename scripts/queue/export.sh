#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Write the commits of the work tree to patches/, and its new files to their
# ordinary places. Edits made to those ordinary files are taken in first.
. "$(dirname "$0")/../lib.sh"
. "$scripts/queue/newfiles.sh"

[[ $TREE == patched ]] || die "only a work tree that 'make edit' made can be exported"
# A work tree of another release than the pinned one gives only variants.
older=$(release_of "$stock")
[[ $older != "$pinned" ]] || older=
cd "$src"
! in_the_middle || die "finish the rebase or the git am in $src first"
git diff --quiet HEAD || die "commit the changes in $src first"
[[ -z $(unadded_files) ]] || die "add these with 'git add -f' in $src, or remove them:" "$(unadded_files)"
[[ $(<"$stamp") == "$(patches_sum)" ]] ||
	die "patches/$BASE has changed since it was applied, and exporting would undo that"

fold_fixups() {
	[[ $(git log --format=%s base..) == *'fixup! '* ]] || return 0
	GIT_SEQUENCE_EDITOR=: rig_git rebase -q -i --autosquash base ||
		die "an edit does not fit the last patch that touches its file; finish the rebase in $src"
}

write_new_files() {
	local path copy

	while read -r _ path; do
		[[ -e $path ]] || rm -f "$(ordinary <<<"$path")"
	done < <(new_files "exported-$TREE")
	while read -r _ path; do
		copy=$(ordinary <<<"$path")
		install -CD -m "$([[ -x $path ]] && echo 755 || echo 644)" "$path" "$copy"
	done < <(new_files HEAD)
}

[[ -z $older || -z $(new_files "exported-$TREE" | edited_files) ]] ||
	die "export the edits to new files from a tree of $pinned"
take_in_edits
fold_fixups
"$scripts/queue/write_patches.py" "$BASE" "${bases[0]}" ${older:+"$older"}
write_new_files
mark_exported
echo "Exported $(grep -c '^[0-9]' "$patches/series") patches to patches/$BASE."
