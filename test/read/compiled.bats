#!/usr/bin/env bats
# Machine code must replay a plan just as the interpreter does.
# shellcheck disable=SC2154

load ../lib/read

setup_file() {
	build_client engines
}

# engines_agree TRACE...: see programs/engines.c.
engines_agree() {
	run -0 "$BATS_FILE_TMPDIR/engines" "$@"
	[[ $(uname -m) != x86_64 ]] || ((${output% *} > 100))
}

@test "the engines agree on calls, jumps, threads, signals and a crash" {
	mtcc -O2 -w -pthread "$ROOT/test/read/programs/wander.c"
	MTCC_OUT=threads.mtt ./a.out threads
	MTCC_OUT=signals.mtt ./a.out signals
	MTCC_OUT=crash.mtt run -139 ./a.out crash
	engines_agree ./*.mtt
}

@test "the engines agree on values, times and silent frames" {
	for kinds in +value,+time,+select mem; do
		mtcc -O2 -w -pthread --mt-trace=$kinds --mt-check "$ROOT/test/read/programs/wander.c"
		MTCC_OUT=$kinds.mtt ./a.out
	done
	engines_agree ./*.mtt
}
