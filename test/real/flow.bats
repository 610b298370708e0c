#!/usr/bin/env bats
# Control flow in the five programs of test/bench: a trace and `counts` against
# each other, and against llvm-cov and uftrace.

load ../helpers
load ../flow

LLVM_MAJOR=${LLVM_MAJOR:-19}

# Duktape's hashes and pivots depend on addresses and the clock. In this copy
# they do not, so that two builds take the same path. Nor is inlining forced,
# since llvm-cov counts the calls that it removes.
steady_duktape() {
	cp /usr/share/duktape/duktape.h .
	sed '/^#define DUK_USE_LITCACHE_SIZE/d; s/__attribute__((always_inline))//' \
		/usr/share/duktape/duk_config.h >duk_config.h
	sed -E '/^#line /d; s/(res->(hash_seed|rnd_state\[[01]\])) \^?= [^;]*;/\1 = 1;/' \
		/usr/share/duktape/duktape.c >duktape.c
}

# make_program NAME OUTPUT COMPILER [FLAG...]
make_program() {
	local sources=("$1.c")
	cp "$ROOT/test/bench/$1.c" .
	if [ "$1" = interp ]; then
		steady_duktape
		sources+=(duktape.c)
	fi
	"${@:3}" -w -o "$2" "${sources[@]}" -lm
}

# record NAME KINDS LEVEL: makes KINDS.mtt.
record() {
	make_program "$1" "$2" mtcc --mt-trace="$2" "$3"
	MTCC_OUT=$2.mtt "./$2" 1 >output
}

# agree FILE FILE: they are the same, and not empty.
agree() { [ -s "$1" ] && diff "$1" "$2" | head -40 && cmp "$1" "$2"; }

trace_and_counts_agree() {
	local kinds command
	for kinds in mem,branch,call counts; do
		record "$1" "$kinds" "$2"
	done
	for command in calls edges; do
		mttrace "$command" --format=json mem,branch,call.mtt >traced.json
		mttrace "$command" --format=json counts.mtt >counted.json
		agree traced.json counted.json
	done
	check '' unbalanced_blocks <traced.json
}

our_calls() {
	mttrace calls --format=json "$1" | jq -r '.rows[] | "\(.function) \(.calls)"' | sort
}

# For each function that ran, the count of every way out of each branch.
our_branches() {
	mttrace edges --format=json counts.mtt |
		jq -r '.rows[] | select(.label != "" and .count > 0) |
			"\(.inlined_in // .function) \(.count)"' | sort
}

gcov_branches() {
	make_program "$1" gcov "$REFERENCE_CC" -O0 --coverage
	./gcov 1 >output
	"llvm-cov-$LLVM_MAJOR" gcov -b -c -t ./*.gcda | awk '
		$1 == "function" { name = $2 }
		$1 == "branch" && $3 == "taken" && $4 > 0 { print name, $4 }' | sort
}

# Makes coverage.lcov, from clang's counters on regions of source.
cover_source() {
	make_program "$1" covered "$REFERENCE_CC" -O0 -fprofile-instr-generate \
		-fcoverage-mapping -mllvm -system-headers-coverage
	./covered 1 >output
	"llvm-profdata-$LLVM_MAJOR" merge -o profile default.profraw
	"llvm-cov-$LLVM_MAJOR" export --format=lcov --instr-profile=profile covered >coverage.lcov
}

covered_calls() {
	awk -F '[:,]' '$1 == "FNDA" && $2 > 0 { print $NF, $2 }' coverage.lcov | sort
}

uftrace_calls() {
	make_program "$1" profiled "$REFERENCE_CC" -O0 -pg
	uftrace record --no-libcall --no-event ./profiled 1 >output
	uftrace report -f call | awk '$1 ~ /^[0-9]+$/ { print $2, $1 }' | sort
}

others_agree() {
	record "$1" counts -O0
	record "$1" time -O0
	our_calls counts.mtt >ours
	our_calls time.mtt >timed
	agree ours timed
	uftrace_calls "$1" >uftrace
	agree ours uftrace
	cover_source "$1"
	covered_calls >llvm-cov
	agree ours llvm-cov
	our_branches >ours
	gcov_branches "$1" >llvm-cov
	agree ours llvm-cov
}

@test "interp: a trace and counts agree, and conserve flow" {
	trace_and_counts_agree interp -O0
	trace_and_counts_agree interp -O2
}

@test "interp: llvm-cov and uftrace count the same" { others_agree interp; }

@test "codec: a trace and counts agree, and conserve flow" {
	trace_and_counts_agree codec -O0
	trace_and_counts_agree codec -O2
}

@test "codec: llvm-cov and uftrace count the same" { others_agree codec; }

@test "dense: a trace and counts agree, and conserve flow" {
	trace_and_counts_agree dense -O0
	trace_and_counts_agree dense -O2
}

@test "dense: llvm-cov and uftrace count the same" { others_agree dense; }

@test "chase: a trace and counts agree, and conserve flow" {
	trace_and_counts_agree chase -O0
	trace_and_counts_agree chase -O2
}

@test "chase: llvm-cov and uftrace count the same" { others_agree chase; }

@test "sort: a trace and counts agree, and conserve flow" {
	trace_and_counts_agree sort -O0
	trace_and_counts_agree sort -O2
}

@test "sort: llvm-cov and uftrace count the same" { others_agree sort; }
