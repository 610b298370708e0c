#!/usr/bin/env bats
# The plug-in gives opt and clang the same pass that mtcc runs.

load ../lib/hooks

use_flags() { export MTCC_FLAGS=$1; }

setup_file() {
	PLUGIN=$(mtcc --mt-print-plugin)
	CLANG=$(mtcc -print-prog-name=clang)
	OPT=$(mtcc -print-prog-name=opt)
	export PLUGIN CLANG OPT
}

# record NAME OBJECT: links and runs it, and leaves its events in NAME.csv.
record() {
	"$CLANG" "$2" "$(mtcc --mt-print-libs)" -o program
	MTCC_OUT=$1.mtt launch setarch -R ./program >/dev/null
	mttrace dump --format=jsonl "$1.mtt" | sed -E 's/"(pid|time)":[0-9]+//' >"$1.events"
	(($(wc -l <"$1.events") > 1000))
}

@test "opt, clang and mtcc make the same trace" {
	local flags=(-O2 -g -fno-discard-value-names)
	cp "$EXAMPLES/recurrence.c" .
	use_flags --mt-trace=+select
	mtcc "${flags[@]}" -c recurrence.c
	record mtcc recurrence.o
	"$CLANG" "${flags[@]}" -fpass-plugin="$PLUGIN" -c recurrence.c
	record clang recurrence.o
	"$CLANG" "${flags[@]}" -S -emit-llvm recurrence.c
	"$OPT" -load-pass-plugin="$PLUGIN" -passes=mtcc recurrence.ll -o traced.bc
	"$CLANG" -O2 -Xclang -disable-llvm-passes -c traced.bc
	record opt traced.o
	cmp mtcc.events clang.events
	cmp mtcc.events opt.events
}

@test "the plug-in follows the rules in MTCC_FLAGS, at -O0 and after inlining" {
	take values.c
	use_flags "--mt-rule='hook fn=mix enter=in leave=out values=yes'"
	for level in -O0 -O2; do
		forget_traces
		"$CLANG" $level -fpass-plugin="$PLUGIN" -D__MTCC__ -I"$ROOT/runtime/include" \
			values.c "$(mtcc --mt-print-libs)"
		expect_output './a.out ff' 'mix(-3,0.5,text,200,)198.5,'
		expect_calls main 1
	done
}

@test "a mistake in MTCC_FLAGS fails the compilation, and is named" {
	MTCC_FLAGS=--mt-trace=nonsense run -1 "$CLANG" -fpass-plugin="$PLUGIN" -c "$EXAMPLES/recurrence.c"
	[[ $output == *nonsense* ]]
	[ ! -e recurrence.o ]
}
