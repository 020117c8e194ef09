#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# boot.sh [COMMANDS]: boot a guest that runs the bash COMMANDS, or a shell.
#
# Prints their output and exits with their status; or with 125 if the kernel
# warned, crashed or hung. The environment may set:
#   CPUS, APPEND, QEMU_ARGS   the machine, and additions to the command lines
#   NODE=1                    add Node.js to the guest
#   PERF                      the tree whose perf is in PATH (default: TREE)
#   KVM=1                     use KVM instead of emulation
#   TIMEOUT                   seconds after which the guest counts as hung
#   CONSOLE_LOG               where the kernel's messages go
. "$(dirname "$0")/lib.sh"

[[ -f $out/Image ]] || die "there is no kernel at $out/Image: run 'make build'"
mkdir -p "$logs"
console_log=${CONSOLE_LOG:-$logs/console.log}
tmp=$(mktemp -d "$obj/boot.XXXXXX")
trap 'rm -rf "$tmp"' EXIT
root=$tmp/root

# copy FROM TO: put FROM into the guest, if it has been built.
copy() {
	[[ ! -e $1 ]] || { mkdir -p "$(dirname "$root/$2")" && cp -aLT "$1" "$root/$2"; }
}

tests=$TREE
[[ $TREE != stock ]] || tests=patched
copy "$scripts/guest" rig
copy "$top/fixtures" fixtures
copy "$out/kselftest" kselftest
copy "$out/demo" demo
copy "$build/$BASE/$tests/linux/tools/perf/tests/shell" usr/libexec/perf-core/tests/shell
copy "$build/$BASE/stock/$ARCH/out/perf" opt/stock/perf
copy "$build/$BASE/$tests/$ARCH/out/perf" opt/patched/perf
mkdir -p "$root/usr/bin"
[[ ${PERF:-$TREE} == stock ]] && perf=stock || perf=patched
ln -s "/opt/$perf/perf" "$root/usr/bin/perf"
ln -s rig/init "$root/init"
((!$#)) || printf '%s\n' "$1" >"$root/job"
{
	cat "$debian/base.cpio"
	[[ ${NODE:-0} == 0 ]] || cat "$debian/node.cpio"
	pack "$root"
} >"$tmp/initramfs"

case $ARCH in
x86_64)
	machine=(-M pc -cpu "qemu64,+rdtscp")
	append="console=ttyS0 tsc=reliable no_timer_check rig_port=/dev/ttyS1"
	port=(-serial chardev:port)
	;;
arm64)
	machine=(-M "virt,gic-version=3" -cpu cortex-a57)
	append="console=ttyAMA0 rig_port=/dev/hvc0 rig_date=$EPOCHSECONDS"
	port=(-device virtio-serial-device -device "virtconsole,chardev=port")
	;;
esac
if [[ ${KVM:-0} == 0 ]]; then
	# With a thread per CPU, QEMU 7.2 can run a stale copy of patched kernel text.
	machine+=(-accel "tcg,thread=single")
else
	machine+=(-accel kvm -cpu host)
fi
read -ra extra <<<"${QEMU_ARGS:-}"
append+=" quiet panic=-1 oops=panic panic_on_warn=1 kunit.enable=0 rcupdate.rcu_expedited=1"
append+=" ${APPEND:-}"
command=("$qemu" -nodefaults -display none -no-reboot -m 1G -smp "${CPUS:-2}" "${machine[@]}"
	-kernel "$out/Image" -initrd "$tmp/initramfs" -append "$append" "${extra[@]}")

if ((!$#)); then
	"${command[@]}" -serial mon:stdio
	exit
fi

fail() {
	tail -n 60 "$console_log" >&2
	echo "error: $1; the kernel's messages are in $console_log" >&2
	exit 125
}

status=0
timeout --foreground "${TIMEOUT:-600}" "${command[@]}" -serial "file:$console_log" \
	-chardev file,id=port,path=/dev/fd/3,append=on "${port[@]}" </dev/null 3>&1 | cat || status=$?
((status != 124)) || fail "the guest was still running after ${TIMEOUT:-600} s"
((status == 0)) || fail "QEMU failed"
! grep -qE 'WARNING:|BUG:|Kernel panic|INFO: .* (stall|blocked)' "$console_log" ||
	fail "the kernel warned or crashed"
status=$(sed -n 's/.*rig: exit status \([0-9]*\).*/\1/p' "$console_log")
[[ $status ]] || fail "the guest stopped before its commands ended"
exit "$status"
