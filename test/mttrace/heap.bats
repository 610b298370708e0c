#!/usr/bin/env bats
# mttrace heap.
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

# heap_program NAME [FLAG...]: makes ./NAME, once for the whole suite.
heap_program() {
	local made=$BATS_FILE_TMPDIR/$*
	[ -e "$made" ] || mtcc -O1 -g -o "$made" "$PROGRAMS/heap/$1.c" "${@:2}"
	cp "$made" "$1"
}

# expect_row FUNCTION FIELDS EXPECTED: of each row whose site is in FUNCTION.
expect_row() {
	expect_answer "$3" "[.rows[] | select(.function == \"$1\") | [$2]]" heap
}

@test "each column has the figure that the source implies" {
	heap_program known
	trace ./known
	expect_row churn '.allocations, .bytes, .peak_bytes, .temporary, .lifetime' \
		'[[100,1000,10,100,0]]'
	expect_row hold '.peak_bytes, .bytes_at_peak, .temporary, .lifetime, .leaked_bytes' \
		'[[10000,10000,1,4,0]]'
	expect_row leak '.leaked_bytes, .leaked_blocks, .bytes_at_peak' '[[21,3,21]]'
	expect_row waste '.untouched_bytes, .unread_bytes' '[[200,70]]'
	expect_row grow '.allocations, .bytes, .peak_bytes, .unread_bytes' '[[3,112,64,32]]'
	expect_row hand_over '.untouched_bytes' '[[0]]'
	expect_row carve '.allocations, .bytes, .leaked_bytes, .untouched_bytes' \
		'[[1,400,0,396],[4,160,0,156]]'
	expect_answer '[10021,21,true,[["map",1048576]],10021]' '[.peak_bytes,
		.leaked_bytes, .kept_bytes > 0, (.mappings | map([.function, .bytes])),
		(.timeline | map(.peak_bytes) | max)]' heap
}

@test "filters choose allocations, and --sort orders them" {
	heap_program known
	trace ./known
	expect_answer '[1,300,200]' '[.allocations, .peak_bytes, .untouched_bytes]' \
		heap --fn=waste
	expect_answer hold '.rows[0].function' heap
	expect_answer churn '.rows[0].function' heap --sort=allocations
	expect_answer leak '.rows[0].function' heap --sort=leaked
	run -0 --separate-stderr mttrace heap --window=..50% run.mtt
	[[ $stderr == *'only part of the run'* ]]
	run -2 mttrace heap --sort=size run.mtt
	[[ $output == *leaked* ]]
}

@test "random use of the heap agrees with the program's own books" {
	local totals='[.allocations, .bytes, .peak_bytes, .leaked_bytes, .temporary,
		.untouched_bytes, .unread_bytes]'
	heap_program random
	for seed in 1 2 3; do
		trace ./random $seed >books
		expect_answer "$(<books)" "$totals" heap --jobs=$seed
	done
	same live "$(mttrace heap --format=json -- ./random 3 2>/dev/null | jq -c "$totals")" "$(<books)"
}

# bats test_tags=unsanitized
@test "counts, bytes and the peak are DHAT's" {
	"$REFERENCE_CC" -O1 -o plain "$PROGRAMS/heap/random.c"
	valgrind -q --tool=dhat --dhat-out-file=dhat.json ./plain 4 >/dev/null
	heap_program random --mt-trace=alloc,call
	trace ./random 4 >/dev/null
	expect_answer "$(jq -c '.pps | [map(.tbk), map(.tb), map(.gb), map(.eb) | add]' dhat.json)" \
		'[.allocations, .bytes, .peak_bytes, .leaked_bytes]' heap
}

@test "what was not recorded is left blank, with its remedy" {
	heap_program random --mt-trace=alloc,call
	trace ./random 4 >/dev/null
	run -0 --separate-stderr mttrace heap --format=json run.mtt
	same untouched "$(jq -c '[.untouched_bytes, .rows[0].unread_bytes]' <<<"$output")" '[null,null]'
	[[ $stderr == *'rebuild with'*mem,libc* ]]

	heap_program known --mt-trace=call
	trace ./known
	run -0 --separate-stderr mttrace heap run.mtt
	[[ $stderr == *alloc* ]]
}

@test "a block that is allocated with no traced code running has no waste" {
	echo '#include <stdlib.h>
		void traced(void);
		int main(void) { traced(); char *block = malloc(999); *block = 1; free(block); traced(); }' >outer.c
	echo 'volatile int calls; void traced(void) { calls++; }' >inner.c
	"$REFERENCE_CC" -c outer.c
	mtcc inner.c outer.o
	trace ./a.out
	expect_answer '[999,0]' '[.bytes, .untouched_bytes]' heap
}

@test "waste is not claimed without a word where untraced code has the block" {
	echo 'void fill(char *block) { *block = 1; }' >fill.c
	cat >user.c <<-'EOF'
		#include <stdlib.h>
		void fill(char *);
		int main(void) { fill(malloc(9)); }
	EOF
	"$REFERENCE_CC" -c fill.c
	mtcc user.c fill.o
	trace ./a.out
	run -0 --separate-stderr mttrace heap run.mtt
	[[ $stderr == *'such as fill may use'*+value* ]]

	mtcc --mt-trace=+value user.c fill.o
	trace ./a.out
	expect_answer 0 .untouched_bytes heap

	mtcc --mt-trace=+value user.c fill.c
	trace ./a.out
	expect_answer 8 .untouched_bytes heap
}

@test "a trace of format 1 has a heap too" {
	same allocations \
		"$(mttrace heap --format=json "$ROOT"/test/samples/1/*.mtt |
			jq '.allocations + (.mappings | map(.allocations) | add)')" \
		"$(mttrace stats --format=json "$ROOT"/test/samples/1/*.mtt | jq .allocs)"
}
