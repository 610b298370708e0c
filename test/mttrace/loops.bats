#!/usr/bin/env bats
# `mttrace loops` gives the counts and dependences that the source implies.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/helpers
load ../lib/memory

# Each loop as "function depth entries iterations variable:distance...".
SUMMARY='.rows | sort_by(.line) | .[] | [.function, .depth, .entries, .iterations] +
	(.carried | map("\(.variable):\(.distance)") | unique) | map(tostring) | join(" ")'

@test "loops finds each shape's turns and what it carries, less induction variables" {
	mtcc -O0 -g "$PROGRAMS/loops/shapes.c"
	trace ./a.out
	diff -u - <(ask "$SUMMARY" loops) <<-EOF
		independent 1 1 25
		backwards 1 1 50
		bottom_tested 1 1 7
		histogram 1 1 50 buckets[]:4
		compact 1 1 50 kept:2
		through_call 1 1 50 total:1
		fresh_blocks 1 1 50
		walk 1 1 3 node:1
		triangle 1 1 10 a[]:3
		triangle 2 10 45
		recursive 1 15 14
		leaves_early 1 1 5
	EOF
	expect_answer '[0,9]' '.rows[] | select(.depth == 2) | [.min_trip, .max_trip]' loops
	expect_answer '[-4]' '.rows[0].accesses | map(select(.variable == "a[]").stride) | unique' \
		loops --fn=backwards
}

@test "loops tells an outer loop from an inner one, and sees values in registers" {
	local verdicts='.rows | sort_by(.line) | map([.parallel, .iterations])'
	for level in -O0 -O1; do
		mtcc $level -g "$EXAMPLES/recurrence.c"
		trace ./a.out
		expect_answer '[[true,100],[false,9900],[false,96],[false,100]]' "$verdicts" loops
	done
	run -0 mttrace loops run.mtt
	[[ $output == *'no: sum (register)'* && $output == *'+800 bytes'* ]]
}

@test "loops says when a turn is not one of the source's" {
	mtcc -O2 -g "$EXAMPLES/recurrence.c"
	trace ./a.out
	run -0 --separate-stderr mttrace loops run.mtt
	[[ $stderr == *'unrolled or vectorised'* ]]
	same "repeated strides" "$(grep ' bytes ' <<<"$output" | uniq -d)" ''
}

@test "loops reads a trace of format 1, and does not judge its loops" {
	run -0 --separate-stderr mttrace loops --format=json "$ROOT/test/samples/1/default.mtt"
	same verdicts "$(jq -c '.rows | map(.parallel) | unique' <<<"$output")" '[null]'
	[[ $stderr == *'an older mtcc'* ]]
}
