#!/usr/bin/env bats
# Accesses that intrinsics make, and calls that the pass cannot see.

load ../lib/hooks

ACCESS='"\(if .kind == "load" then "R" else "W" end)\(.at)/\(.size)"'

@test "wide atomics, copied arguments and x86's intrinsics have their ranges" {
	take intrinsics.c
	trace_program -O1 -w -mfxsr --mt-trace=+value intrinsics.c -latomic
	expect_annotations intrinsics.c "$(watched_events 'load|store' "$ACCESS" 640)"
}

@test "a vector move with a length leaves out the lanes past it" {
	trace_program -w "$PROGRAMS/predicated.ll"
	same accesses "$(watched_events 'load|store' "$ACCESS")" "R0/4 R8/4 W0/4"
}

@test "an intrinsic that cannot be recorded is warned of, unless a rule skips it" {
	flags=(-w -S -emit-llvm --mt-trace=+value "$PROGRAMS/intrinsics.ll" -o out.ll)
	run -0 mtcc "${flags[@]}"
	same warnings "${#lines[@]}" 1
	[[ $output == *warning:*"llvm.x86.xsave makes in moves()"* ]]
	run -0 mtcc "${flags[@]}" --mt-rule='skip fn=moves'
	same warnings "$output" ""
}

@test "a look-up in a table of strings is a load, though LLVM makes it relative" {
	echo 'static const char *const names[] = {"zero", "one", "two", "three"};
		__attribute__((noinline)) const char *name_of(int n) { return names[n & 3]; }
		int main(int n, char **words) { return *name_of(n) == *name_of(n + 2); }' >table.c
	"$REFERENCE_CC" -O2 -fPIE -S -emit-llvm table.c -o - | grep -q llvm.load.relative
	trace_program -O2 -fPIE -pie table.c
	expect_query name_of load '[.[].size, (map(.address | number) | .[1] - .[0])]' '[4,4,8]'
}

@test "a string that a relative table leads to is no overrun of the table" {
	echo '#include <string.h>
		static const char *const names[] = {"zero", "one", "two", "three"};
		int main(int n, char **words) { return strlen(names[n & 3]) > 9; }' >table.c
	"$REFERENCE_CC" -O2 -fPIE -S -emit-llvm table.c -o - | grep -q llvm.load.relative
	mtcc -O2 -fPIE -pie table.c
	run -0 mttrace check -- ./a.out
	[[ $output == *"no problems found"* ]]
}

@test "an atomic maximum with NaN is recorded as storing the number" {
	echo 'float most = 1.5f; volatile float none = __builtin_nanf("");
		int main(void) { __atomic_fetch_max(&most, none, __ATOMIC_SEQ_CST); }' >max.c
	trace_program -O1 -w --mt-trace=+value max.c
	expect_query main store 'map(.value)' '["0x3fc00000"]'
}

@test "a zero that makes a division trap is known to have been loaded" {
	echo 'volatile int zero; int main(void) { return 100 / zero; }' >trap.c
	mtcc -O1 --mt-trace=+value trap.c
	run -136 launch ./a.out
	expect_query main load 'map([.value, .uncertain])' '[["0x0",null]]'
}

@test "calls that code generation adds leave the trace whole" {
	mtcc -O1 -fno-builtin -c "$PROGRAMS/own_libm.c"
	for level in -O0 -O2; do
		trace_program $level -fno-math-errno --mt-check "$PROGRAMS/calls_libm.c" own_libm.o
		expect_calls compute 20000
		expect_query '*' gap 'map(.why)' '["paused"]'
	done
	expect_stores compute 60000
}

@test "a call from a debugger leaves the trace whole" {
	echo 'int a[100];
		int peek(int i) { return a[i]; }
		int main(void) { for (int i = 0; i < 100; i++)
			a[i] = i; }' >loop.c
	mtcc -g loop.c
	launch gdb -nx -batch -ex 'break 4' -ex run -ex 'continue 5' -ex 'print peek(3)' \
		-ex delete -ex continue ./a.out >gdb.log
	grep -q '1 = 3$' gdb.log
	expect_query main store 'map(select(.line == 4)) | length' 100
	expect_stat complete true
	run -0 mttrace stats
	[[ $output == *"a debugger or code generation called"* ]]
}

@test "the large code model does not bind the recorder's entries lazily" {
	use long_run.c
	trace_program -O2 -mcmodel=large -fno-pic -no-pie long_run.c
	expect_stores spin "$LONG_RUN"
	readelf -rW a.out | grep __mtcc_restart >relocations
	run -1 grep JUMP_SLOT relocations
}
