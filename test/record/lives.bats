#!/usr/bin/env bats
# Threads, processes and libraries that come and go while the recorder runs.

load ../lib/record

@test "short-lived threads get new numbers, and their destructors are traced" {
	prepare lives
	launch ./lives one_by_one 200
	expect_query other_work store 'tally(.thread) | [length, unique]' '[200,[3]]'
	expect_query last_work store 'tally(.thread) | [length, unique]' '[200,[2]]'
	(($(stat -c %s ./*.mtt) < 200000))
}

@test "many threads at once are all exact" {
	prepare lives
	launch ./lives all_at_once 50
	expect_total stores other_work $((5 * LONG_RUN))
	expect_stat threads 51
	expect_stat complete true
}

@test "a cancelled thread runs its clean-up, and leaves its frames" {
	for option in -fno-exceptions -fexceptions; do
		prepare lives "$option"
		launch ./lives cancel
		expect_stores last_work 2
		expect_query '*' 'enter|leave' 'map(select(.thread == 2)) |
			tally(.kind) | .[0] == .[1]' true
		expect_stat complete true
		forget_traces
	done
}

@test "the first thread may end before the others" {
	prepare lives
	launch ./lives main_leaves
	expect_total stores other_work "$LONG_RUN"
	expect_exits main noreturn 1
	expect_stat complete true
}

@test "threads that take turns through an atomic are merged in that order" {
	prepare lives
	launch ./lives alternate 300
	expect_query turn_work store 'map(.thread) == [range(600) | . % 2 + 1]' true
}

@test "a thread that runs alone logs few times, and still keeps its order" {
	prepare lives
	launch ./lives outrun 20
	expect_query turn_work store 'map(.thread) == [range(40) | . % 2 + 1]' true
	expect_query count_alone sync 'map(.time) | unique | 1 < length and length < 3000' true
}

@test "a thread of a busy process may fork, and the child make threads" {
	prepare lives
	launch ./lives fork_in_thread $((10 * LONG_RUN))
	expect_total stores main_work $((10 * LONG_RUN + 5))
	expect_total stores other_work "$LONG_RUN"
	expect_stores last_work 2
	expect_stat complete true
}

@test "a handler may fork, and return in both processes" {
	prepare lives
	launch ./lives fork_in_handler
	expect_query other_work store 'tally(.pid)' '[3,3]'
	expect_query main_work store 'tally(.pid)' '[5,5]'
	expect_stat complete true
}

@test "neither system nor a failed exec is taken for the end" {
	prepare lives
	run -137 launch ./lives run_others 1
	expect_stores main_work 10
	expect_stat processes 1
	expect_stat complete false
}

# qemu-user ignores MADV_WIPEONFORK, by which such a child is noticed.
# bats test_tags=native
@test "the end of a child of clone is seen" {
	prepare lives
	launch ./lives clone_beside 0
	expect_total stores other_work $((LONG_RUN / 10))
	expect_stat complete true
}

@test "a clone that shares a thread's variables costs a gap and a line" {
	prepare lives
	run -0 --separate-stderr launch ./lives clone_beside 1
	expect_complaint '*clone()*'
	expect_stores main_work 5
	expect_stores other_work 0
	expect_stores last_work 7
	expect_stat complete false
}

@test "quick_exit and daemon end a trace properly" {
	prepare lives
	launch ./lives end_quickly
	launch ./lives become_daemon | cat
	expect_stores main_work 5
	expect_stores last_work 4
	expect_stat complete true
}

@test "libraries that take each other's place keep their own events" {
	prepare lives
	for name in even odd; do
		mtcc -O2 -shared -fPIC -DNAME=$name "$PROGRAMS/plugin.c" -o $name.so
	done
	launch ./lives reload
	expect_stores even 4
	expect_stores odd 6
}

@test "counts are exact over threads, forks and a kill" {
	prepare lives --mt-trace=counts
	launch ./lives all_at_once 20
	launch ./lives one_by_one 30
	launch ./lives fork_in_handler
	run -137 launch ./lives run_others 1
	mttrace calls --format=json . >calls.json
	same calls "$(jq -c '[.rows[] | select(.function | endswith("_work")) |
		[.function, .calls]] | sort' calls.json)" \
		'[["last_work",30],["main_work",4],["other_work",52]]'
}

# There is no OpenMP runtime to link with for another processor.
# bats test_tags=native
@test "OpenMP's threads each have their share" {
	need_openmp
	prepare parallel -fopenmp
	launch ./parallel
	expect_query share_work store 'tally(.thread)' '[1000,1000,1000]'
	expect_stat complete true
}

# An emulator has a thread of its own.
# bats test_tags=native
@test "a busy program meets no thread, child, signal or open pipe of ours" {
	prepare lives
	launch ./lives look_around
	expect_total stores main_work $((20 * LONG_RUN))
}

@test "killing or stopping the compressor loses nothing" {
	prepare lives
	launch ./lives lose_compressor
	expect_total stores main_work $((20 * LONG_RUN))
	expect_stat complete true
}

@test "a busy thread takes under 4 MiB more" {
	prepare lives
	"$REFERENCE_CC" -O2 -pthread -D_GNU_SOURCE "$PROGRAMS/lives.c" -o plain
	traced=$(./lives print_peak_memory $((20 * LONG_RUN)))
	plain=$(./plain print_peak_memory $((20 * LONG_RUN)))
	((traced - plain < 4096))
}
