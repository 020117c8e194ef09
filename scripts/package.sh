#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# package.sh dist|perf|install-perf|deb-perf|deb: what leaves the rig, into build/dist.
. "$(dirname "$0")/lib.sh"

dist=$build/dist
version=$(<"$top/VERSION")
mkdir -p "$dist"

make_dist() {
	local tarball=$dist/perf-clock-$version.tar.gz

	tar -C "$top" --exclude={./build,./.git,__pycache__} --sort=name --owner=0 --group=0 \
		--transform "s|^\.|perf-clock-$version|S" -czf "$tarball" .
	echo "$tarball"
}

# With the features that this machine has libraries for, as perf's own Makefile decides.
perf_make() {
	mkdir -p "$obj/host-perf"
	env -u ARCH -u PREFIX make -C "$src/tools/perf" -f Makefile.perf -j "$JOBS" "O=$obj/host-perf" \
		NO_SHELLCHECK=1 NO_JVMTI=1 "$@"
}

# stage_perf DIR: perf finds its helpers through the prefix that it was built for.
stage_perf() {
	rm -rf "$1"
	perf_make "prefix=$prefix" "DESTDIR=$1" install-bin
}

# Beside the distribution's perf, not over it.
make_perf_deb() {
	local root=$obj/deb/perf depends

	stage_perf "$root"
	mkdir -p "$root/DEBIAN" "$root/usr/bin" "$obj/deb/debian"
	ln -s "$prefix/bin/perf" "$root/usr/bin/perf-clock"
	cd "$obj/deb"
	: >debian/control
	depends=$(dpkg-shlibdeps -O "$root$prefix/bin/perf")
	cat >"$root/DEBIAN/control" <<-END
		Package: perf-clock
		Version: $BASE+$version
		Architecture: $(dpkg --print-architecture)
		Maintainer: $(sed -n '/^From: /{s///p;q}' "$(series | sed -n 1p)")
		Depends: ${depends#*=}
		Section: devel
		Priority: optional
		Description: Linux perf, with clock snapshots and period coverage
		 The perf tool of Linux $BASE with the perf-clock series, as perf-clock.
	END
	dpkg-deb --root-owner-group -b "$root" "$dist"
}

make_kernel_deb() {
	local dir=$obj/deb/kernel

	mkdir -p "$dir"
	cp "$CONFIG" "$dir/.config"
	kernel_make "$dir" olddefconfig
	grep -q '^CONFIG_PERF_EVENTS=y' "$dir/.config" || die "$CONFIG does not enable CONFIG_PERF_EVENTS"
	kernel_make "$dir" LOCALVERSION=-perf-clock DPKG_FLAGS=-d bindeb-pkg
	mv "$obj"/deb/*.deb "$dist"
}

[[ $1 != dist ]] || { make_dist; exit; }
. "$scripts/kbuild.sh"

prefix=$(user_path "${PREFIX:-$HOME/.local}")
[[ $1 != deb* ]] || prefix=/opt/perf-clock
[[ $prefix != *[[:space:]]* ]] || die "perf's Makefile cannot install to a path with spaces: $prefix"
if [[ $1 == deb ]]; then
	[[ ${CONFIG:-} ]] || die "name a kernel configuration: make deb CONFIG=/boot/config-$(uname -r)"
	CONFIG=$(user_path "$CONFIG")
	grep -qs '^CONFIG_' "$CONFIG" || die "$CONFIG is not a kernel configuration in plain text"
	"$scripts/deps.sh" debhelper kmod libssl-dev
	step "package the kernel" make_kernel_deb
fi

"$scripts/deps.sh" dpkg-dev g++ libdw-dev libslang2-dev libtraceevent-dev libzstd-dev
case $1 in
perf)
	step "build perf for this machine" perf_make "prefix=$prefix"
	echo "$obj/host-perf/perf"
	;;
install-perf)
	step "install perf" perf_make "prefix=$prefix" install-bin
	echo "$prefix/bin/perf"
	;;
deb*)
	step "package perf" make_perf_deb
	ls "$dist"/*.deb
	;;
esac
