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
	((slices > 5))
	MTCC_OUT=run.mtt ./a.out signals
	seeks run.mtt
}

@test "seeking is exact in the traces of the first release" {
	for name in default values crash; do
		seeks "$ROOT/test/samples/1/$name.mtt"
	done
}

@test "a time finds the call that was made then, in timed code" {
	cat >nap.c <<-'EOF'
		#include <unistd.h>
		volatile int cell;
		__attribute__((noinline)) void early(void) { cell = 1; }
		__attribute__((noinline)) void late(void) { cell = 2; }
		int main(void) { early(); usleep(600000); late(); return 0; }
	EOF
	mtcc -O1 -g --mt-trace=+time nap.c
	MTCC_OUT=nap.mtt ./a.out
	same "stores" "$(mttrace dump --kind=store --format=jsonl --window=500ms.. nap.mtt | jq -r .function)" late
}

@test "a name that no event has is refused, with a remedy" {
	for name in 1:1:999999c0 9:1:0b0 1:1:5c 2/1:1:0b0 signal; do
		run -2 mttrace dump --window=$name.. "$ROOT/test/samples/1/default.mtt"
		[[ $output == *"$name"*"; "* ]]
	done
}

@test "a call that only sounds like a switch of stacks does not stop seeking" {
	printf '#include <sched.h>\n__attribute__((constructor)) void start(void) { sched_yield(); __asm__ volatile("" ::: "memory"); sched_yield(); }\n' >polite.c
	mtcc -O2 -w -pthread "$ROOT/test/read/programs/wander.c" polite.c
	MTCC_OUT=run.mtt ./a.out threads
	seeks run.mtt
	((slices > 5))
}
