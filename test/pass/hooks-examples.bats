#!/usr/bin/env bats
# The examples of rules and hooks do what their opening comments say.

load ../lib/hooks

# run_example FILE: runs the commands in its opening comment.
run_example() {
	cp "$EXAMPLES"/hooks/* .
	run -0 launch bash -ec "$(sed -En 's/^( \*|#)\t//p' "$1")"
}

# expect_lines N PATTERN
expect_lines() { same "lines with '$2'" "$(grep -Ec "$2" <<<"$output")" "$1"; }

@test "timing.c times the program's network functions and libc's" {
	run_example timing.c
	expect_lines 7 '^net_[a-z]+ +[0-9]+ ns$'
	expect_lines 6 '^(send|recv) +[0-9]+ ns$'
}

@test "writers.c finds each write to the histogram" {
	run_example writers.c
	expect_lines 6 'client.c:[0-9]+: 4 bytes to histogram\[1\] at pc 0x'
	expect_lines 15 'histogram\[0\] at pc 0x'
}

@test "path.c follows the loop in main" {
	run_example path.c
	expect_lines 3 '^for.cond .* -> for.body '
	expect_lines 1 '^for.cond .* -> for.end '
}

@test "scope.rules records one function's values" {
	run_example scope.rules
	expect_lines 1 'store .* histogram\+4 = 6$'
	expect_lines 0 ' (main|net_[a-z]+) +(load|store|enter)'
}

@test "operands.rules shows comparisons beside their operands" {
	run_example operands.rules
	expect_lines 1 'icmp slt .*\(0, 7\) = (1|true)$'
}

@test "overflow.c shows strcpy's store" {
	run_example overflow.c
	expect_lines 1 "overflow.c:$(line_of 'strcpy(user' overflow.c) .* store .* 10 B +user"
}
