#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Download Debian's kernel source, and commit it as the tag "base" of the stock tree.
. "$(dirname "$0")/lib.sh"
. "$scripts/apt.sh"

tarball=$build/dl/linux-$BASE.tar.xz

download() {
	local dir=$build/dl/apt-$BASE suites

	read -ra suites <"$patches/debian-suites"
	apt_open "$dir" "$(dpkg --print-architecture)" "${suites[@]}"
	cd "$dir"
	rm -f ./*.deb
	apt_get download "linux-source-$BASE"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/linux-source-$BASE.tar.xz" >"$tarball.part"
	mv "$tarball.part" "$tarball"
	rm -r "$dir"
}

unpack() {
	rm -rf "$stock.part"
	mkdir -p "$stock.part"
	cd "$stock.part"
	tar -I 'xz -T0' -xf "$tarball" --strip-components=1 --no-same-owner
	git init -q
	git config gc.auto 0
	# Debian's .gitignore ignores everything. One uncompressed pack is the quickest.
	git -c core.bigFileThreshold=1 -c pack.compression=0 add -f .
	rig_git commit -qm "Linux $(make -s kernelversion)"
	rig_git tag base
	mv "$stock.part" "$stock"
}

[[ ! -d $stock ]] || exit 0
[[ -f $tarball ]] || step "download Linux" download
step "unpack Linux" unpack
