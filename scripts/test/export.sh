#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Try "make export" on a copy of this repository, whose trees hold only the touched files.
. "$(dirname "$0")/../lib.sh"
. "$scripts/queue/plan.sh"
. "$scripts/test/tally.sh"

[[ $BASE == "${bases[0]}" && $(release_of "$stock") == "$pinned" ]] ||
	{ echo "note: export is tested only on Linux $(rows "$top/patches/${bases[0]}/base" release)"; exit; }
copy=$tmp/copy
work=$copy/build/$BASE/patched/linux

commit_all() {
	git init -q
	git add -f .
	rig_git commit -qm "$1"
}

queue() {
	"$copy/scripts/queue/$1.sh" "${@:2}"
}

start_over() {
	git -C "$copy" checkout -q .
	git -C "$copy" clean -qfd -e build
	git -C "$work" reset -q --hard "$start"
	git -C "$work" clean -qfd
	git -C "$work" tag -f exported-patched
	cp "$tmp"/{seen,patches.sum} "$work/.."
	cd "$copy"
}

changes() {
	git -C "$copy" status --short --untracked-files=all -- patches
}

mkdir "$copy"
cp -a "$top"/{Documentation,kernel,patches,scripts,selftests,tools} "$copy"
(cd "$copy" && commit_all before && rm -rf .git/hooks)
copy_touched_files "$stock" "$copy/build/$BASE/stock/linux"
(cd "$copy/build/$BASE/stock/linux" && commit_all base && rig_git tag base)
queue tree >/dev/null
start=$(git -C "$work" rev-parse HEAD)
cp "$work"/../{seen,patches.sum} "$tmp"
file=tools/perf/util/time/view.c

test_a_new_patch_changes_only_its_topic() {
	local base

	cd "$work"
	git checkout -q --detach "$(git log --format=%H --grep='^Topic: cost$')"
	sed -i '1a /* A comment. */' kernel/events/ring_buffer.c
	rig_git commit -qam "perf/core: Add a comment"
	rig_git rebase -q HEAD patched
	queue export

	! changes | grep -vE '/series$|/45[0-9][0-9]-' || return 1
	for base in "${bases[@]}"; do
		[[ -L $copy/patches/$base/4501-perf-core-Add-a-comment.patch ]]
		[[ -z $(find -L "$copy/patches/$base" -type l) ]]
	done
}

test_an_ordinary_file_is_built_and_exported() {
	local word

	for word in first second; do
		echo "/* $word */" >>$file
		queue tree
		cmp $file "$work/$file"
	done
	! queue unexported error || return 1
	queue export
	queue unexported error
	[[ $(changes) == " M $(grep -l "^+++ b/$file" patches/topics/*/*.patch)" ]]
	grep -qxF '+/* second */' "$(changes | cut -c 4-)"
}

test_edits_in_both_places_are_kept() {
	echo "/* here */" >>$file
	echo "/* there */" >>"$work/$file"
	[[ $(queue tree 2>&1 || true) == *"were edited"* ]]
	grep -F '/* here */' $file
	grep -F '/* there */' "$work/$file"
}

test_an_edit_outlives_a_reset_of_the_tree() {
	echo "/* here */" >>$file
	chmod +x $file
	queue tree
	git -C "$work" reset -q --hard exported-patched
	queue export
	grep -F '/* here */' $file
	[[ -x $file && -x $work/$file ]]
}

test_a_new_file_is_the_source_at_once() {
	local new=tools/perf/util/time/more.c

	echo "/* first */" | tee $new >"$work/$new"
	git -C "$work" add -f $new
	git -C "$work" -c user.name=a -c user.email=a@localhost commit -qm "perf tools: Add more"
	queue tree
	echo "/* second */" >>$new
	queue export
	grep -F '/* second */' $new "patches/$BASE/"*Add-more.patch
	cmp $new "$work/$new"
}

test_a_commit_warns_of_work_in_the_tree() {
	echo "/* there */" >>"$work/kernel/events/core.c"
	echo >>scripts/lib.sh
	[[ $(git -c user.name=a -c user.email=a@localhost commit -qam change 2>&1) == "warning: "*"not in patches/"* ]]
	git reset -q --hard HEAD^
}

test_a_file_in_no_patch_is_named() {
	touch tools/perf/util/time/more.py
	[[ $(queue tree 2>&1 || true) == *"no patch creates"*time/more.py ]]
	mv tools/perf/util/time/more.py "$work/tools/perf/util/time"
	[[ $(queue export 2>&1 || true) == *"git add -f"*time/more.py ]]
}

check_all export start_over
tally_done
