#!/usr/bin/env bats
# Machine code must replay a plan just as the interpreter does.
# shellcheck disable=SC2154

load ../lib/read

setup_file() {
	build_client engines
}

# engines_agree TRACE...: see programs/engines.c.
engines_agree() {
	local repeats entries unwanted
	run -0 "$BATS_FILE_TMPDIR/engines" "$@"
	read -r repeats entries unwanted <<<"$output"
	[[ $(uname -m) != x86_64 ]] || ((repeats > 100 && entries > 10 && unwanted > 100))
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

@test "the engines agree on random plans, with every operation and width" {
	build_client random_trace
	for seed in $(seq "${SEEDS:-25}"); do
		"$BATS_FILE_TMPDIR/random_trace" "$seed" >"$seed.mtt"
	done
	same complete "$(mttrace stats --format=json . | jq .complete)" true
	engines_agree ./*.mtt
}

@test "the engines agree on random programs" {
	for seed in $(seq "${SEEDS:-2}"); do
		csmith --seed "$seed" --max-funcs 4 --no-checksum >random.c
		mtcc -O1 -w -I/usr/include/csmith -Dmain=once -c random.c
		echo 'int once(int, char **); int main(int c, char **v) { for (int i = 0; i < 50; i++) once(c, v); }' >main.c
		mtcc random.o main.c
		MTCC_LIMIT=2M MTCC_OUT=$seed.mtt timeout 2 ./a.out >/dev/null 2>&1 || true
	done
	engines_agree ./*.mtt
}
