#!/usr/bin/env bats
# What cache's options add to the model, and how it charges misses to callers.
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

TINY=('--l1=4K,4,64' '--l2=32K,8,64' '--llc=128K,16,64')
CAUSES='[.first_touch_misses, .capacity_misses, .conflict_misses, .invalidation_misses]'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	program patterns
	trace ./patterns
}

# expect_cache EXPECTED FILTER OPTION...
expect_cache() {
	cp "$BATS_FILE_TMPDIR/run.mtt" .
	expect_answer "$1" "$2" cache "${TINY[@]}" "${@:3}"
}

@test "misses are split into first touch, capacity and conflict" {
	expect_cache '[8,0,72,0]' ".levels[0] | $CAUSES" --causes --fn=collide
	expect_cache '[1000,9000,0,0]' ".rows[0] | $CAUSES" --causes --by=function --fn=stream
	expect_cache '[1000,0,0,0]' ".levels[2] | $CAUSES" --causes --fn=stream
}

@test "extras that only count leave the misses as they are" {
	local counts='.levels | map([.reads, .writes, .read_misses, .write_misses])'
	cp "$BATS_FILE_TMPDIR/run.mtt" .
	expect_cache "$(ask "$counts" cache "${TINY[@]}")" "$counts" --causes --tlb=16,4,4K --mpki
}

@test "a stride prefetcher hides all of a stream but its start" {
	expect_cache 10000 '.levels[0].read_misses' --fn=stream
	expect_cache 30 '.levels[0].read_misses' --fn=stream --prefetcher
	expect_cache 64 '.levels[0].read_misses' --fn=hop --prefetcher
}

@test "a software prefetch turns a later load into a hit" {
	expect_cache '[1000,8]' '.levels[0] | [.reads, .read_misses]' --fn=fetch_ahead
}

@test "the TLB misses where the cache does not" {
	expect_cache '[640,640,64]' '[.tlb.misses, .rows[0].tlb_misses, .rows[0].misses]' \
		--tlb=16,4,4K --fn=hop --by=function
	expect_cache 64 .tlb.misses --tlb=64,64,4K --fn=hop
}

@test "a store takes its line from the other thread" {
	local ball='.rows[] | select(.object == "ball")'
	expect_cache 2 "$ball | .misses" --by=object
	expect_cache '[2,0,0,18]' "$ball | $CAUSES" --by=object --invalidate --causes
}

@test "misses are given for each thousand instructions" {
	# A turn of the loop is 7 IR instructions, and one of them misses.
	expect_cache true '.levels[0].mpki | . > 1000 / 10 and . < 1000 / 5' --mpki --fn=stream
}

@test "stacks tell apart the callers of an inlined helper" {
	expect_cache '[200,200,100,100]' '.rows | map(.misses)' --by=stack --fn=peek
	expect_cache 'peek peek_twice main' '[.rows[0].stack | scan("(\\w+) \\(")[0]] | join(" ")' \
		--by=stack --fn=peek
	expect_cache '[600]' '.rows | map(.misses)' --by=caller --fn=peek
}

@test "a library's misses are charged to the nearest line of the user's" {
	local source=$PROGRAMS/memory/callers.cc totals='[(map(.misses), map(.reads), map(.writes)) | add]'
	mtc++ -O1 -g -o callers "$source"
	trace ./callers
	expect_answer '["callers.cc"]' '.rows | map(.file | sub(".*/"; "")) | unique' cache "${TINY[@]}" --by=caller
	expect_answer "$(ask ".rows | $totals" cache "${TINY[@]}")" ".rows | $totals" cache "${TINY[@]}" --by=caller
	expect_answer true ".rows[] | select(.line == $(grep -n '// sums' "$source" | cut -d: -f1)) | .misses - 4096 | fabs < 4" \
		cache "${TINY[@]}" --by=caller
	expect_answer true '.rows[0].file | test("/c\\+\\+/")' cache "${TINY[@]}"

	run -0 mttrace cache "${TINY[@]}" run.mtt
	[[ $output == *'// clears'* && $output != *stl_* ]]
	run -0 mttrace cache "${TINY[@]}" --library-lines run.mtt
	[[ $output == *stl_tree.h* ]]
}

@test "a TLB that cannot be is refused" {
	for option in 64 64,3,4K 0,1,4K 64,4,3000; do
		run -2 --separate-stderr mttrace cache --tlb="$option" -- true
		[[ $stderr == *--tlb* ]]
	done
}
