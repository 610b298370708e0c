#!/usr/bin/env bats
# mttrace diff, on runs whose first difference is known.

load ../lib/forensic

twins() { compile "$PROGRAMS/twins.c" "$1" --mt-trace=+select; }

# compare STATUS SCENE A B [OPTION...]: the answer, as JSON, into $output.
compare() {
	trace a "$2" "$3"
	PADDING=to-move-the-stack-by-more-than-aslr-does trace b "$2" "$4"
	run "-$1" --separate-stderr mttrace diff --format=json "${@:5}" a.mtt b.mtt
}

# parts DIFFERENCE FUNCTION: where the last runs parted.
parts() { holds '[.difference, .rows[].function] | join(" ")' "$1 $2 $2"; }

@test "the example's direct lookup leaks, and its masked one does not" {
	for level in "${LEVELS[@]}"; do
		compile "$EXAMPLES/secret.c" "$level" --mt-trace=+select
		trace a 17
		trace b 201
		run -1 mttrace diff --fn=lookup_direct a.mtt b.mtt
		shows 'differ in address' a.mtt 'table + 17' "$(place 'The leak')" \
			'by main' b.mtt 'table + 201' 'by main' 'add --paths'
		run -0 mttrace diff --fn=lookup_masked a.mtt b.mtt
		shows 'The runs are the same'
	done
}

@test "runs that do the same agree, wherever their memory is" {
	for level in "${LEVELS[@]}"; do
		twins "$level"
		for scene in everywhere threads; do
			compare 0 "$scene" 7 7
			holds '[.verdict, .equal_events > 30]' '["same",true]'
		done
	done
}

@test "a branch and a select are found" {
	for level in "${LEVELS[@]}"; do
		twins "$level"
		compare 1 path 5 6
		parts path path
		holds '.rows[0].line' "$(line deciding)"
	done
	compare 1 choice 5 6
	parts select choice
}

@test "another address is found, a byte or a page away" {
	for level in "${LEVELS[@]}"; do
		twins "$level"
		for scene in heap stack global; do
			for index in 1001 5096; do
				compare 1 "$scene" 1000 "$index"
				parts address poke
				holds '.rows | map(.offset)' "[1000,$index]"
			done
		done
		compare 1 block 0 1 --fn=poke
		parts address poke
	done
}

@test "the count of equal events is the place of a random difference" {
	twins -O2
	RANDOM=7
	for odd in 0 49999 $RANDOM $RANDOM $RANDOM; do
		compare 1 sweep -1 "$odd" --fn=poke
		holds .equal_events $((3 * odd + 1))
	done
}

@test "a difference in one thread of several is found" {
	twins -O2
	compare 1 threads 0 6
	parts path path
}

@test "directories are compared process by process" {
	twins -O2
	for number in 1 2 6; do
		launch mttrace record -o "run$number" -- ./a.out child "$number"
	done
	run -0 mttrace diff run1 run2
	run -1 mttrace diff --format=json run1 run6
	parts path path
}

@test "marks narrow the comparison" {
	twins -O2
	compare 1 marked 1 6
	compare 0 marked 1 6 --between=start,stop
	compare 1 marked 1 6 --between=stop,
	parts address poke
}

@test "runs are never called the same across a gap" {
	twins -O2
	compare 2 paused 1 6
	holds .verdict unknown
	MTCC_RING=64K compare 2 sweep 3 5 --fn=poke
	trace a sweep -1
	head -c "$(($(stat -c %s a.mtt) * 9 / 10))" a.mtt >cut.mtt
	run -2 mttrace diff a.mtt cut.mtt
	shows 'Cannot tell: there is a gap in cut.mtt'
	run -2 mttrace diff cut.mtt cut.mtt
}

@test "a crash is a difference" {
	compile "$PROGRAMS/crashes.c" -O2
	compare 1 division 1 0
	holds '.rows | map(.kind)' '["leave","signal"]'
}

@test "a trace is compared with a run, and two are needed" {
	twins -O2
	trace a path 1
	run -0 mttrace diff a.mtt -- ./a.out path 2
	run -1 mttrace diff a.mtt -- ./a.out path 6
	run -2 mttrace diff a.mtt
	shows 'needs two runs'
	run -0 mttrace diff --fn=absent a.mtt a.mtt
	shows 'no events to compare'
	[[ $output != *same* ]]
}

@test "a difference is found after a long common start, in memory of any kind" {
	twins -O2
	for scene in late_heap late_foreign; do
		compare 0 "$scene" 1000 1000
		compare 1 "$scene" 1000 5096
		parts address poke
		holds '.equal_events > 150000' true
	done
}

@test "--paths ignores addresses" {
	twins -O2
	compare 0 global 1 2 --paths
	holds .kinds branch,call
	compare 1 path 5 6 --paths
	parts path path
}

@test "--values finds the first value that differs, and follows pointers that moved" {
	twins -O2
	compare 0 path 1 2
	run -2 mttrace diff --values a.mtt b.mtt
	shows 'rebuild with --mt-trace=+value'
	for level in "${LEVELS[@]}"; do
		compile "$PROGRAMS/twins.c" "$level" --mt-trace=+value
		compare 0 everywhere 7 7 --values
		compare 0 path 1 2
		compare 1 path 1 2 --values --fn=path
		parts value path
		holds '.rows | map(.value)' '["0x1","0x2"]'
	done
	run -1 mttrace diff --values --fn=path a.mtt b.mtt
	shows 'differ in value' 'enter path with 1' 'enter path with 2'
}

@test "runs that addresses steer get the advice to turn ASLR off" {
	[ "$(</proc/sys/kernel/randomize_va_space)" != 0 ] || skip 'ASLR is off'
	twins -O2
	for _ in 1 2 3; do
		compare 1 steered 0 0
		[[ ${stderr?} != *'setarch -R'* ]] || break
	done
	[[ $stderr == *'setarch -R'* ]]
	compare 1 path 5 6
	same advice "$stderr" ''
	setarch -R true || skip 'ASLR cannot be turned off'
	MTCC_OUT=c.mtt setarch -R ./a.out steered
	MTCC_OUT=d.mtt setarch -R ./a.out steered
	run -0 mttrace diff c.mtt d.mtt
}
