# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# How the work tree, patches/ and the ordinary files relate.
#
# The functions run in the work tree, where the tag exported-TREE is the commit that
# patches/ describes. An edit of an ordinary file becomes a fixup commit by the rig.

stamp=$build/$BASE/$TREE/patches.sum
# Each version of an ordinary file that the work tree has had since the last export.
seen=$build/$BASE/$TREE/seen

patches_sum() {
	{ series; find "$patches" -path '*/variants/*.patch' | sort; } | xargs -rd '\n' cat | sha256sum
}

# new_files COMMIT: the version and the path of each file that the series creates.
new_files() {
	git diff --raw --no-abbrev --no-renames --diff-filter=A base "$1" |
		awk '{ print $4 ($2 == "100755" ? "x" : ""), $6 }'
}

# version_of FILE: its hash, with an x if it is executable.
version_of() {
	echo "$(git hash-object "$1")$([[ ! -x $1 ]] || echo x)"
}

# Turn each path of the input into the place where this repository keeps that file.
ordinary() {
	sed -E 's|^tools/testing/||; t; \,^(kernel|tools|Documentation)/,!s|^|kernel/|' | awk -v top="$top" '{ print top "/" $0 }'
}

mark_exported() {
	rig_git tag -f "exported-$TREE" >/dev/null
	new_files HEAD >"$seen"
	patches_sum >"$stamp"
}

# edited_files: of the versions and paths in the input, those whose ordinary file holds something else.
edited_files() {
	local list version path copy now

	list=$(cat)
	[[ $list ]] || return 0
	while read -r version path && read -r copy <&3; do
		now=
		[[ ! -f $copy ]] || read -r now <&4
		[[ ! -x $copy ]] || now+=x
		[[ $now == "$version" ]] || echo "$path"
	done <<<"$list" 3< <(cut -d ' ' -f 2 <<<"$list" | ordinary) \
		4< <(cut -d ' ' -f 2 <<<"$list" | ordinary | while read -r copy; do
			[[ ! -f $copy ]] || echo "$copy"
		done | git hash-object --stdin-paths)
}

# The last line of Debian's .gitignore hides every new file from "git status".
unadded_files() {
	local patterns

	mapfile -t patterns < <(sed -n '/^#/d; /^\/\*$/d; s/^./--exclude=&/p' .gitignore 2>/dev/null)
	git ls-files --others "${patterns[@]}"
}

# Is there work in the tree that neither patches/ nor the ordinary files have?
has_own_work() {
	! git diff --quiet HEAD || ! git merge-base --is-ancestor "exported-$TREE" HEAD ||
		grep -qv '^rig@localhost fixup! ' < <(git log --format='%ce %s' "exported-$TREE..")
}

in_the_middle() {
	! git symbolic-ref -q HEAD >/dev/null || [[ -e $(git rev-parse --git-path rebase-apply) ]]
}

# An ordinary file that the work tree lacks would be in no build and in no patch.
refuse_strays() {
	local strays

	strays=$(find "$top"/{Documentation,kernel,selftests,tools} -type f ! -name '[.#]*' ! -name '*~' |
		grep -vxFf <(cut -d ' ' -f 2 "$seen" <(new_files HEAD) | ordinary) || true)
	[[ -z $strays ]] || die "no patch creates these. Copy each into $src, and commit it there" \
		"with 'git add -f':"$'\n'"$strays"
}

# The ordinary file wins, unless the work tree has a version of its own. Each
# edit is meant for the last patch that touches its file.
take_in_edits() {
	local path copy

	[[ -f $seen ]] || new_files "exported-$TREE" >"$seen"
	refuse_strays
	for path in $(new_files HEAD | edited_files) $(git diff --name-only "exported-$TREE" |
		grep -xFf <(new_files HEAD | cut -d ' ' -f 2)); do
		copy=$(ordinary <<<"$path")
		[[ -f $path ]] || continue
		if [[ ! -f $copy ]]; then
			! grep -q " $path\$" "$seen" || die "$copy is gone. Restore it, or remove $path in $src"
			continue
		elif [[ $(version_of "$copy") == "$(version_of "$path")" ]]; then
			:
		elif grep -qx "$(version_of "$path") $path" "$seen"; then
			install -m "$([[ -x $copy ]] && echo 755 || echo 644)" "$copy" "$path"
			git diff --quiet HEAD -- "$path" ||
				rig_git commit -q --fixup "$(git log -1 --format=%H base.. -- "$path")" -- "$path"
		elif ! grep -qx "$(version_of "$copy") $path" "$seen"; then
			die "both $copy and $src/$path were edited: make them the same"
		fi
		echo "$(version_of "$copy") $path" >>"$seen"
	done
}
