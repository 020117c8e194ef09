#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Check the patches of BASE, the new files and the rig's own code.
. "$(dirname "$0")/../lib.sh"
. "$scripts/queue/newfiles.sh"
. "$scripts/queue/plan.sh"

"$scripts/host/deps.sh" flake8 mypy quilt shellcheck
# The newest base's, as older ones do not know the Assisted-by tag.
KSRC='' RELEASE='' BASE=${bases[0]} "$scripts/host/fetch.sh"
checkpatch=$top/build/${bases[0]}/stock/linux/scripts/checkpatch.pl
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$src"

# Every ordinary file is what the patches create, and the other way round.
check_new_files() {
	"$scripts/queue/unexported.sh" error
	diff <(new_files "exported-$TREE" | cut -d ' ' -f 2 | ordinary | sort) \
		<(find "$top"/{Documentation,kernel,selftests,tools} -type f | sort)
}

# Each C file of perf comes from one patch, and its folder uses only the folders before it.
check_perf_layout() {
	local later='period|time|requests|multi|' folder twice

	cd "$top"
	twice=$(series | xargs -d '\n' sed -n 's|^+++ b/\(tools/.*\.[ch]\)$|\1|p' | sort | uniq -d |
		while read -r path; do [[ ! -e $path ]] || echo "$path"; done)
	[[ -z $twice ]] || die "more than one patch touches these:" "$twice"
	for folder in clock period time requests; do
		! grep -rE "#include \"(${later%|})/" "tools/perf/util/$folder" || die "$folder/ uses a later folder"
		later=${later#*|}
	done
}

# The limits keep a topic fit to be posted, and the bases from drifting apart.
check_queue() {
	local topic own

	diff <(series) <(printf '%s\n' "$patches"/*.patch)
	for topic in "${topics[@]}"; do
		[[ -s $top/patches/topics/$topic/cover-letter ]] || die "$topic has no cover letter"
	done
	own=$(find "$patches" -type f -name '*.patch' -exec cat {} + | wc -l)
	((own <= 4800)) || die "patches/$BASE has $own lines of its own; the limit is 4800"
}

# The three ways of applying give the work tree's files.
check_appliers() {
	local tool path

	for tool in am patch quilt; do
		copy_touched_files "$stock" "$tmp/$tool"
	done
	for path in "$patches"/*.patch; do
		run_patch "$tmp/patch" "$path"
	done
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
	local known=$scripts/lint/checkpatch-exceptions name type pattern allowed bad=0

	# The newest base checks the shared patches. checkpatch leaves a file where it runs.
	cd "$tmp"
	# shellcheck disable=SC2016 # for the inner shell
	{ [[ $BASE != "${bases[0]}" ]] || series; find "$patches" -type f -name '*.patch'; } | xargs -d '\n' -P "$JOBS" -n 1 bash -c \
		'GIT_DIR=/nonexistent "$1" --root "${1%/scripts/*}" --strict --no-signoff --terse --show-types --no-summary - <"$2" \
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
	shellcheck -x -P SCRIPTDIR:scripts .ci/run demo/*.sh fixtures/*/*.sh measure/*/*.sh scripts/{,*/}*.sh scripts/qemu/rootfs/*
	find tools -name '*.sh' -exec shellcheck -x -a -S warning -P "SCRIPTDIR:$src/tools/perf/tests/shell" {} +
	/usr/bin/python3 -m flake8 scripts
	/usr/bin/python3 -m mypy --strict --cache-dir "$build/mypy" scripts
	# These are user-space programs, and libFuzzer chooses the names of their entry points.
	cd "$tmp"
	"$checkpatch" --no-tree --strict --terse --no-summary --show-types \
		--ignore AVOID_EXTERNS,CAMELCASE,MINMAX,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES \
		-f "$top"/{demo/*.c,fuzz/*.[ch],measure/*.c,measure/*/*.[ch],scripts/*/*.c}
}

step "lint new files" check_new_files
step "lint layout of perf" check_perf_layout
step "lint queue" check_queue
# Only "make apply" skips patches and takes variants, which another release can need.
[[ $(release_of "$stock") != "$pinned" ]] || step "lint ways of applying" check_appliers
step "lint tags" check_tags
step "lint checkpatch" check_style
[[ $BASE != "${bases[0]}" ]] || step "lint scripts" check_scripts
