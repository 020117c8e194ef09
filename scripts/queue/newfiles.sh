# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# How the work tree, patches/ and the ordinary files relate.
#
# The functions run in the work tree, where the tag exported-TREE is the commit that
# patches/ describes. An edit of an ordinary file becomes a fixup commit by the rig.

stamp=$build/$BASE/$TREE/patches.sum
# For each ordinary file, what it held when it and the work tree last agreed.
agreed=$build/$BASE/$TREE/agreed

patches_sum() {
	{ series; find "$patches" -path '*/variants/*.patch' | sort; } | xargs -rd '\n' cat | sha256sum
}

# new_files COMMIT: the hash and the path of each file that the series creates.
new_files() {
	git diff --raw --no-abbrev --no-renames --diff-filter=A base "$1" | awk '{ print $4, $6 }'
}

# Turn each path of the input into the place where this repository keeps that file.
ordinary() {
	sed -E 's|^tools/testing/||; t; \,^(kernel|tools|Documentation)/,!s|^|kernel/|' | awk -v top="$top" '{ print top "/" $0 }'
}

mark_exported() {
	rig_git tag -f "exported-$TREE" >/dev/null
	new_files HEAD >"$agreed"
	patches_sum >"$stamp"
}

# edited_files: of the hashes and paths in the input, those whose ordinary file holds something else.
edited_files() {
	local list hash path copy now

	list=$(cat)
	[[ $list ]] || return 0
	while read -r hash path && read -r copy <&3; do
		now=
		[[ ! -f $copy ]] || read -r now <&4
		[[ $now == "$hash" ]] || echo "$hash $path"
	done <<<"$list" 3< <(cut -d ' ' -f 2 <<<"$list" | ordinary) \
		4< <(cut -d ' ' -f 2 <<<"$list" | ordinary | while read -r copy; do
			[[ ! -f $copy ]] || echo "$copy"
		done | git hash-object --stdin-paths)
}

# Debian's .gitignore hides every new file from "git status".
unadded_files() {
	git ls-files --others -- '*.[ch]' '*.sh' '*.txt' '*.rst' '*/Build'
}

# Is there work in the tree that neither patches/ nor the ordinary files have?
has_own_work() {
	! git diff --quiet HEAD || ! git merge-base --is-ancestor "exported-$TREE" HEAD ||
		grep -qvx rig@localhost < <(git log --format=%ce "exported-$TREE..")
}

in_the_middle() {
	! git symbolic-ref -q HEAD >/dev/null || [[ -e $(git rev-parse --git-path rebase-apply) ]]
}

# An ordinary file that the work tree lacks would be in no build and in no patch.
refuse_strays() {
	local strays

	strays=$(find "$top"/{Documentation,kernel,selftests,tools} -type f ! -name '.*' \
		\( -name '*.[ch]' -o -name '*.sh' -o -name '*.txt' -o -name '*.rst' -o -name Build \) |
		grep -vxFf <(cut -d ' ' -f 2 "$agreed" <(new_files HEAD) | ordinary) || true)
	[[ -z $strays ]] || die "no patch creates these. Copy each into $src, and commit it there" \
		"with 'git add -f':"$'\n'"$strays"
}

# Each edit is meant for the last patch that touches its file.
take_in_edits() {
	local hash path copy

	[[ -f $agreed ]] || new_files "exported-$TREE" >"$agreed"
	refuse_strays
	while read -r hash path; do
		copy=$(ordinary <<<"$path")
		[[ -f $copy || -f $path ]] || continue
		[[ -f $copy ]] || die "$copy is gone. Restore it, or remove $path from its patch in $src"
		if ! cmp -s "$copy" "$path"; then
			[[ -f $path && $(git hash-object "$path") == "$hash" ]] ||
				die "both $copy and $src/$path were edited: make them the same"
			cp "$copy" "$path"
			rig_git commit -q --fixup "$(git log -1 --format=%H base.. -- "$path")" -- "$path"
		fi
		sed -i "s|^$hash $path\$|$(git hash-object "$path") $path|" "$agreed"
	done < <(edited_files <"$agreed")
}
