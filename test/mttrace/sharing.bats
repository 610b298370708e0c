#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

VERDICTS='.rows | map("\(.sharing): \(.fields)") | join("; ")'

# expect_verdicts PATTERN VERDICTS
expect_verdicts() {
	program neighbours
	trace ./neighbours "$1"
	expect_answer "$2" "$VERDICTS" sharing --line-size=64
}

@test "sharing tells false from true, and names fields and lines" {
	local lines
	lines=$(grep -nF '++counters.' "$EXAMPLES/counters.c" | cut -d: -f1 | xargs)
	mtcc -O2 -g -pthread -o counters "$EXAMPLES/counters.c"
	trace ./counters
	expect_answer 'false: counters.received, counters.sent; true: counters.total' \
		"$VERDICTS" sharing --line-size=64
	expect_answer "2, 3 at $lines" '.rows[0] | "\(.threads) at " +
		([.places | scan(":([0-9]+)")[0]] | join(" "))' sharing --line-size=64
	expect_answer 'true: counters.total' "$VERDICTS" sharing --line-size=8
}

@test "padding ends false sharing" {
	mtcc -O2 -g -pthread -DFIXED -o counters "$EXAMPLES/counters.c"
	trace ./counters
	expect_answer 'true: counters.total' "$VERDICTS" sharing --line-size=64
}

@test "setting slots up and reading them afterwards is not true sharing" {
	expect_verdicts slots 'false: slot.count'
	expect_answer '[true,1600000]' '.rows[0] | [.interleaved, .accesses]' sharing
	expect_answer 800000 '.rows[0].accesses' sharing --thread=2
}

@test "a reader suffers from a writer beside it" {
	expect_verdicts reader-and-writer 'false: settings.limit, settings.progress'
	expect_answer '["settings.progress","settings.limit"]' '.rows[0] | [.writers, .victims]' sharing
}

@test "fields that every thread updates are shared only truly, since padding would not help" {
	expect_verdicts totals 'true: totals.bytes, totals.items'
}

@test "among thousands of lines, the frequent uses count exactly and the rare ones not at all" {
	expect_verdicts records 'false: record.hits[]'
	expect_answer '[2000,160000]' '.rows[0] | [.cache_lines, .accesses]' sharing --line-size=64
}

@test "locking a mutex writes to the line that holds it" {
	program neighbours
	trace ./neighbours locks
	expect_answer '["gate.lock","gate.limit"]' \
		'.rows[] | select(.sharing == "false") | [.writers, .victims]' sharing --line-size=64
}

@test "processes contend in a shared mapping, and not in their own copies" {
	local how
	program boards
	for how in inherited by-name; do
		rm -f ./*.mtt
		./boards $how
		check '[["false","board.child_steps, board.parent_steps",2]]' jq -c \
			'.rows | map([.sharing, .writers, ([.threads | scan("/1")] | length)])' \
			<(mttrace sharing --line-size=64 --format=json .)
	done
	rm ./*.mtt
	./boards private
	check '[]' jq -c .rows <(mttrace sharing --format=json .)
}

@test "readers do not contend" {
	expect_verdicts readers ''
	run -0 --separate-stderr mttrace sharing run.mtt
	[[ $stderr == *"no cache line"* ]]
}

@test "threads that happened to run in turn are marked so" {
	expect_verdicts slots-in-turn 'false: slot.count'
	expect_answer false '.rows[0].interleaved' sharing
	run -0 mttrace sharing --line-size=64 run.mtt
	shows 'false sharing: 1,600,000 accesses to 1 cache line, by threads that ran one after another' \
		'threads  2, 3' 'written  slot.count' 'victims  slot.count' 'at       neighbours.c:'
}

@test "a stack or a block that passes to a later thread is not shared" {
	expect_verdicts own-in-turn ''
	expect_verdicts halves-in-turn ''
}

@test "sharing says when there was only one thread" {
	program sweep
	run -0 --separate-stderr mttrace sharing -- ./sweep 1
	[[ $stderr == *"only one thread"* ]]
}

# bats test_tags=unsanitized
@test "sharing's memory does not follow the trace's length" {
	expect_steady_memory sharing
}
