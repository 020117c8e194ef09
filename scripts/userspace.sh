#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Unpack Debian's packages for the guest's architecture: the libraries that
# perf is built against, and the fixed layers of the initramfs.
. "$(dirname "$0")/lib.sh"
. "$scripts/apt.sh"

# layer NAME PACKAGE...
layer() {
	local dir=$debian/$1 deb link
	shift
	apt_get clean
	apt_get install -y --download-only --no-install-recommends "$@"
	for deb in "$debian"/apt/cache/archives/*.deb; do
		dpkg-deb -x "$deb" "$dir"
	done
	rm -rf "$dir"/usr/share/{doc,info,locale,man} "$dir"/usr/lib/*/gconv
	# An absolute link would lead the linker out to the host's libraries.
	find "$dir" -lname '/*' | while read -r link; do
		ln -sfnr "$dir$(readlink "$link")" "$link"
	done
}

unpack() {
	local name

	rm -rf "$debian"
	apt_open "$debian/apt" "$debian_arch" bookworm
	layer sysroot libc6-dev libelf-dev libtraceevent-dev libzstd-dev
	layer base bash busybox-static libelf1 libtraceevent1 libzstd1
	layer node nodejs
	layer python python3-minimal libpython3-stdlib
	for name in base node python; do
		pack "$debian/$name" >"$debian/$name.cpio"
	done
	rm -r "$debian"/{apt,base,node,python}
	cp "$scripts/userspace.sh" "$debian/made-by"
}

"$scripts/deps.sh" "$qemu_package"
cmp -s "$0" "$debian/made-by" || step "download guest packages" unpack
