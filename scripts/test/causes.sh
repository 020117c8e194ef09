#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# causes.sh [PERF]: plant a cause in one request of twenty of a real server. perf must list it first.
# Each case runs again as a control, with nothing planted, where perf must find nothing.
# KEEP=DIR leaves the recordings, logs and reports in DIR, which the user nobody must be able to enter.
# shellcheck disable=SC2016 # the programs of awk and of the client
. "$(dirname "$0")/../lib.sh"
# An fsync needs a disk, and /tmp may be in memory.
export TMPDIR=${TMPDIR:-/var/tmp}
. "$scripts/test/programs.sh"

# Debian's Node.js finds its own modules only where they are installed.
"$scripts/host/deps.sh" curl nodejs procps
take_perf perf "$ours" "${1:-}"
take_packages causes postgresql tomcat10
work=$(user_path "${KEEP:-$tmp}")
mkdir -p "$work"
# The ordinary user may be unable to enter the checkout.
cp -au "$packages" "$work"
packages=$work/causes
cp -r "$scripts/test/causes" "$tmp/files"
find "$packages/usr/lib/jvm" -lname '/etc/*' -printf "$packages%l\0%p\0" | xargs -0r -n 2 ln -sfn
take_programs usr/lib/postgresql/15/bin/{initdb,postgres,psql} usr/lib/jvm/default-java/bin/java
chmod -R a+rX "$tmp"

user=(env) root=(sudo env "PATH=$PATH")
((EUID)) || user=(setpriv --reuid nobody --regid nogroup --clear-groups) root=(env)
export LC_ALL=C TZ=UTC
rounds=20
cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)

# await COMMAND...
await() {
	for _ in {1..600}; do
		! "$@" || return 0
		sleep 0.05
	done
	false
}

# setup planted|control
setup() {
	exec {BASH_XTRACEFD}>&2
	# shellcheck disable=SC2154 # check_all's
	mode=$1 here=$work/${name#test_}-$1 server='' neighbour='' cgroup=''
	rm -rf "$here"
	mkdir "$here"
	cd "$here"
	((EUID)) || chown nobody .
	export HOME=$PWD
	trap 'set +x; stop' EXIT
}

stop() {
	[[ -z $server ]] || kill "$server" || true
	[[ -z $neighbour ]] || kill "$neighbour"
	[[ -z ${holder_input:-} ]] || exec {holder_input}>&-
	wait
	[[ -z $cgroup ]] || "${root[@]}" rmdir "$cgroup"
	[[ ${KEEP:-} ]] || rm -f "/tmp/perf-$server.map"
	((!EUID)) || "${root[@]}" chown -R "$EUID" .
	rm -rf data
}

# split CONDITION: the server's log into the files slow and fast. The condition has a request's n and ms.
# Each server has a $parse that skips other lines, and sets ms and range.
split() {
	awk "$parse"' { n++; print range >('"$1"' ? "slow" : "fast") }' log
}

logged() {
	(($(awk "$parse"' { n++ } END { print n + 0 }' log) == 20 * rounds))
}

report() {
	"${root[@]}" "HOME=$HOME" perf report --breakdown --time @slow "$@"
}

# serve ORDINARY PLANTED: record those commands of client.sh, and ask perf about the server's log.
serve() {
	[[ $mode == planted ]] || set -- "$1" "$1"
	"${root[@]}" "HOME=$HOME" perf record --requests -o perf.data \
		-p "$({ echo "$server"; pgrep -P "$server" || true; } | paste -sd ,)" \
		-- timeout 120 bash "$tmp/files/client.sh" $rounds "$@"
	await logged
	split 'n % 20 == 10'
	if [[ $mode == planted ]]; then
		# Go by duration, as a user would. That must catch every planted request.
		mv slow planted
		split "ms > $limit"
		(($(grep -cFxf planted slow) == rounds))
	fi
	report --versus @fast -t $'\t' >versus
	report --sort cause -t $'\t' >alone
}

# first_is PATTERN: the largest cause is that, with --versus and without. A control has no excess at all.
first_is() {
	set +x
	awk '!/^#/ && NF && rows[FILENAME]++ < 3 { print FILENAME ": " $0 }' versus alone
	if [[ $mode == control ]]; then
		awk -F '\t' '/^#/ { next } NF == 5 { rows++ } $4 == "more" { print; bad = 1 }
			END { exit bad || !rows }' versus
	else
		echo "expected: $1"
		awk -F '\t' '!/^#/ && NF { if ($4 == "more") print $5; exit }' versus | grep -qE "$1"
		awk -F '\t' '!/^#/ && NF { print $3; exit }' alone | grep -qE "$1"
	fi
}

sql() {
	psql -XAtq -v ON_ERROR_STOP=1 -h "$PWD" -p 5432 -U test postgres "$@"
}

# start_postgresql [WRAPPER...]: only the client's session logs its statements.
start_postgresql() {
	"${user[@]}" initdb --no-sync -A trust -U test -D data >/dev/null
	cat "$tmp/files/postgresql.conf" >>data/postgresql.conf
	"${user[@]}" "$@" postgres -D data -k "$PWD" &>>log &
	server=$!
	[[ ${1:-} != unshare ]] || server=$(await pgrep -P $!)
	await sql -c '' 2>/dev/null
	sql -f "$tmp/files/tables.sql"
	parse='$4 != "duration:" { next } { ms = $5; range = "-" ms "ms," $1 " pid=" $2 }' limit=50
}

# row_lock [WRAPPER...]: the holder is older than the recording, and idle in its transaction.
row_lock() {
	local holder

	start_postgresql "$@"
	mkfifo holder ready
	sql <holder >/dev/null &
	exec {holder_input}>holder
	echo 'SELECT pg_backend_pid() \g holder.pid' >holder
	await test -s holder.pid
	holder=$(pgrep -P "$server" | xargs -I PID awk -v "inner=$(<holder.pid)" \
		'/^NSpid:/ && $NF == inner { print $2 }' /proc/PID/status)
	serve 'sql "SELECT pay()"' 'lock_row; sql "SELECT pay()"'
	((!$#)) || holder+=" \\($(<holder.pid) in its namespace\\)"
	first_is "^postgres [^<]* blocked in [^-]*<- waiting for postgres $holder,"
}

test_row_lock() {
	row_lock
}

test_pid_namespace() {
	row_lock unshare --map-current-user -pf
}

test_fsync() {
	[[ $(stat -fc %T .) != @(tmpfs|ramfs) ]] || die "$PWD is not on a disk"
	start_postgresql
	limit=15
	serve 'sql "SELECT pay()"' 'sql "CALL import(500)"'
	# On a fast disk the calls take more CPU time than they wait.
	first_is '^postgres [0-9]+ (blocked|running) in [^-]*\bf(data)?sync\b'
}

test_parallel_query() {
	local workers

	start_postgresql
	serve 'sql "SELECT pay()"' 'sql "SELECT count(crypt(word, salt)) FROM words"'
	workers=$(sed -n 's/.*"parallel worker" (PID \([0-9]*\)) exited.*/\1/p' log | paste -sd '|')
	first_is "<- waiting for postgres ($workers)( and others)?, running in [^ ]*(crypt_blowfish|pgcrypto)"
}

test_neighbour() {
	ln -s "$(command -v sha256sum)" backup
	start_postgresql taskset -c "$cpu"
	serve 'sql "SELECT work(20)"' "beside_backup $cpu sql 'SELECT work(20)'"
	first_is '^postgres [0-9]+ runnable <- (behind|the CPU went to) backup [0-9]+'
}

# quota [WRAPPER...]: it is 10 ms in 50. The pauses keep ordinary requests well below that.
quota() {
	local parent

	start_postgresql "$@"
	parent=$(findmnt -nfo TARGET -t cgroup -O cpu || findmnt -nfo TARGET -t cgroup2)
	cgroup=$("${root[@]}" mktemp -dp "$parent" causes-XXXXXX)
	"${root[@]}" sh -ec 'chmod a+rx "$1"; cd "$1"
		if [ -e cpu.max ]; then
			echo 10000 50000 >cpu.max
		else
			echo 50000 >cpu.cfs_period_us
			echo 10000 >cpu.cfs_quota_us
		fi
		echo "$2" >cgroup.procs' - "$cgroup" "$server"
	serve 'sleep 0.015; sql "SELECT work(1)"' 'sleep 0.015; sql "SELECT work(50)"; sleep 0.05'
	first_is "^postgres [0-9]+ runnable <- held back by the CPU quota of cgroup .*/${cgroup##*/}\$"
}

test_quota() {
	quota
}

# The CPU does not go idle, but to a task that would give way at once. That shows since Linux 6.18.
test_quota_on_a_busy_cpu() {
	taskset -c "$cpu" chrt --idle 0 sha256sum /dev/zero &
	neighbour=$!
	quota taskset -c "$cpu"
}

get() {
	curl -qfsS --noproxy '*' --unix-socket socket "http://localhost/$1" >/dev/null
}

start_tomcat() {
	local home=$packages/usr/share/tomcat10

	"${user[@]}" sh -ec 'mkdir -p conf webapps/ROOT
		cp "$1/server.xml" "$2/etc/web.xml" conf
		cp "$1/page.jsp" webapps/ROOT' - "$tmp/files" "$home"
	"${user[@]}" java -Xms512m -Xmx512m -XX:+UseG1GC -XX:-UsePerfData -Djava.io.tmpdir="$PWD" \
		-Dcatalina.home="$home" -Dcatalina.base="$PWD" -cp "$home/bin/*" \
		org.apache.catalina.startup.Bootstrap start &>said &
	server=$!
	await get 'page.jsp?warm' 2>/dev/null
	get 'page.jsp?warm=[1-500]'
	parse='$4 ~ /warm|hold/ { next } { ms = $2 / 1000; range = $1 ",+" $2 "us comm=" $3 }' limit=50
}

test_monitor() {
	start_tomcat
	serve 'get page.jsp' 'get "page.jsp?hold"; get page.jsp'
	first_is '<- waiting for refresher [0-9]+'
}

test_garbage_collector() {
	start_tomcat
	serve 'get page.jsp' 'get "page.jsp?collect"'
	first_is '<- waiting for (GC Thread#[0-9]+|VM Thread) [0-9]+'
}

test_event_loop() {
	"${user[@]}" node --perf-basic-prof "$tmp/files/server.js" >>log &
	server=$!
	await get warm 2>/dev/null
	get 'warm[1-200]'
	parse='$4 ~ /warm/ { next } { ms = $2; range = "-" ms "ms," $1 " pid=" $3 }' limit=50
	serve 'get page' 'get unlucky'
	first_is "^[^ ]+ $server( and others)? running in [^ ]*blockLoop"
}

check_all causes 'setup planted'
check_all controls 'setup control'
tally_done
