#!/usr/bin/env bats
# Recording part of a run: --pid, MTCC_SAMPLE, and the heap's names in a part.
# shellcheck disable=SC2154

load ../lib/record

# start MODE [VARIABLE=VALUE...]: sets $SERVER when the program is ready.
start() {
	coproc SERVING { exec env "${@:2}" ./server "$1" 2>errors 3>&-; }
	read -r SERVER <&"${SERVING[0]}"
}

teardown() { [ -z "${SERVER-}" ] || kill "$SERVER" 2>/dev/null || true; }

window() { launch mttrace "$@" --pid="$SERVER" --duration=100ms; }

# The names of the objects that walk_items() reads, other than globals.
WALKED='[.objects[] | select(.kind != "global") | .object | test("make_items")]'

expect_items_named() { # COMMAND...
	same objects "$("$@" --fn=walk_items --format=json | jq -c "$WALKED")" '[true]'
}

# expect_requests TRACE...: whole requests, give or take one for each thread.
expect_requests() {
	local heavy light
	heavy=$(mttrace stats --format=json --fn=heavy "$@" | jq .stores)
	light=$(mttrace stats --format=json --fn=light "$@" | jq .stores)
	((heavy > 6000 && heavy - 3 * light <= 6000 && 3 * light - heavy <= 6000))
}

@test "a paused program gives any number of windows, and its own trace stays empty" {
	prepare server -g
	start serve_with_threads MTCC_START=paused
	for n in 1 2 3; do
		window record -o $n
		expect_requests $n
		same window "$(mttrace stats --format=json $n | jq -c '[.complete, .window, .threads]')" '[true,true,2]'
	done
	same "held before the window" "$(mttrace heap --format=json --fn=make_items 3 |
		jq -c '[.allocations, (.unrecorded | map([.allocations, .bytes]))]')" '[0,[[2000,128000]]]'
	run -0 mttrace 3
	[[ $output == *'mttrace heap 3'* && $output != *'mttrace check'* ]]
	expect_items_named window objects
	kill "$SERVER"
	wait "$SERVER" || true
	expect_stat stores 0
	expect_stat complete true
	expect_stat window false
	same "standard error" "$(cat errors)" ""
}

@test "a standby program gives windows, in a forked worker too, and leaves no trace" {
	prepare server -g --mt-standby -DWRAPPED
	start serve_in_child
	for n in 1 2; do
		window record -o $n
		expect_requests $n
	done
	expect_items_named window objects
	same traces "$(traces)" './*.mtt'
}

@test "a standby program's first thread is thread 1, whichever is traced first" {
	prepare server -g --mt-standby
	start serve_late
	window record -o early
	mttrace record -o late --pid="$SERVER" --duration=20s 3>&- &
	until [ -s "$(echo late/*.mtt)" ]; do sleep 0.01; done
	echo >&"${SERVING[1]}"
	until (($(mttrace stats --format=json --fn=make_decoys --thread=1 late 2>/dev/null |
		jq .allocs) > 0)); do
		kill -0 $!
		echo >&"${SERVING[1]}"
	done
	kill "$SERVER"
	wait $!
	expect_requests --thread=2 early
}

@test "a window closes by itself if mttrace is killed" {
	prepare server -g
	start serve MTCC_START=paused
	mttrace record -o killed --pid="$SERVER" --duration=400ms 3>&- &
	until [ -s "$(echo killed/*.mtt)" ]; do sleep 0.01; done
	kill -9 $!
	for _ in {1..200}; do
		grep -q killed/ "/proc/$SERVER/maps" || break
		sleep 0.05
	done
	same complete "$(mttrace stats --format=json killed | jq .complete)" true
	window record -o next
	expect_requests next
}

@test "a program that falls idle does not keep mttrace waiting, nor change its window" {
	prepare server -g
	start serve_lines MTCC_START=paused
	run -2 window stats
	[[ $output == *"entered no traced code"* ]]
	input=${SERVING[1]}
	mttrace record -o idle --pid="$SERVER" --duration=1s 3>&- &
	sleep 0.3
	printf '\n\n\n' >&"$input"
	wait $!
	before=$(cksum idle/*)
	printf '\n\n\n' >&"$input"
	run -2 window stats
	same "the window" "$(cksum idle/*)" "$before"
	same answer "$(mttrace stats --format=json --fn=light idle |
		jq -c '[.stores, .complete]')" '[3000,true]'
}

@test "a process that cannot give a window says why" {
	prepare server -g
	start serve MTCC_RING=1M
	run -2 window stats
	[[ $output == *"not standing by"*--mt-standby*MTCC_START=paused* ]]
	run -2 mttrace stats --pid=4194304 --duration=1s
	[[ $output == *"no such process"* ]]
	for options in "--pid=$SERVER" --duration=1s '--pid=0 --duration=1s' \
		"--pid=$SERVER --duration=soon"; do
		# shellcheck disable=SC2086
		run -2 mttrace stats $options
		[[ $output == *--pid* || $output == *--duration* ]]
	done
}

@test "only the program's owner may ask" {
	[ "$(id -u)" = 0 ] || skip "only root can be two users"
	prepare server -g
	start serve MTCC_START=paused
	TMPDIR=/tmp run -2 setpriv --reuid=65534 --regid=65534 --clear-groups \
		/proc/self/fd/4 stats --pid="$SERVER" --duration=10ms 4<"$BUILD/bin/mttrace"
	[[ $output == *"permission denied"* ]]
}

@test "blocks keep their names through a pause, and from before a ring's start" {
	prepare server -g
	./server resume_late
	expect_items_named mttrace objects
	expect_stat allocs 2000
	forget_traces
	MTCC_RING=1M ./server free_at_last 300
	expect_items_named mttrace objects
}

@test "a sample has its share of the run, in the right proportions, and says so" {
	prepare server -g
	MTCC_SAMPLE=5% ./server serve_some 4000
	expect_stat 'sampled | . > 0.04 and . < 0.06' true
	heavy=$(total stores heavy)
	light=$(total stores light)
	((heavy > 450000 && heavy < 750000 && 10 * heavy > 25 * light && 10 * heavy < 35 * light))
	expect_items_named mttrace objects
	run -0 --separate-stderr mttrace cache --format=json
	[[ $stderr == *sampled* ]]
	same share "$(jq '.sampled < 0.06' <<<"$output")" true
	for command in reuse 'history --crash' "diff $(traces) $(traces)"; do
		# shellcheck disable=SC2086
		run -2 mttrace $command
		[[ $output == *sampled*MTCC_SAMPLE* ]]
	done
}

@test "a standby program is sampled too" {
	prepare server -g --mt-standby
	MTCC_SAMPLE=10% ./server serve_some 20000
	expect_stat 'sampled | . > 0 and . < 1' true
	heavy=$(total stores heavy)
	((heavy > 20000 && heavy < 30000000))
	expect_items_named mttrace objects
	MTCC_SAMPLE=100% MTCC_OUT=whole ./server serve_some 100
	same "stores at 100%" "$(mttrace stats --format=json --fn=heavy whole | jq .stores)" 300000
}

@test "a window that cannot be written in full is incomplete, and spares the program" {
	prepare server -g
	start serve MTCC_START=paused
	MTCC_LIMIT=100k run -0 window stats
	[[ $output == *"size limit"* ]]
	mttrace record -o emptied --pid="$SERVER" --duration=300ms 3>&- &
	until [ -s "$(echo emptied/*.mtt)" ]; do sleep 0.01; done
	truncate -s 0 emptied/*.mtt
	wait $! || true
	window record -o next
	expect_requests next
	same "standard error" "$(cat errors)" ""
}

@test "a program that crashes in a window has the crash in both traces" {
	prepare server -g
	start serve MTCC_START=paused
	mttrace record -o last --pid="$SERVER" --duration=20s 3>&- &
	until [ -s "$(echo last/*.mtt)" ]; do sleep 0.01; done
	sleep 0.1
	kill -ABRT "$SERVER"
	wait $!
	same signal "$(mttrace stats --format=json last | jq .signal)" 6
	expect_stat signal 6
}
