#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench-requests.sh [PERF]: start Debian's PostgreSQL for bench-requests.py.
. "$(dirname "$0")/../lib.sh"
. "$scripts/test/programs.sh"

((!EUID)) || die "this needs root, for the scheduler's tracepoints"
take_perf perf "$ours" "${1:-}"
take_packages servers nginx postgresql systemd
# The server's user may be unable to enter the checkout.
cp -a "$packages" "$tmp/packages"
packages=$tmp/packages
take_programs usr/lib/postgresql/15/bin/{initdb,pg_ctl,pgbench}
gcc -O1 -fno-omit-frame-pointer -o "$tmp/bin/shop" "$top/demo/shop.c"
chmod -R a+rX "$tmp"

export PGHOST=$tmp/server PGUSER=test PGDATABASE=postgres PGPORT=5432 LC_ALL=C
user=(setpriv --reuid nobody --regid nogroup --clear-groups)
install -d -o nobody "$PGHOST"
cd "$PGHOST"
"${user[@]}" initdb --no-sync -A trust -U test -D data >/dev/null
printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PGHOST'" >>data/postgresql.conf
trap '"${user[@]}" pg_ctl stop -s -D data -m immediate; rm -rf "$tmp"' EXIT
"${user[@]}" pg_ctl start -s -D data -l log
pgbench -iq -s 5 2>/dev/null
"$scripts/measure/bench-requests.py" "$tmp/bin/perf" "$tmp/bin/shop"
