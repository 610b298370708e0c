#!/usr/bin/env bats
# Reading from any moment gives what reading from the start does.
# shellcheck disable=SC2154

load ../lib/read

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_client seek
	mtcc -O2 -g -w -pthread -o wander "$ROOT/test/read/programs/wander.c"
}

# seeks TRACE...: see programs/seek.c. Sets `slices`.
seeks() {
	run -0 "$BATS_FILE_TMPDIR/seek" "$@"
	slices=${output#*, }
	slices=${slices% *}
}

wander() {
	MTCC_OUT=run.%p.mtt "$BATS_FILE_TMPDIR/wander" "$@"
}

@test "seeking is exact across tail calls, jumps, callbacks and pauses" {
	wander
	seeks run.*.mtt
	((slices > 5))
}

@test "seeking is exact among long and short threads" {
	wander threads
	seeks run.*.mtt
	((slices > 5))
}

@test "seeking is exact among signal handlers" {
	wander signals
	seeks run.*.mtt
}

@test "seeking is exact across processes" {
	wander fork
	seeks run.*.mtt
}

@test "seeking is exact up to a crash, and in a ring" {
	run -139 wander crash
	seeks run.*.mtt
	rm run.*.mtt
	MTCC_RING=128K run -139 wander crash
	seeks run.*.mtt
}

@test "seeking is exact among coroutines" {
	mtcc -O2 -w -pthread -DCOROUTINES "$ROOT/test/read/programs/wander.c"
	MTCC_OUT=run.mtt ./a.out
	seeks run.mtt
}

@test "seeking is exact in the traces of the first release" {
	for name in default values crash; do
		seeks "$ROOT/test/samples/1/$name.mtt"
	done
}
