#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# deps.sh [PACKAGE...]: install what the build needs, and PACKAGEs, if missing.
. "$(dirname "$0")/lib.sh"

command -v dpkg-query >/dev/null ||
	die "the test rig needs Debian 12; the patches apply to any tree (see README.md)"

wanted=(bc bison ca-certificates ccache cpio debian-archive-keyring flex gcc git libc6-dev
	libelf-dev make perl pkgconf python3 rsync xz-utils "$@")
[[ $debian_arch == "$(dpkg --print-architecture)" ]] ||
	wanted+=("gcc-${triplet/_/-}" "libc6-dev-$debian_arch-cross")

missing=()
for package in "${wanted[@]}"; do
	[[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
		missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing missing packages: ${missing[*]}"
as_root=()
if ((EUID)); then
	command -v sudo >/dev/null || die "sudo is missing; as root, run: apt-get install ${missing[*]}"
	sudo -v
	as_root=(sudo)
fi

install_missing() {
	"${as_root[@]}" apt-get update
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}
step "install packages" install_missing
