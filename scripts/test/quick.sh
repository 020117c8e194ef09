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
# Some tests hand recordings to the unpatched perf, and take its own.
TREE=stock "$scripts/build/build.sh" perf
exec "$scripts/test/quick.py" "$obj/host-perf/perf" "$build/$BASE/stock/$ARCH/out/perf" "$shell"
