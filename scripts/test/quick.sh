#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the perf of "make perf" with Python and a CTF writer, and hand it to quick.py.
. "$(dirname "$0")/../lib.sh"
. "$scripts/host/apt.sh"
. "$scripts/build/kbuild.sh"

# Debian 12 has the library of babeltrace2's CTF writer, but not its headers. Debian 13 has them.
download_ctf_headers() {
	rm -rf "$ctf_headers.part"
	apt_open "$ctf_headers.part" "$debian_arch" trixie
	cd "$ctf_headers.part"
	apt_get download libbabeltrace2-dev
	dpkg-deb -x ./*.deb .
	mkdir -p "$ctf_headers"
	mv usr/include/babeltrace2-ctf-writer "$ctf_headers"
	rm -r "$ctf_headers.part"
}

# Each pair of objects in perf's five folders of which the first calls the second.
list_calls() {
	find "$obj/host-perf/util"/{clock,period,time,requests,multi} -name '*.o' ! -name '*-in.o' \
		-exec nm -Ag {} + 2>/dev/null | awk -F '[: ]+' '
		$(NF - 1) == "U" { wants[$1, $NF]; next }
		{ home[$NF] = $1 }
		END { for (key in wants) if (split(key, word, SUBSEP) && word[2] in home) print word[1], home[word[2]] }' || true
}

[[ -z $cross ]] || die "test-quick runs perf on this machine, which is not $ARCH"
[[ $TREE != stock ]] || die "test-quick tests the patched perf; 'make test-stock' tests the other"
shell=$src/tools/perf/tests/shell
grep -qs need_own_machine "$shell/lib/tap.sh" ||
	die "the tests in $src are missing, or too old to leave this machine's settings alone"

writer=libbabeltrace-dev
! grep -q babeltrace2 "$src/tools/perf/Makefile.config" || writer=libbabeltrace2-dev
packages=(babeltrace2 python3-dev "$writer")
command -v node >/dev/null || packages+=(nodejs)
"$scripts/host/deps.sh" "${packages[@]}"
[[ $writer != libbabeltrace2-dev || -d /usr/include/babeltrace2-ctf-writer ||
	-d $ctf_headers/babeltrace2-ctf-writer ]] || step "download CTF headers" download_ctf_headers

TOPICS='' "$scripts/build/package.sh" perf
list_calls | tsort >/dev/null || die "these files of perf call each other in a circle"
# Some tests hand recordings to the unpatched perf, and take its own.
TREE=stock "$scripts/build/build.sh" perf
exec "$scripts/test/quick.py" "$obj/host-perf/perf" "$build/$BASE/stock/$ARCH/out/perf" "$shell"
