#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

# The runs are long enough for the model to renumber its stamps.
@test "reuse distances agree with a naive model on random traces" {
	program wander
	for seed in 1 2; do
		trace ./wander "$seed" 12000 $((seed - 1))
		prepare_naive
		for line in 16 64 4096; do
			expect_answer "$(./naive distances "$line" <accesses)" \
				'.cold, (.rows[] | [.min_distance, .count])' \
				reuse --exact --line-size="$line"
		done
	done
}

@test "the working set agrees with a naive model" {
	local length
	program wander
	trace ./wander 3 8000
	prepare_naive
	length=$(ask '.working_set[0].touches' reuse --line-size=64)
	expect_answer "$(./naive windows 64 "$length" <accesses)" \
		'.working_set[].lines' reuse --line-size=64
}

@test "the curve is that of fully associative caches" {
	program wander
	trace ./wander 4 8000
	for size in 64 1024 16384; do
		expect_answer \
			"$(ask '.levels[0] | .read_misses + .write_misses' \
				cache --l1="$size,$((size / 64)),64")" \
			".rows[] | select(.cache_size == $size).misses" \
			reuse --line-size=64
	done
}

@test "code that is filtered out still counts towards distances" {
	program sweep
	trace ./sweep 1
	expect_answer '[0,65536,[[1023,1024]]]' \
		'[.cold, .footprint, (.rows | map([.min_distance, .count]))]' \
		reuse --exact --line-size=64 --fn=scan
}

@test "reuse shows the cache that the hash table needs" {
	mtcc -O2 -g -o hash "$EXAMPLES/hash.c"
	trace ./hash
	expect_answer '[true,true]' '.rows | [
		(.[] | select(.cache_size == 32768).miss_ratio > 0.7),
		(.[-1].miss_ratio < 0.02)]' reuse --line-size=64
}

@test "a line size that is no power of two is refused" {
	run -2 --separate-stderr mttrace reuse --line-size=48 -- true
	[[ $stderr == *"--line-size=48: "*"power of two"* ]]
}

# bats test_tags=unsanitized
@test "reuse's memory does not follow the trace's length" {
	expect_steady_memory reuse
}
