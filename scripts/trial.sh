# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Trying the series on a copy of the few files that it touches.

touched_files() {
	series | xargs -d '\n' sed -n 's|^diff --git a/.* b/||p' | sort -u
}

# copy_touched_files TREE DIR
copy_touched_files() {
	local path

	mkdir -p "$2"
	touched_files | while read -r path; do
		[[ ! -e $1/$path ]] || (cd "$1" && cp -p --parents "$path" "$2")
	done
}

# try_series TREE DIR [-R]: leave the result in DIR, or say what went wrong.
try_series() {
	local order=cat patch output

	[[ ${3:-} != -R ]] || order=tac
	copy_touched_files "$1" "$2"
	while read -r patch; do
		output=$(patch -d "$2" -p1 -F0 -f --no-backup-if-mismatch -r - "${@:3}" <"$patch" 2>&1) &&
			continue
		echo "${patch##*/}"
		grep -B1 -E 'FAILED at|already exists|No file to patch' <<<"$output" || echo "$output"
		return 1
	done < <(series | $order)
}

# is_applied TREE DIR
is_applied() {
	try_series "$1" "$2" -R >/dev/null
}
