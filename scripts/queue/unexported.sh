#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# unexported.sh WORD: say what work of any base patches/ lacks. WORD is "note", or "error" to fail.
#
# Without WORD it is git's pre-commit hook, which warns and lets the commit go ahead.
word=${1:-warning}
(($#)) || trap 'exit 0' EXIT
# shellcheck disable=SC2046 # a list of words
unset $(git rev-parse --local-env-vars 2>/dev/null) KSRC RELEASE
export TREE=patched
. "$(dirname "$(realpath "$0")")/../lib.sh"

lacks() {
	local unadded

	# While a tree is being made, its stamp is a word and no checksum.
	[[ -f $stamp && -d $src && $(<"$stamp") == *-* ]] || return 0
	cd "$src"
	unadded=$(unadded_files | xargs)
	[[ -z $unadded ]] || echo "git does not know $unadded in $src; use 'git add -f'"
	if has_own_work; then
		echo "$src has work that is not in patches/ yet; 'make export BASE=$BASE' saves it"
	elif [[ $(<"$stamp") == "$(patches_sum)" && $(new_files "exported-$TREE" | edited_files) ]]; then
		echo "ordinary files have edits that are not in patches/ yet; 'make export' saves them"
	fi
}

said=$(for base in "${bases[@]}"; do
	(BASE=$base && . "$scripts/lib.sh" && . "$scripts/queue/newfiles.sh" && lacks)
done | sort -u)
[[ $said ]] || exit 0
echo "$word: ${said//$'\n'/$'\n'$word: }" >&2
[[ $word != error ]]
