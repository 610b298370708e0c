#!/usr/bin/env bats
# mttrace calls.

load ../lib/helpers
load ../lib/flow

TIMES='map([.function, .calls, .self_ns, .total_ns]) | sort'

# The same as $TIMES of `calls`, worked out naively from the events.
naive_times() {
	# shellcheck disable=SC2016
	query '*' 'enter|leave' '
		reduce .[] as $event ({stack: [], rows: {}};
			(($event.time // .now) - (.now // $event.time)) as $passed |
			.now = ($event.time // .now) |
			if .stack == [] then . else .rows[.stack[-1]].self += $passed end |
			reduce (.stack | unique[]) as $open (.; .rows[$open].total += $passed) |
			if $event.kind == "leave" then .stack |= .[:-1]
			else .stack += [$event.function] | .rows[$event.function].calls += 1 end) |
		.rows | to_entries | map([.key, .value.calls, .value.self, .value.total]) | sort'
}

# tree [OPTION...]: its text, as "calls function" with the indentation kept.
tree() { mttrace calls --tree "$@" . | sed -En 's/^ *([0-9,]+)  /\1 /p'; }

@test "calls are counted without times, from a trace or from counts" {
	local kinds
	for kinds in call counts; do
		traced_run known.c --mt-trace="$kinds"
		expect_rows '[["classify",20,null,null],["fib",15,null,null],["fill",1,null,null],["half",1,null,null],["main",1,null,null]]' \
			"$TIMES" calls
		expect_line 'rebuild with --mt-trace=call,time' mttrace calls .
	done
}

@test "random runs with recursion, longjmp and exit give the right calls and times" {
	local seed
	traced_run maze.c -O2 --mt-trace=time
	for seed in 1 2 3; do
		forget_traces
		./a.out "$seed" >output
		expect_rows "$(<output)" \
			'map(select(.function | IN("main", "finish") | not) | "\(.function) \(.calls)") | sort[]' calls
		expect_rows "$(naive_times)" "$TIMES" calls
		expect_rows "$(rows "$TIMES | map(.[:3])" calls)" \
			'group_by(.function) | map([.[0].function, (map(.calls) | add), (map(.self_ns) | add)])' \
			calls --tree
		expect_rows true '.[0].total_ns == (map(.self_ns) | add)' calls --tree
	done
}

@test "a filter changes no function's times" {
	traced_run known.c --mt-trace=time

	expect_rows "$(rows "map(select(.function == \"main\")) | $TIMES" calls)" \
		"$TIMES" calls --fn=main
	expect_rows "$(rows "map(select(.function == \"classify\")) | $TIMES" calls)" \
		"$TIMES" calls --fn=classify --between=start,stop
	expect_rows '[["classify",20],["main",0]]' "$TIMES | map(.[:2])" calls --between=start,stop
}

@test "timed, untimed and counted code combine" {
	traced_run crowd.c --mt-trace=time
	mtcc -pthread --mt-trace=counts -o counted crowd.c
	mtcc -pthread -o untimed crowd.c
	./counted
	./untimed

	expect_rows '[[3333,true]]' 'map([.calls, .self_ns > 0])' calls --fn=work
}

@test "the tree folds repeats and recursion" {
	traced_run known.c

	check '1 main
1   fill
20   classify
1   fib
14     fib (recursion)
1   half' tree
	check $'1 main\n20   classify' tree --top=2
	check $'1 fib\n14   fib (recursion)' tree --fn=fib
}

@test "the tree shows arguments and results" {
	traced_run known.c --mt-trace=+value

	expect_line '^1   fib\(5\) = 5$' tree
	expect_line '^1       fib\(3\) = 2$' tree
	expect_line '^1   half\(3\.0\) = 1\.5$' tree
	expect_line '^1   classify\(7\)$' tree
	expect_line '^12   classify\(\.\.\.\)$' tree
	expect_rows 15 'map(select(.function == "fib").calls) | add' calls --tree

	traced_run awkward.cc --mt-trace=+value
	expect_line '::operator\(\)\(0x[0-9a-f]+, 2, 0x[0-9a-f]+\) const = 3$' tree
}

@test "waiting is set apart from work, in any thread" {
	local tree
	traced_run waits.c -O1 --mt-trace=time

	for tree in --top=0 --tree; do
		# shellcheck disable=SC2016
		expect_rows '[true,true,true,true,true,true]' '
			group_by(.function) | map({(.[0].function): {
				work: (map(.self_work_ns) | add), wait: (map(.self_wait_ns) | add),
				all_wait: (map(.total_wait_ns) | add)}}) | add | [
			.nap.wait > 75e6, .nap.work < .nap.wait / 4,
			.nap_unseen.wait > 75e6, .nap_unseen.work < .nap_unseen.wait / 4,
			.spin.work > 20e6,
			.rounds.all_wait == ([.nap, .nap_unseen, .spin, .nothing, .rounds] | map(.wait) | add)]' \
			calls "$tree"
	done
}

@test "the cost of recording is not counted as work" {
	traced_run waits.c -O1 --mt-trace=time

	expect_rows true '.[0] | .self_work_ns < .self_ns / 2' calls --fn=nothing
	expect_rows false '.[0].rough' calls --fn=spin
	expect_rows true '.[0].rough' calls --fn=nothing
	expect_rows true 'all(.self_work_ns + .self_wait_ns <= .self_ns + .calls * 10)' calls
}
