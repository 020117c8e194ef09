#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the new Documentation/ pages and the changed man pages; fail on a new warning.
. "$(dirname "$0")/lib.sh"

dir=$build/$BASE/$TREE/docs
"$scripts/deps.sh" asciidoc-base python3-sphinx python3-yaml

sphinx_pages() {
	mkdir -p "$dir"
	PATH=/usr/bin:$PATH make -C "$src" "O=$dir" SPHINXDIRS=userspace-api htmldocs 2>&1 | tee "$dir/log"
	ls "$dir"/Documentation/output/userspace-api/perf_{clock,period}.html
	! grep -E 'perf_(clock|period).*(WARNING|ERROR)' "$dir/log"
}

man_pages() {
	local page

	mkdir -p "$dir"
	cd "$src/tools/perf/Documentation"
	for page in perf-{data,inject,record,report,script}.txt; do
		asciidoc -b xhtml11 -d manpage -f asciidoc.conf -o "$dir/${page%.txt}.html" "$page" 2>&1
	done | tee "$dir/log"
	[[ ! -s $dir/log ]]
}

step "build man pages" man_pages
step "build Sphinx pages" sphinx_pages
echo "The pages are in $dir."
