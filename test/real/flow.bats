#!/usr/bin/env bats
# Control flow in the five programs of test/bench: a trace and `counts` against
# each other, and against llvm-cov, clang's edge profile and uftrace.

load ../lib/helpers
load ../lib/flow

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

agree_at_level() {
	local kinds command
	for kinds in mem,branch,call counts; do
		record "$1" "$kinds" "$2"
	done
	for command in calls edges; do
		# Predicting branches needs their order, which counts do not have.
		mttrace "$command" --format=json mem,branch,call.mtt |
			sed -E 's/("mispredictions": )[0-9]+/\1null/' >traced.json
		mttrace "$command" --format=json counts.mtt >counted.json
		agree traced.json counted.json
	done
	check '' unbalanced_blocks <traced.json
}

trace_and_counts_agree() {
	agree_at_level "$1" -O0
	agree_at_level "$1" -O2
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

# The same from clang's counters on edges, as the weights that they give. Gcov's
# will not do: it loses edges, and has a function of Duktape's return more often
# than it was called.
weighed_branches() {
	make_program "$1" weighed "$REFERENCE_CC" -O0 -fprofile-generate
	LLVM_PROFILE_FILE=edges.profraw ./weighed 1 >output
	"llvm-profdata-$LLVM_MAJOR" merge -o edges.profdata edges.profraw
	"$REFERENCE_CC" -O0 -w -fprofile-use=edges.profdata -S -emit-llvm -- *.c
	awk '
		/^define / { name = $0; sub(/\(.*/, "", name); sub(/.*@/, "", name) }
		/^  (br |\])/ && match($0, /!prof ![0-9]+/) {
			node = FILENAME substr($0, RSTART + 6, RLENGTH - 6)
			users[node] = users[node] " " name
		}
		/"branch_weights"/ {
			n = split(users[FILENAME $1], names, " ")
			for (i = 5; i <= NF; i += 2)
				for (j = 1; j <= n; j++) if ($i + 0 > 0) print names[j], $i + 0
		}' ./*.ll | sort
}

# Makes coverage.lcov, from clang's counters on regions of source.
cover_source() {
	make_program "$1" covered "$REFERENCE_CC" -O0 -fprofile-instr-generate \
		-fcoverage-mapping -mllvm -system-headers-coverage
	./covered 1 >output
	"llvm-profdata-$LLVM_MAJOR" merge -o profile default.profraw
	"llvm-cov-$LLVM_MAJOR" export --format=lcov --instr-profile=profile covered >coverage.lcov
}

# Vector intrinsics are always inlined.
covered_calls() {
	awk -F '[:,]' '$1 == "FNDA" && $2 > 0 && $NF !~ /^_mm_/ { print $NF, $2 }' coverage.lcov | sort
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
	weighed_branches "$1" >weights
	agree ours weights
}

@test "interp: a trace and counts agree, and conserve flow" { trace_and_counts_agree interp; }
@test "interp: llvm-cov and uftrace count the same" { others_agree interp; }

@test "codec: a trace and counts agree, and conserve flow" { trace_and_counts_agree codec; }
@test "codec: llvm-cov and uftrace count the same" { others_agree codec; }

@test "dense: a trace and counts agree, and conserve flow" { trace_and_counts_agree dense; }
@test "dense: llvm-cov and uftrace count the same" { others_agree dense; }

@test "chase: a trace and counts agree, and conserve flow" { trace_and_counts_agree chase; }
@test "chase: llvm-cov and uftrace count the same" { others_agree chase; }

@test "sort: a trace and counts agree, and conserve flow" { trace_and_counts_agree sort; }
@test "sort: llvm-cov and uftrace count the same" { others_agree sort; }
