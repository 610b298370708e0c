#!/usr/bin/env bats
# Objects, fields and the heap of real programs. With BUILT=DIRECTORY, the
# programs NAME.traced and NAME.plain that are there are not built again.

load ../lib/helpers

WORKLOAD=$ROOT/test/real/program

# note TEXT: a figure for the reader, which no test depends on.
note() { echo "# $*" >&3; }

# obtain NAME VARIANT COMPILER [FLAG...]: makes ./VARIANT.
obtain() {
	if [ -e "${BUILT-}/$1.$2" ]; then
		cp "$BUILT/$1.$2" "$2"
	else
		"$WORKLOAD" build "$1" "$2" "${@:3}"
	fi
}

# record NAME PERCENT: makes run.mtt.
record() {
	obtain "$1" traced "$(command -v mtcc)"
	MTCC_OUT=run.mtt "$WORKLOAD" run "$1" "$2" ./traced >output 3>&-
}

expect_objects() {
	mttrace objects --format=json run.mtt >objects.json
	jq '[.objects[] | select(.kind == "unknown").share] | add // 0' objects.json >unknown
	note "share of accesses with no object: $(<unknown)"
	jq -e '. < 0.01' unknown
	# An allocator's own mappings must not stand in for the blocks in them.
	mttrace heap --format=json run.mtt >heap.json
	jq -s '.[0].mappings as $mappings | [.[1].objects[] |
		select(.object | IN($mappings[].object)).share] | add // 0' heap.json objects.json >mapped
	note "share of accesses to bare mappings: $(<mapped)"
	jq -e '. < 0.25' mapped
}

expect_fields() (
	set -o pipefail
	"$REFERENCE_CC" -O2 -I"$ROOT/runtime/include" -o fields "$PROGRAMS/fields.c" \
		-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace
	mttrace dump --kind=load,store run.mtt | ./fields run.mtt >counts
	read -r typed unnamed wrong <counts
	note "$typed typed accesses: $unnamed with no field, $wrong with a wrong one"
	((typed > 100000 && unnamed * 100 < typed && wrong == 0))
)

# pair_with_dhat NAME PERCENT: ./pairs has our count and peak, each with DHAT's.
# The pool that libstdc++ sets aside before any traced code runs is left out.
pair_with_dhat() {
	obtain "$1" plain "$REFERENCE_CC"
	# Valgrind 3.19 cannot read clang's DWARF 5.
	objcopy --strip-debug plain
	"$WORKLOAD" run "$1" "$2" valgrind -q --tool=dhat --dhat-out-file=dhat.json ./plain >output 3>&-
	jq -cs '.[1] |= (.ftbl as $frames |
		.pps |= map(select(any($frames[.fs[]]; contains("call_init")) | not))) |
		[[.[0].allocations, (.[1].pps | map(.tbk) | add)],
		[.[0].peak_bytes, (.[1].pps | map(.gb) | add)]]' heap.json dhat.json >pairs
	note "allocations and peak, ours and DHAT's: $(<pairs)"
}

# expect_close FILTER: the pairs that it picks are within 2%.
expect_close() { jq -e "[$1] | all(.[0] / .[1] | . > 0.98 and . < 1.02)" pairs; }

# expect_dhat NAME PERCENT
expect_dhat() {
	pair_with_dhat "$@"
	expect_close '.[]'
}

# expect_names NAME PERCENT
expect_names() {
	record "$@"
	expect_objects
	expect_fields
}

@test "cJSON, which calls malloc through a table" {
	expect_names cjson 2
	expect_dhat cjson 2
}

@test "LevelDB, with its arena and the C++ library's strings" {
	expect_names leveldb 2
	expect_dhat leveldb 2
}

@test "SQLite, with its layers of wrappers" {
	expect_names sqlite 2
	jq -e '[.rows[].function] | any(. == "pcache1AllocPage") and
		all(. != "sqlite3MemMalloc" and . != "mallocWithAlarm")' heap.json
	expect_dhat sqlite 2
}

# Redis grows into the slack that malloc_usable_size() reports, and Valgrind's
# allocator has none. So the count is compared with that of heaptrack, which
# leaves the C library's allocator in place.
@test "Redis with the C library's malloc" {
	expect_names redis-libc 2
	pair_with_dhat redis-libc 2
	expect_close '.[1]'
	"$WORKLOAD" run redis-libc 2 heaptrack -o profile ./plain >output 2>&1 3>&-
	jq -c "[.allocations, $(awk '$1 == "allocations:" { print $2 }' output)]" heap.json >pairs
	note "allocations, ours and heaptrack's: $(<pairs)"
	expect_close .
}

# DHAT does not see this allocator.
@test "Redis with its own jemalloc" {
	expect_names redis 2
	jq -e '.allocations > 20000 and any(.rows[]; .function == "dictAddRaw")' heap.json
}
