#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# matrix.sh BASE/ARCH/TARGET[/GUESTS]...: make each target, and add up the results.
. "$(dirname "$0")/lib.sh"

output=$(mktemp)
trap 'rm -f "$output"' EXIT
passed=0 failed=0 summary=

for job; do
	IFS=/ read -r base arch target guests <<<"$job"
	start=$SECONDS status=0
	make --no-print-directory -C "$top" "BASE=$base" "ARCH=$arch" "GUESTS=$guests" "$target" |
		tee "$output" || status=$?
	good=0 bad=0
	if [[ $(tail -n 1 "$output") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
		good=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]}
	fi
	((!status || bad)) || bad=1
	passed=$((passed + good)) failed=$((failed + bad))
	summary+=$(printf '%-26s %4d ok %4d not ok %5d s' "$base/$arch/$target" "$good" "$bad" \
		$((SECONDS - start)))$'\n'
done

printf '\n%s%d passed, %d failed\n' "$summary" "$passed" "$failed"
((!failed))
