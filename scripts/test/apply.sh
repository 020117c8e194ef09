#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Try "make apply" on trees that hold only the files which the series touches.
. "$(dirname "$0")/../lib.sh"
. "$scripts/queue/plan.sh"
. "$scripts/test/tally.sh"

[[ -z ${KSRC:-} ]] || die "test-apply makes its own trees, and takes no KSRC"
tree="$tmp/my \$(linux) tree"
unset BASE RELEASE TOPICS
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=rig,EMAIL=rig@localhost}
core=kernel/events/core.c

new_tree() {
	rm -rf "$tree"
	copy_touched_files "$stock" "$tree"
	cd "$tree"
}

commit_tree() {
	git init -q
	git add -f .
	git commit -qm "before the series"
}

# apply [VARIABLE=VALUE...]: what it says goes to $tmp/said.
apply() {
	make -s -C "$top" apply "KSRC=$tree" "$@" >"$tmp/said" 2>&1
}

said() {
	grep -qe "$1" "$tmp/said" || { cat "$tmp/said"; return 1; }
}

# The names, modes and contents of all files, and the state of git.
state() {
	tar -c --sort=name --mtime=@0 --exclude=./.git . | sha256sum
	[[ ! -e .git ]] || { git log --format=%T && git status && git for-each-ref --format='%(refname)'; }
}

# unchanged STATUS MESSAGE [VARIABLE=VALUE...]: make exits so, says that, and leaves the tree alone.
unchanged() {
	local before status=0

	before=$(state)
	apply "${@:3}" || status=$?
	said "$2"
	((status == $1))
	[[ $(state) == "$before" ]]
}

# is_patched [PATH]: the files are those of the work tree, but for that one.
is_patched() {
	diff -r --exclude=.git --exclude="${1:-}" "$tmp/patched" .
}

# The patch of a topic whose name holds these words.
patch_of() {
	series "$1" | grep -e "$2[^/]*$"
}

# By the time that a patch touches this file, those for the kernel have applied.
spoil_late_patch() {
	: >tools/perf/builtin-data.c
}

test_tarball() {
	apply
	is_patched
	unchanged 0 "already applied"
}

test_git_tree() {
	local applied

	commit_tree
	apply
	is_patched
	applied=$(git rev-list --max-parents=0 HEAD)..
	diff <(git log --format='%an %B' "$applied") \
		<(git -C "$src" log --format='%an %B' --invert-grep --grep='^Topic: ' "base..exported-$TREE")
	# Export does not keep the dates of the work tree.
	diff <(git log --format='Date: %aD' "$applied" | sort -u) <(grep -hm1 '^Date: ' "$patches"/*.patch | sort -u)
	[[ -z $(git status --short) && $(git for-each-ref | wc -l) == 1 ]]
	unchanged 0 "already applied"
}

test_one_topic_then_more() {
	commit_tree
	apply TOPICS=period
	[[ -f kernel/events/hrtimer.c && ! -e kernel/events/clock.c ]]
	git diff --quiet "$(git rev-list --max-parents=0 HEAD)" -- tools/perf
	unchanged 0 "already applied" TOPICS=period
	apply "TOPICS=Tool-Dates, COST"
	[[ -f tools/perf/util/clock/map.c && ! -e tools/perf/util/period ]]
	apply
	is_patched
}

# Backwards, each topic finds all those in place that it does not need and that come after it.
test_topics_in_reverse_order() {
	local topic

	for topic in $(printf '%s\n' "${topics[@]}" | tac); do
		apply "TOPICS=$topic"
	done
	is_patched
}

test_each_topic_alone() {
	local topic file

	for topic in "${topics[@]}"; do
		new_tree
		# shellcheck disable=SC2046 # a list of words
		plan . "$tmp" $(with_needs "$topic")
		for file in $(series "$topic"); do
			[[ ${chosen[$file]} ]]
		done
	done
}

test_unknown_topic() {
	# shellcheck disable=SC2016 # it must stay text
	unchanged 2 "no topic called .*; there are: ${topics[*]}" 'TOPICS=period,$(false)'
}

test_conflict_in_tarball() {
	local topic others=

	spoil_late_patch
	unchanged 2 "tools/perf/builtin-data.c"
	said "^Topic tool-dates, "
	for topic in "${topics[@]}"; do
		among tool-dates "$(with_needs "$topic" | xargs)" || others+=,$topic
	done
	said "would still apply: TOPICS=${others#,}$"
	apply "$(grep -o 'TOPICS=.*' "$tmp/said")"
}

test_conflict_in_git_tree() {
	spoil_late_patch
	commit_tree
	unchanged 2 "tools/perf/builtin-data.c"
}

test_file_in_the_way() {
	commit_tree
	echo "untracked" >include/linux/perf_clock.h
	unchanged 2 "include/linux/perf_clock.h"
}

test_fix_in_our_words() {
	local fix

	fix=$(patch_of fixes notrace)
	try_patch . "$fix"
	apply
	said "^Skipped ${fix##*/}: the tree has it"
	is_patched
}

# As upstream's fixes do, these reach the same end through other lines than ours.
test_fixes_in_other_words() {
	local adjust reuse

	adjust=$(patch_of period Adjust-the-frequency) reuse=$(patch_of swevent-fixes Give-each-software)
	try_patch . "$adjust" || true
	try_patch . "$reuse" || true
	sed -i 's/int throttle, u64 period)$/int throttle,\n\t\t\t       u64 period)/
		/Writing a sample fills this/d' $core
	commit_tree
	apply
	said "^Skipped ${adjust##*/}: the tree has upstream's fix, 67b34211a9eb"
	said "^Skipped ${reuse##*/}: the tree has upstream's fix, b57e800b6e70"
	is_patched core.c
	[[ $(diff "$tmp/patched/$core" $core | grep -c '^[<>]') == 4 ]]
	unchanged 0 "already applied"
}

test_edited_line() {
	apply
	sed -i 's/data->period = perf_swevent_charge(hwc, nr);/data->period = 1;/' $core
	sed -i 's/(100 \* NSEC_PER_MSEC)/(20 * NSEC_PER_MSEC)/' kernel/events/hrtimer.c
	unchanged 0 "already applied"
	said "^ *$core:$"
	said "^ *-.*perf_swevent_charge(hwc, nr);"
	said "^ *+.*data->period = 1;"
	said "^ *+.*(20 \* NSEC_PER_MSEC)"
	[[ $(grep -c '\.c:$' "$tmp/said") == 2 ]]
}

test_uncommitted_changes() {
	commit_tree
	echo "# edited" >>Makefile
	unchanged 2 "uncommitted changes"
}

test_other_version() {
	local base=${patches##*/}

	sed -i 's/^VERSION = .*/VERSION = 5/' Makefile
	unchanged 2 "Linux 5.${base#*.} is not supported.* BASE="
	apply "BASE=$base" TOPICS=cost
	said "series for $base is untested on Linux 5"
	said "^Applied"
}

test_missing_program() {
	mkdir "$tmp/bin"
	cp -s "$(command -v make)" /usr/bin/{awk,dirname,nproc,realpath,sed,sort,uname} "$tmp/bin"
	! PATH=$tmp/bin apply || return 1
	said "missing; please install them: patch$"
}

# interrupt SIGNAL PROGRAM WORD OUTCOME: signal all of "make apply", as a terminal does, when it
# runs PROGRAM with an argument that holds WORD. The tree must end up "before" or "patched".
interrupt() {
	local before

	before=$(state)
	mkdir -p "$tmp/trap"
	cat >"$tmp/trap/$2" <<-END
		#!/bin/bash
		[[ \$* != *"$3"* ]] || { touch "$tmp/fired"; kill -$1 -- "-\$GROUP"; sleep 0.2; }
		$(command -v "$2") "\$@"
	END
	chmod +x "$tmp/trap/$2"
	# The pipe closes when the last process that was started has ended.
	# shellcheck disable=SC2016 # for the inner shell
	PATH=$tmp/trap:$PATH env --default-signal setsid -w bash -c 'GROUP=$$ exec "$@"' - \
		make -s -C "$top" apply "KSRC=$tree" TOPICS=cost 9>&1 >"$tmp/said" 2>&1 | cat || true
	rm -r "$tmp/fired" "$tmp/trap"

	if [[ $4 == before ]]; then
		[[ $(state) == "$before" ]]
	else
		[[ $(state) != "$before" ]]
		[[ ! -e .git || -z $(git status --short) ]]
		unchanged 0 "already applied" TOPICS=cost
	fi
}

test_interrupt_while_committing() {
	commit_tree
	interrupt INT git fast-import before
}

test_interrupt_while_moving_the_branch() {
	local signal

	for signal in INT HUP TERM KILL; do
		new_tree
		commit_tree
		interrupt $signal git --ff-only patched
	done
}

test_hangup_while_writing_a_tarball() {
	interrupt HUP cp --remove-destination patched
}

mkdir "$tmp/patched"
# shellcheck disable=SC2046 # a list of words
git -C "$src" archive "exported-$TREE" Makefile $(touched_files) | tar -x -C "$tmp/patched"
check_all apply new_tree
tally_done
