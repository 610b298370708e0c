#!/usr/bin/env bats
# Signals behave as they do in the plain build, and the trace follows them.

load ../lib/record

expect_death() { expect_query '*' signal "map([$1])" "[[$2]]"; }

@test "the program sees the dispositions that a plain build sees" {
	prepare signals
	"$REFERENCE_CC" -O2 -pthread "$PROGRAMS/signals.c" -o plain
	same dispositions "$(./signals show)" "$(./plain show)"
}

@test "handlers nest, on a stack of the program's own" {
	prepare signals
	launch ./signals nest
	expect_total stores outer_work $((2 + LONG_RUN / 5))
	expect_stores inner_work 6
	expect_stores main_work 10
	expect_stat threads 1
	expect_stat complete true
}

@test "a handler may jump out from anywhere" {
	prepare signals
	launch ./signals jump_out 500
	expect_stores inner_work 1000
	expect_exits on_escape longjmp 500
	expect_stores outer_work 7
	expect_stat complete true
}

@test "a storm of signals over threads that come and go loses nothing" {
	prepare signals
	ticks=$(launch ./signals storm 20)
	expect_total stores main_work 4000000
	expect_total stores inner_work $((3 * ticks))
	expect_stat threads 21
	expect_stat complete true
}

@test "a fault that the program repairs is not a death" {
	prepare signals
	launch ./signals repair
	expect_stores poke 1
	expect_stores main_work 5
	expect_query '*' signal length 0
}

@test "a fault ends the trace in its thread, with its address" {
	prepare signals
	run -139 launch ./signals fault_in_thread
	expect_death '.signal, .thread, .function, (.address | unpadded)' '11,2,"poke","0x1230"'
	expect_stat complete true
}

@test "a fault that a handler reports and raises again keeps its address" {
	prepare signals
	run -139 launch ./signals fault_and_report
	expect_stores inner_work 3
	expect_death '.signal, .function, (.address | unpadded)' '11,"poke","0x1230"'
}

@test "an overflow of the stack is recorded as a fault" {
	prepare signals
	run -139 limited -s 1024 ./signals overflow
	expect_death '.signal, .function' '11,"descend"'
	(($(total calls descend) > 10000))
}

# An emulator renumbers the real-time signals.
# bats test_tags=native
@test "any signal that kills is named, and still kills" {
	prepare signals
	for number in 1 6 7 13 15 40; do
		run -$((128 + number)) env --default-signal ./signals send_self "$number"
		expect_stores main_work 5
		expect_death '.signal, .address' "$number,null"
		forget_traces
	done
}

@test "kill -9 at any moment loses no store that was made" {
	prepare killed
	for microseconds in 50 300 1000 3000 7000 15000 40000; do
		survives_kill "$microseconds"
	done
}

@test "handlers that jump, pause or abort in any thread leave no damage" {
	prepare chaos --mt-check
	calls=$(launch ./chaos jumps 500)
	expect_total calls finish "$calls"
	expect_stat complete true
	forget_traces

	launch ./chaos pauses 500
	expect_query '*' gap 'map(.why) | unique' '["paused"]'
	forget_traces

	MTCC_RING=64k run -134 launch ./chaos aborts 500
	expect_query '*' 'gap|signal' 'map(.why // .signal) | unique' '[6,"ring"]'
}
