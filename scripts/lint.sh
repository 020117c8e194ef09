#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Check the patches of BASE, the new files and the rig's own code.
. "$(dirname "$0")/lib.sh"
. "$scripts/newfiles.sh"
. "$scripts/trial.sh"

"$scripts/deps.sh" flake8 mypy quilt shellcheck
# The newest base's, as 6.12's does not know the Assisted-by tag.
KSRC='' BASE=7.3 "$scripts/fetch.sh"
checkpatch=$build/7.3/stock/linux/scripts/checkpatch.pl
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$src"

# Every ordinary file is what the patches create, and the other way round.
check_new_files() {
	local path differ

	differ=$(edited_new_files)
	[[ -z $differ ]] || die "these differ between patches/$BASE and their ordinary copies:" "$differ"
	diff <(new_files "exported-$TREE" | while read -r path; do ordinary "$path"; done | sort) \
		<(find "$top"/{Documentation,kernel,selftests,tools} -type f | sort)
	diff <(series) <(printf '%s\n' "$patches"/*.patch)
}

# The three ways of applying give the work tree's files.
check_appliers() {
	local tool path

	for tool in am quilt; do
		copy_touched_files "$stock" "$tmp/$tool"
	done
	try_series "$stock" "$tmp/patch"
	(cd "$tmp/quilt" && QUILT_PATCHES=$patches quilt --quiltrc - push -aq --fuzz=0)
	(cd "$tmp/am" && git init -q && git add -f . && rig_git commit -qm base &&
		rig_git am -q "$patches"/*.patch)
	for path in $(touched_files); do
		for tool in am patch quilt; do
			git show "exported-$TREE:$path" | cmp - "$tmp/$tool/$path"
		done
	done
}

check_tags() {
	local wrong

	wrong=$(grep -L '^Assisted-by: LLM$' "$patches"/*.patch || true
		grep -lE '^(Signed-off|Acked|Reviewed|Tested|Suggested|Reported|Co-developed)-by:' \
			"$patches"/*.patch || true)
	[[ -z $wrong ]] || die "these need Assisted-by: LLM, and no person's tag:" "$wrong"
}

# Each line of the exceptions is a type of complaint, the patches, and the reason.
check_style() {
	local known=$scripts/checkpatch-exceptions name type pattern allowed bad=0

	# shellcheck disable=SC2016 # for the inner shell
	series | xargs -d '\n' -P "$JOBS" -n 1 bash -c \
		'GIT_DIR=/nonexistent "$1" --strict --no-signoff --terse --show-types --no-summary - <"$2" \
			>"$0/${2##*/}.style" || true' "$tmp" "$checkpatch"
	for name in "$tmp"/*.style; do
		while read -r line; do
			type=$(grep -oP '(ERROR|WARNING|CHECK):\K[A-Z_0-9]+' <<<"$line") || type=
			allowed=0
			while read -r known_type pattern _; do
				# shellcheck disable=SC2053 # a glob
				[[ $known_type == "$type" && ${name##*/} == $pattern ]] && allowed=1
			done <"$known"
			((allowed)) || { echo "${name##*/}: $line"; bad=1; }
		done <"$name"
	done
	((!bad))
}

check_scripts() {
	cd "$top"
	shellcheck -x -P SCRIPTDIR .ci/run demo/*.sh measure/*/*.sh scripts/*.sh scripts/guest/*
	find tools -name '*.sh' -exec shellcheck -x -a -S warning -P "SCRIPTDIR:$src/tools/perf/tests/shell" {} +
	/usr/bin/python3 -m flake8 scripts
	/usr/bin/python3 -m mypy --strict --cache-dir "$build/mypy" scripts
	# These are user-space programs, and libFuzzer chooses the names of their entry points.
	"$checkpatch" --no-tree --strict --terse --no-summary --show-types \
		--ignore AVOID_EXTERNS,CAMELCASE,MINMAX,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES \
		-f demo/*.c fuzz/*.[ch] measure/*.c measure/*/*.[ch]
}

step "lint new files" check_new_files
step "lint ways of applying" check_appliers
step "lint tags" check_tags
step "lint checkpatch" check_style
step "lint scripts" check_scripts
