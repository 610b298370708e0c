#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

SMALL=('--l1=4K,4,64' '--l2=32K,8,64' '--llc=128K,16,64')
COUNTS='.levels[] | [.reads, .writes, .read_misses, .write_misses]'

# like_naive L1 L2 LLC
like_naive() {
	expect_answer "$(./naive cache "$@" <accesses)" "$COUNTS" \
		cache --l1="$1" --l2="$2" --llc="$3"
}

@test "cache agrees with a naive model on random traces" {
	program wander
	for seed in 1 2 3; do
		trace ./wander "$seed" 8000
		prepare_naive
		like_naive 4096,8,64 16384,4,64 65536,16,64
		like_naive 1024,1,32 9216,3,64 30720,5,128
		like_naive 2048,16,128 6144,12,64 8192,512,16
		like_naive 16,2,2 64,1,64 4096,2,2048
		like_naive 2816,11,64 10240,20,64 23552,23,64
	done
}

@test "a long trace gives the naive answer on one core and on all" {
	program wander
	trace ./wander 5 100000
	prepare_naive
	like_naive 3072,12,64 10240,20,64 65536,16,64
	taskset -pc "$(cut -d ' ' -f 39 /proc/self/stat)" $BASHPID
	like_naive 3072,12,64 10240,20,64 65536,16,64
}

@test "threads have two levels each and share the third" {
	program wander
	trace ./wander 4 5000 3
	prepare_naive
	like_naive 4096,8,64 16384,4,64 65536,16,64
}

@test "a sweep misses in each level that it does not fit" {
	program sweep
	trace ./sweep 3
	expect_answer $'[3072,1024,3072,1024]\n[3072,1024,3072,1024]\n[3072,1024,0,1024]' \
		"$COUNTS" cache "${SMALL[@]}" --fn=fill --fn=scan
}

@test "code that is filtered out still warms the cache" {
	program sweep
	trace ./sweep 1
	expect_answer '[1024,0]' '.levels[0] | [.reads, .read_misses]' \
		cache --l1=128K,8,64 --fn=scan
}

@test "each process starts with empty caches, and their rows are combined" {
	program sweep
	trace ./sweep 0
	MTCC_OUT=other.mtt ./sweep 0
	expect_answer '[["fill",2048]]' '.rows | map([.function, .llc_misses])' \
		cache --by=function --fn=fill other.mtt
}

@test "the rows add up to the total, whatever they are by" {
	program wander
	trace ./wander 5 5000
	for by in line function object field line,field function,object,field; do
		# shellcheck disable=SC2016 # The variable is jq's.
		expect_answer true '.levels as $levels | .rows |
			[(map(.misses), map(.l2_misses), map(.llc_misses)) | add] ==
			($levels | map(.read_misses + .write_misses))' \
			cache "${SMALL[@]}" --by="$by"
	done
}

@test "cache finds the field that is too far from its neighbour" {
	local line
	line=$(grep -nF 'entry = entry->next' "$EXAMPLES/hash.c" | cut -d: -f1)
	mtcc -O2 -g -o hash "$EXAMPLES/hash.c"
	trace ./hash
	expect_answer "[$line]" \
		'.rows | map(select(.field == "entry.next" and .share > 0.4).line)' \
		cache --l1=32K,8,64 --by=line,field

	mtcc -O2 -g -DFIXED -o hash "$EXAMPLES/hash.c"
	trace ./hash
	expect_answer '["entry.key"]' '.rows | map(select(.share > 0.1).field)' \
		cache --l1=32K,8,64 --by=field
}

@test "cache runs a program, and shows the field beside the source" {
	mtcc -O2 -g -o hash "$EXAMPLES/hash.c"
	run -0 --separate-stderr mttrace cache --by=line,field -- ./hash
	[[ $output =~ entry\.next\ +[^\ ]*hash\.c:[0-9]+\ +entry\ =\ entry-\>next ]]
}

@test "without -g, cache names the allocation and says what to do" {
	mtcc -O2 -o hash "$EXAMPLES/hash.c"
	run -0 --separate-stderr mttrace cache --by=field -- ./hash
	[[ $output == *"heap at hash.c:"* ]]
	[[ $stderr == *"build with -g"* ]]
}

@test "a long access counts once for each line" {
	program sweep
	trace ./sweep 0 6401
	expect_answer 101 '.levels[0].writes' cache "${SMALL[@]}" --fn=main
}

@test "an absurd length is reported, and stalls no model" {
	program sweep
	run -139 trace ./sweep 0 0x7000000000000000
	for command in cache reuse sharing; do
		run -0 --separate-stderr launch mttrace "$command" run.mtt
		[[ $stderr == *"count as one byte"* ]]
	done
	launch mttrace objects run.mtt
}

@test "a geometry that cannot be is refused before the program runs" {
	for option in --l1=32K --l1=32K,0,64 --l2=32K,7,64 --llc=1M,8,48 \
		--l1=0,1,64 --llc=1024G,8,64 --l1=x,8,64 --by=colour; do
		run -2 --separate-stderr mttrace cache "$option" -- touch ran
		[[ $stderr == *"${option%%=*}"* ]]
		[ ! -e ran ]
	done
}

@test "with no accesses, cache names the kind to rebuild with" {
	program sweep --mt-trace=call
	trace ./sweep 1
	run -0 --separate-stderr mttrace cache run.mtt
	[[ $stderr == *mem* ]]
}

# bats test_tags=unsanitized
@test "cache's memory does not follow the trace's length" {
	expect_steady_memory cache "${SMALL[@]}" --by=line,field
}

# bats test_tags=unsanitized
@test "long work shows its progress on a terminal, and only there" {
	local slow='LD_PRELOAD=./hurry.so mttrace cache run.mtt'
	"$REFERENCE_CC" -shared -fPIC -o hurry.so "$PROGRAMS/memory/hurry.c"
	program sweep
	trace ./sweep 3

	run -0 script -qec "$slow" /dev/null
	[[ $output == *'mttrace: reading, '[0-9]*%$'\r\e[K'cache* ]]
	run -0 --separate-stderr sh -c "$slow"
	[ -z "$stderr" ]
}
