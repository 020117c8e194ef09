#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# recipes.sh [PERF]: run the commands that the docs print, on real servers with planted slow requests.
# In place of Ctrl-C, perf record is given the client as its command.
# shellcheck disable=SC2016 # the programs of awk and of inner shells
. "$(dirname "$0")/../lib.sh"
. "$scripts/test/programs.sh"

"$scripts/host/deps.sh" curl jq procps
take_perf perf "$ours" "${1:-}"
take_packages servers nginx postgresql systemd
# The ordinary user may be unable to enter the checkout.
cp -a "$packages" "$tmp/packages"
packages=$tmp/packages
take_programs usr/sbin/nginx usr/lib/postgresql/15/bin/{initdb,pg_ctl,psql} \
	lib/systemd/systemd-journald bin/journalctl usr/bin/systemd-cat
take_app
# journald needs a machine id, which a container may lack.
mkdir "$tmp/etc"
tr -d - </proc/sys/kernel/random/uuid >"$tmp/etc/machine-id"
chmod -R a+rX "$tmp"

requests=docs/requests.md hosts=docs/hosts.md
user=(env) root=(sudo env "PATH=$PATH")
((EUID)) || user=(setpriv --reuid nobody --regid nogroup --clear-groups) root=(env)
export LC_ALL=C TZ=UTC

# commands PAGE: those of its examples and its tables, each on one line.
commands() {
	awk 'more && /^        / { printf "%s", $0; next }
		more { print ""; more = 0 }
		/^    (\$ )?(awk|journalctl|jq|perf|sed) / { sub(/^ *(\$ )?/, ""); sub(/  +# .*/, ""); printf "%s", $0; more = 1 }
		/^\|.*\| `perf [^`]*` \|$/ { split($0, cell, "`"); print cell[2] }' "$top/$1"
}

# printed PAGE TEXT: its one command with that text.
printed() (
	set +x
	commands "$1" | grep -F -- "$2" | tee -a "$tmp/used" | awk '{ print } END { exit NR != 1 }'
)

# quoted PAGE START: the first words in backquotes that start so.
quoted() {
	grep -om 1 "\`$2[^\`]*" "$top/$1" | sed -n '1s/`//p'
}

# run COMMAND: as the ordinary user.
run() {
	"${user[@]}" bash -eo pipefail -c "$1"
}

# ask PAGE TEXT [WARNING]: run that command into the file "answer". It may give no other warning.
ask() {
	local command

	command=$(printed "$1" "$2")
	run "$command" >answer 2>said || { cat said; false; }
	awk -v "allowed=^Warning:$|${3:-^$}" '$0 !~ allowed { print; bad = 1 } END { exit bad }' said
}

# await COMMAND...
await() {
	for _ in {1..200}; do
		! "$@" || return 0
		sleep 0.05
	done
	false
}

setup() {
	# Keep the trace out of what the commands say.
	exec {BASH_XTRACEFD}>&2
	cd "$(mktemp -dp "$tmp")"
	((EUID)) || chown nobody .
	export HOME=$PWD
	started=() inside=() recorder=run
	record=$(printed $requests 'perf record' | sed "s/ -p / $(quoted $requests '-F ')&/")
}

as_root() {
	"${root[@]}" "HOME=$HOME" bash -ec "$1"
	"${root[@]}" chown -R --reference "$HOME" "$HOME"
}

# record PIDS CLIENT
record() {
	"$recorder" "${record/-p PID*/-p $1} -- $2"
}

# count PATTERN OPTION...: the samples in such a function or object.
count() {
	run "perf script -G -F ip,sym,dso ${*:2}" | awk -v "pattern=$1" '$0 ~ pattern { n++ } END { print n + 0 }'
}

# holds PERCENT PATTERN OPTION...: the ranges have that much of those samples of perf.data.
holds() {
	local all kept

	all=$(count "$2") kept=$(count "$2" --time @slow "${@:3}")
	((all >= 100 && kept <= all && 100 * kept >= $1 * all))
}

# state COUNT LABEL CONDITION: so many rows of the breakdown have the label, and meet the condition in ms.
state() {
	cat answer
	awk -v "count=$1" -v "label=$2" '/^#/ || !/%.*%.*%.*%/ { next }
		{ running = $1 * $2 / 100; blocked = $1 * $4 / 100; unknown = $1 * $5 / 100; sub(/.*%  /, "") }
		$0 ~ label { rows++; good += unknown == 0 && '"$3"' }
		END { exit !(rows == count && good == count) }' answer
}

# first_is PATTERN: the first row of the comparison is that, and no chance.
first_is() {
	head answer
	awk -v "pattern=$1" '!/^#/ && !rows++ { good = $6 == "more" && $0 ~ pattern } END { exit !good }' answer
}

stop_started() {
	kill "${started[@]}"
	wait
}

# serve HOW [WRAPPER...]: record two apps. One has the slow requests, and the other is busy meanwhile.
serve() {
	local name pids=()

	{ repeat 4 / / / / /export / / / / /login; echo /done; } >first.urls
	repeat 200 /other >second.urls
	for name in first second; do
		run "mkfifo $name"
		"${user[@]}" "${inside[@]}" "${@:2}" app "$1" 0<>$name >>app.log &
		pids+=($!)
		started+=($!)
		await grep -qx app /proc/$!/comm
	done
	record "${pids[0]},${pids[1]}" "timeout 60 sh -c 'cat first.urls >first; cat second.urls >second
		until [ -e done ]; do sleep 0.1; done'"
}

json() {
	trap stop_started EXIT
	serve json
	ask $requests app.log
}

# The slow requests compute or sleep for 150 ms, after 5 ms like any other.
app_breakdown() {
	ask $requests '@slow --breakdown'
	state 4 "$1" 'running >= 150 && blocked < 1'
	state 4 "$2" 'running < 15 && blocked >= 149'
}

test_json_breakdown() {
	json
	holds 100 ' export '
	(($(count ' other ') >= 100 && $(count ' other ' --time @slow) == 0))
	app_breakdown /export /login
}

test_json_versus() {
	json
	ask $requests '--versus rest'
	first_is ' export$'
	run "$(printed $requests app.log | sed 's/> 100/<= 100/; s/>slow/>fast/')"
	ask $requests '@fast perf.data'
	first_is ' export$'
	ask $requests 'breakdown --time @slow --versus'
	cat answer
	grep -E ' more +app [0-9]+ running in export ' answer
}

test_json_by_url_and_instruction() {
	json
	ask $requests 'breakdown --time @slow --sort'
	cat answer
	awk '$6 == 4 && $7 >= 150 && $8 >= $7 && $9 ~ /export|login/ { rows++ } END { exit rows != 2 }' answer
	ask $requests --folded '^#'
	awk '/;export[; ]/ { us += $NF } END { exit us < 4 * 140000 }' answer
	ask $requests 'range,symbol'
	grep -E '% +/export +\[\.\] export' answer
	awk '/% +\/login +\[\.\] export/ { exit 1 }' answer
	ask $requests annotate
	[[ $(grep -om 1 '<[a-z_]*>:' answer) == '<export>:' ]]
	grep -F "($(count ' export ') samples" answer
	awk '/<other>:/ { exit 1 }' answer
}

# Perfetto takes stamps in perf's own clock or in CLOCK_MONOTONIC, whose id is 1.
# samply takes context switches only with their CPU.
test_json_excerpt() {
	json
	ask $requests inject 'leaves out the totals'
	(($(count . -i slow.data) == $(count . --time @slow)))
	holds 100 ' export ' -i slow.data
	run 'perf evlist -v -i slow.data' >events
	awk '/use_clockid/ && !/ clockid: 1(,|$)/ { exit 1 }' events
	grep -F '|CPU|' events
	diff <(run "$(quoted $requests 'perf script') -i slow.data") <(run 'perf script --clock real --time @slow')
	ask $requests '@slow --breakdown'
	run 'perf report -i slow.data --time @slow --breakdown' | sed '/^$/,$d' | diff - <(sed '/^$/,$d' answer)
}

test_json_where_threads_block() {
	recorder=as_root
	json
	app_breakdown /export /login
	awk '/blocked in [^ ]*nanosleep/ { ms += $1 } END { exit ms < 149 / 2 }' answer
}

# OTLP's JSON has 64-bit numbers as strings. Each span here has a child, which is no server's.
test_opentelemetry() {
	json
	jq -r '"\(.pid) \(.url) \(.time) \(.duration_ms * 1e6 | round)"' app.log | while read -r pid url time ns; do
		end=$(date -d "$time" +%s%N)
		jq -cn --arg pid "$pid" --arg url "$url" --arg start $((end - ns)) --arg stop "$end" '{ resourceSpans: [{
			resource: { attributes: [{ key: "service.name", value: { stringValue: "app" } },
				{ key: "process.pid", value: { intValue: $pid } }] },
			scopeSpans: [{ spans: [{ name: "GET\n\($url)", kind: (2, 1),
				startTimeUnixNano: $start, endTimeUnixNano: $stop }] }] }] }'
	done >spans.json
	ask $requests spans.json
	(($(wc -l <slow) == 8))
	app_breakdown 'GET /export' 'GET /login'
}

# journal HOW [WRAPPER...]: serve, with a journald that has a /run, a /dev and a /var/log of its own.
journal() {
	trap stop_started EXIT
	"${user[@]}" unshare --map-root-user --mount --net sh -ec '
		mkdir dev
		for name in null urandom; do touch dev/$name; mount --bind /dev/$name dev/$name; done
		ln -s /run/systemd/journal/dev-log dev/log
		mount --rbind dev /dev
		for dir in /run /var/log; do mount -t tmpfs none $dir; done
		mount -t overlay -o lowerdir=$1:/etc none /etc
		exec systemd-journald' - "$tmp/etc" &
	started+=($!)
	inside=(nsenter --target $! --user --mount --preserve-credentials --wd)
	await test -e /proc/$!/root/run/systemd/journal/dev-log
	serve "$@"
	user+=("${inside[@]}")
}

logged() {
	(($(run 'journalctl -t app --all -o cat' | grep -cE '/(export|login)') >= $1))
}

# A range without a label goes by its line, and /export and /login take turns.
test_journald_syslog() {
	journal syslog
	await logged 8
	ask $requests journalctl
	(($(wc -l <slow) == 8))
	holds 100 ' export '
	app_breakdown '[1357]$' '[2468]$'
}

# The stamp is as late as journald is in reading the line.
test_journald_flushed_output() {
	journal flushed systemd-cat -t app
	await logged 8
	run "$(printed $requests journalctl | sed "s/$(quoted $requests _SOURCE)/$(quoted $requests __REAL)/")"
	(($(wc -l <slow) == 8))
	holds 90 ' export '
}

test_journald_refuses_buffered_output() {
	journal buffered systemd-cat -t app
	repeat 200 / >first
	await logged 8
	if run "$(printed $requests journalctl)" 2>said; then false; fi
	grep 'when it was sent' said
	[[ ! -s slow ]]
}

# The demo's server: /export compresses, and /login waits for 200 ms.
serve_nginx() {
	sed "/^user /d; s|/tmp/nginx.sock|$PWD/socket|; s|log_format .*|$(quoted $requests log_format);|
		s|lingering_close .*|$(quoted $requests lingering_close);|" "$top/demo/nginx.conf" >nginx.conf
	seq 1000000 >"export"
	trap stop_started EXIT
	"${user[@]}" nginx -p . -c nginx.conf -e error.log -g 'daemon off;' &
	started+=($!)
	await eval '(($(pgrep -cP $!) == 2))'
	repeat 4 '/?[1-500]' /export '/?[1-500]' /login >urls
	record "$(pgrep -d , -P $!)" "xargs -a urls -I URL curl -qs --noproxy '*' --unix-socket socket --compressed \
		-H 'Connection: close' -u name:word http://localhostURL >/dev/null"
}

# Its stamps are cut to milliseconds.
test_nginx() {
	serve_nginx
	ask $requests access.log
	holds 98 libz
	ask $requests '--versus rest' 'got no sample'
	first_is libz
	ask $requests '@slow --breakdown'
	state 4 /export 'running > blocked'
	state 4 /login 'running < 15 && blocked >= 195'
}

# Hashes are computed in pgcrypto.so. Each row has a page of its own, so that each worker gets some.
serve_postgresql() {
	run 'initdb --no-sync -A trust -U test -D data' >/dev/null
	printf '%s\n' "$(quoted $requests log_min)" "$(quoted $requests log_line)" "listen_addresses = ''" \
		"unix_socket_directories = '$PWD'" 'jit = off' 'fsync = off' >>data/postgresql.conf
	export PGHOST=$PWD PGUSER=test PGDATABASE=postgres PGPORT=5432
	trap 'run "pg_ctl stop -D data -m immediate"' EXIT
	run 'pg_ctl start -D data -l postgresql.log'
	run 'psql -Xq -v ON_ERROR_STOP=1' <<-END
		CREATE EXTENSION pgcrypto;
		CREATE TABLE words WITH (parallel_workers = 2, fillfactor = 10) AS
			SELECT repeat('x', 500) word FROM generate_series(1, 8);
	END
	: >postgresql.log
	record "$(head -n 1 data/postmaster.pid)" "psql -Xq -v ON_ERROR_STOP=1 -o /dev/null ${*@Q}"
	ask $requests postgresql.log
}

test_postgresql() {
	repeat 4 "$(repeat 40 'SELECT count(*) FROM generate_series(1, 10000);')" \
		"SELECT crypt('x', gen_salt('bf', 13));" >round.sql
	serve_postgresql -f round.sql -c $'\n  SELECT\n\tpg_sleep(0.3)\n  AS nap'
	holds 98 pgcrypto
	ask $requests '@slow --breakdown'
	state 4 "^SELECT crypt.'x', gen_salt.'bf', 13..;$" 'running > 10 * blocked'
	state 1 '^SELECT pg_sleep.0.3. AS nap$' 'running < 15 && blocked >= 295'
	ask $requests '--versus rest' 'got no sample'
	first_is pgcrypto
}

hashing_processes() {
	run 'perf script -G -F pid,ip,dso --time @slow' | awk '/pgcrypto/ && !seen[$1]++ { n++ } END { print n }'
}

test_postgresql_parallel_query() {
	serve_postgresql -c 'SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0' \
		-c "SELECT count(*) FROM words WHERE crypt(word, '\$2a\$11\$$(printf %022d 0)') > ''"
	(($(hashing_processes) == 1))
	ask $requests 'sed '
	(($(hashing_processes) == 3))
	holds 98 pgcrypto
}

test_readme_lock() {
	gcc -O1 -fno-omit-frame-pointer -o shop "$top/demo/shop.c"
	as_root "$(printed README.md --requests)"
	ask README.md "' access.log"
	ask README.md --breakdown
	grep -v '^#' answer | sed -n 2p | grep -E 'waiting for indexer [0-9]+, running in rebuild_index'
}

# The date at which the first /export of app.log had run for 50 ms.
in_export() {
	jq -rs 'map(select(.url == "/export"))[0] | "\(.time) \(.duration_ms / 1000 - 0.05) seconds ago"' app.log |
		date -f - "+$1"
}

test_readme_first_commands() {
	cp "$tmp/bin/app" server
	repeat 2 / /export | run "$(printed README.md 'record ./server')" >app.log
	run "$(printed README.md +50ms | sed "s/2026[^,]*/$(in_export %FT%T.%3NZ)/")" >answer
	awk '!/^#/ && !rows++ { good = $1 + 0 > 90 && $NF == "export" } END { exit !good }' answer
	ask README.md '--clock real'
	awk -v "now=$EPOCHSECONDS" '$3 + 0 < now - 60 || $3 + 0 > now + 1 { bad = 1 } END { exit bad || NR < 100 }' answer
	ask README.md --stats
	grep -E "SAMPLE events: +$(count .) " answer
}

# Only a guest may record all CPUs, so this takes the two apps, and rotates each second.
test_hosts_rotated_files() {
	local all=0 part

	record=$(printed $hosts --switch-output | sed 's/ -a / /; s/=1m/=1s -p PID/') recorder=as_root
	json
	for part in perf.data.*; do
		all=$((all + $(count ' export ' -i "$part")))
	done
	[[ $(echo perf.data.*) == *' '* ]]
	run "$(printed $hosts 'data merge' | sed "s/2026[^,]*/$(in_export '%F %T')/")"
	((all >= 30 && $(count ' export ' -i minute.data) == all))
	ask $hosts 'report -i'
	grep -E '% .* export$' answer
}

on_host() {
	as_root "unshare --uts bash -ec $(printf %q "hostname $host; $1")"
}

# Two recordings of this machine stand for the hosts, under their names.
test_hosts_time_line() {
	local host

	record=$(printed $hosts '-p PID') recorder=on_host
	for host in web db; do
		run "mkdir $host"
		(cd $host && json)
		sed "s/ pid=/ host=$host&/" $host/slow >>slow
	done
	ask $hosts '@slow web' 'was not synchronized|how far it was off'
	for host in web db; do
		(($(grep -c " $host .* export" answer) == $(count ' export ' -i $host/perf.data)))
	done
	run "$(printed $hosts '@slow web' | sed "s/--time @slow/$(quoted $hosts --offset)/")" >moved
	run 'perf data timeline web/perf.data db/perf.data' >unmoved
	for list in unmoved moved; do
		awk '/ db / && !n++ { print $1 }' $list | date -f - +%s%N
	done | { read -r before; read -r after; ((before - after == 2500000000)); }
	(cd web && run "$(quoted $hosts 'perf report --header')") | grep '^# dates'
	run "$(printed $hosts --trace-event)"
	(($(jq '[.traceEvents[] | select(.name == "/login" and .ph != "E" and .ph != "e")] | length' trace.json) == 8))
}

all_were_run() {
	for page in README.md $requests $hosts; do commands "$page"; done | sort -u | diff - <(sort -u "$tmp/used")
}

check_all recipes setup
[[ ${CASES:-} ]] || check "recipes: no printed command was left out" all_were_run
tally_done
