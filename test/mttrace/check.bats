#!/usr/bin/env bats
# mttrace check and mttrace locks, on mistakes and their sound twins.

load ../lib/forensic
load ../lib/scenes

# What mttrace-check(1) says that it cannot see.
MISSED=' heap_far_by_pointer freed_and_reused local_after_return local_after_scope
	unset_bit_field unset_flags constructor_omits '
declare -gA MISSED_AT=([-O0]=' stack_by_pointer global_by_pointer '
	[-O2]=' member_in_callee member_first_memcpy unset_register ')
! folds_members || MISSED_AT[-O2]+='member_index member_loop '

# scenes FILE LEVEL: makes ./a.out, once for all the tests.
scenes() {
	local made=$BATS_FILE_TMPDIR/$1$2
	[ -e "$made" ] || build_scenes "$1" "$made" "$CC" "$CXX" "$2"
	cp "$made" a.out
	# shellcheck disable=SC2034 # line and place read it.
	SOURCE=$SCENES/$1
}

# finds_all FILE LEVEL...: each mistake gives one row, and each twin none.
finds_all() {
	local level scene problem
	for level in "${@:2}"; do
		scenes "$1" "$level"
		./a.out >scenes.txt
		[ -s scenes.txt ]
		while read -r scene problem; do
			[[ $MISSED${MISSED_AT[$level]} != *[[:space:]]${scene}[[:space:]]* ]] ||
				problem=none
			echo "$level $scene $problem none" >>expected.txt
			echo "$level $scene $(verdict "$1" ./a.out "$scene" wrong)" \
				"$(verdict "$1" ./a.out "$scene" sound)" >>actual.txt
		done <scenes.txt
	done
	diff expected.txt actual.txt
}

@test "overruns" { finds_all bounds.c -O0 -O2; }
@test "uses after free, bad frees and leaks" { finds_all lifetimes.c -O0 -O2; }
@test "uninitialised values" { finds_all values.c -O0 -O2; }
@test "races, lock orders and deadlocks" { finds_all threads.c -O0 -O2; }
@test "hand-overs through the kernel and the C library" { finds_all handovers.c -O0 -O2; }
@test "blocks of a parent, remade locks, and one cause on several lines" {
	finds_all identity.c -O0 -O2
}

@test "mistakes in C++" { finds_all library.cc -O2; }

@test "races in OpenMP" {
	need_openmp
	finds_all openmp.c -O0 -O2
}

@test "an untraced library's thread is taken to synchronise between its jobs" {
	"$REFERENCE_CC" -c "$SCENES/pool_library.c"
	"$CC" -g -pthread "$SCENES/pool_client.c" pool_library.o
	run -0 mttrace check -- ./a.out
}

@test "a promise that is kept at a thread's exit orders all that the thread did" {
	compile "$SCENES/thread_exit.cc" -O2
	run -0 mttrace check -- ./a.out
}

@test "a report has the access, the free, the allocation and a command" {
	scenes lifetimes.c -O2
	trace t freed_load wrong
	run -1 mttrace check t.mtt
	shows 'use-after-free: load of 8 bytes in node.value' \
		"$(place '/* freed_load */')" 'freed the block' 'at release' \
		'allocated the block' 'at zeros' 'mttrace dump'
	read -ra words <<<"${lines[-1]#*: }"
	run -0 eval "${words[*]}"
	shows free release
	run -1 mttrace check --format=json t.mtt
	holds '.rows[] | [.problem, .function, .field, .count, (.related | map(.role))]' \
		'["use-after-free","freed_load","node.value",1,["free","allocation"]]'
	run -0 mttrace history --before="$(jq -r '.rows[0].event' <<<"$output")" t.mtt
	shows 'It had been freed, by release'
	run -0 mttrace check --problems=leak,race t.mtt
	run -2 mttrace check --problems=leek t.mtt
	run -0 mttrace check --fn=zeros t.mtt
	shows 'no problems found in what the filters select'
}

@test "a trace that is cut short, or lacks kinds, is not called clean" {
	scenes threads.c -O2
	trace t race_long_ago sound
	run -0 mttrace check t.mtt
	truncate -s -100 t.mtt
	run -2 mttrace check t.mtt
	[[ $output != *'no problems'* ]]
	echo 'int main(void) {}' | "$CC" -x c --mt-trace=call,alloc -
	run -0 mttrace check -- ./a.out
	shows 'cannot fully support' race 'rebuild all the code with --mt-trace=+mem'
}

@test "a deadlock is explained while the program hangs, and after it is killed" {
	scenes threads.c -O2
	(trap '' ALRM && MTCC_OUT=t.mtt exec ./a.out deadlock_cycle wrong 3>&-) &
	for _ in {1..100}; do
		run mttrace check t.mtt
		[ "$status" != 1 ] || break
		sleep 0.1
	done
	kill -KILL $!
	shows 'thread' 'waits for locks[' 'in a cycle' 'holds locks[' 'waits for' holds
	run -1 --separate-stderr mttrace check --format=json t.mtt
	holds '.rows[] | [.problem, (.related | map(.role))]' '["deadlock",["hold","wait","hold"]]'
}

@test "a crash's history leads with the error that caused it" {
	scenes lifetimes.c -O2
	trace t free_twice wrong
	run -0 mttrace history --crash t.mtt
	[[ ${lines[0]} == 'The cause, bad-free: '* ]]
	scenes threads.c -O2
	trace t deadlock_cycle wrong
	run -0 mttrace history --crash --format=json t.mtt
	holds '.rows | map(select(.role == "blocked").thread) | sort' '[1,2,3]'
}

@test "locks names a local lock after its variable" {
	compile "$SCENES/local_locks.cc" -O1
	trace t
	run -0 mttrace locks --format=json t.mtt
	holds '.rows | map([.object, .field])' \
		'[["stack of main","guard"],["stack of main","plain"],["stack of main","gate.lock"],["everyone","everyone"]]'
}

@test "locks counts acquisitions and contention, by lock and by stack" {
	compile "$SCENES/contention.c" -O2
	trace t
	run -0 mttrace locks --format=json t.mtt
	holds '.rows | map([.object, .field, .acquisitions, .contended])' \
		'[["queue","queue.lock",2,1],["quiet","quiet",100,0]]'
	# The holder sleeps for 50 ms before the other thread can have the lock.
	holds '.rows[0] | .wait_ns > 0 and .hold_ns >= 5e7' true
	holds '.stacks[0] | [.function, .contended]' '["wait_for_queue",1]'
	run -0 mttrace export --to=perfetto t.mtt
	holds '[.traceEvents[] | select(.cat == "lock" and .ph == "X").name |
		select(contains("queue"))]' '["wait for queue.lock in queue + 8"]'
	holds '[.traceEvents[] | select(.name == "hold quiet" and .ph == "b")] | length' 100
}

@test "a block that only a register points to at exit() is no leak" {
	cat >quit.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		__attribute__((noinline)) void quit(int now) { if (now) exit(0); }
		int main(int argc, char **argv) {
			char *held = calloc(1, 100);
			quit(argc);
			return puts(held);
		}
	END
	mtcc -O2 -g quit.c
	run -0 mttrace check -- ./a.out
	[[ $output == *'no problems found' ]]
}
