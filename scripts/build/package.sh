#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# package.sh dist|perf|install-perf|deb-perf|deb: what leaves the rig, into build/dist.
. "$(dirname "$0")/../lib.sh"

dist=$build/dist
version=$(<"$top/VERSION")
mkdir -p "$dist"

# With the features that this machine has libraries for, as perf's own Makefile decides.
# Rust builds only a test workload, and a recent rustc's output aborts Debian 12's ar.
perf_make() {
	mkdir -p "$obj/host-perf"
	# Debian's asciidoc runs the first python3 in PATH, and works only with Debian's.
	env -u ARCH -u PREFIX "PATH=/usr/lib/ccache:/usr/bin:$PATH" \
		"C_INCLUDE_PATH=${C_INCLUDE_PATH:+$C_INCLUDE_PATH:}$ctf_headers" \
		make -C "$src/tools/perf" -f Makefile.perf -j "$JOBS" "O=$obj/host-perf" \
		"prefix=$prefix" NO_JVMTI=1 NO_RUST=1 NO_SHELLCHECK=1 WERROR=0 "$@"
}

# Beside the distribution's perf, not over it.
make_perf_deb() {
	local root=$obj/deb/root depends info

	rm -rf "$obj/deb"
	perf_make "DESTDIR=$root" install-bin install-man
	mkdir -p "$root/DEBIAN" "$root/usr/bin" "$obj/deb/debian"
	ln -s "$prefix/bin/perf" "$root/usr/bin/perf-clock"
	strip --strip-debug "$root$prefix"/bin/*
	cd "$obj/deb"
	: >debian/control
	depends=$(dpkg-shlibdeps -O "$root$prefix/bin/perf")
	info=$(git mailinfo /dev/null /dev/null <"$(series "${topics[0]}" | sed -n 1p)")
	cat >"$root/DEBIAN/control" <<-END
		Package: perf-clock
		Version: $BASE+$version
		Architecture: $(dpkg --print-architecture)
		Maintainer: $(sed -n '1s/^Author: //p' <<<"$info") <$(sed -n 's/^Email: //p' <<<"$info")>
		Depends: ${depends#*=}
		Section: devel
		Priority: optional
		Description: Linux perf, with clock snapshots and period coverage
		 The perf tool of Linux $BASE with the perf-clock series, as perf-clock.
	END
	chmod -R go=rX "$root"
	dpkg-deb --root-owner-group -b "$root" "$dist"
}

make_kernel_deb() {
	local dir=$obj/kernel-deb

	mkdir -p "$dir"
	zcat -f -- "$CONFIG" >"$dir/.config"
	kernel_make "$dir" olddefconfig
	grep -q '^CONFIG_PERF_EVENTS=y' "$dir/.config" || die "$CONFIG does not enable CONFIG_PERF_EVENTS"
	kernel_make "$dir" LOCALVERSION=-perf-clock bindeb-pkg
	mv "$obj"/*.deb "$dist"
	rm -f "$obj"/*.{buildinfo,changes}
}

if [[ $1 == dist ]]; then
	[[ -e $top/.git ]] || die "a tarball is made from a git checkout"
	[[ -z $(git -C "$top" status --porcelain) ]] ||
		die "commit your changes first: the tarball is made from HEAD"
	"$scripts/queue/unexported.sh" error
	git -C "$top" archive "--prefix=perf-clock-$version/" -o "$dist/perf-clock-$version.tar.gz" HEAD
	echo "$dist/perf-clock-$version.tar.gz"
	exit
fi

. "$scripts/build/kbuild.sh"
prefix=$(user_path "${PREFIX:-$HOME/.local}")
[[ $1 == install-perf ]] || prefix=/opt/perf-clock
[[ $prefix =~ ^[[:alnum:]/._+-]+$ ]] ||
	die "perf's Makefile cannot install to a path with spaces or special characters: $prefix"
packages=(dpkg-dev g++ libdw-dev libslang2-dev libtraceevent-dev libzstd-dev)
[[ $1 == perf ]] || packages+=(asciidoc-base docbook-xsl xmlto)
if [[ $1 == deb ]]; then
	[[ ${CONFIG:-} ]] || die "name a kernel configuration: make deb CONFIG=/boot/config-$(uname -r)"
	CONFIG=$(user_path "$CONFIG")
	zgrep -qs '^CONFIG_' -- "$CONFIG" || die "$CONFIG is not a kernel configuration"
	packages+=(build-essential debhelper kmod libssl-dev lz4 pahole zstd)
fi

[[ -z ${TOPICS:-} ]] || die "$1 takes no TOPICS: apply them to a tree, and name that with KSRC="
if has_apt || [[ -z ${KSRC:-} || $1 == deb* ]]; then
	"$scripts/host/deps.sh" "${packages[@]}"
else
	# perf's own Makefile names the libraries that it misses.
	need awk bison flex gcc ld make patch pkg-config python3 rsync
	[[ $1 == perf ]] || need asciidoc xmlto
fi
[[ ${KSRC:-} ]] || "$scripts/host/fetch.sh"
"$scripts/queue/tree.sh"
[[ $(tree_topics) == *tool-* ]] || echo "note: this tree has none of the tool- topics, so its perf is unpatched"
case $1 in
perf)
	step "build perf for this machine" perf_make
	echo "$obj/host-perf/perf"
	;;
install-perf)
	step "install perf" perf_make install-bin install-man
	echo "$prefix/bin/perf"
	;;
deb*)
	[[ $1 != deb ]] || step "package the kernel" make_kernel_deb
	step "package perf" make_perf_deb
	ls "$dist"/*.deb
	;;
esac
