#!/usr/bin/env bats
# Optimised SQLite and Redis, access by access, against what Valgrind's Lackey
# sees their machine code do. See programs/against_lackey.c. Lackey takes some
# microseconds for each instruction, so the workloads are broad but short.

load ../lib/helpers

# The last two keep the symbols of string literals and of other private data.
# Valgrind 3.19 cannot read clang's DWARF 5.
FLAGS=('--mt-trace=mem,alloc,pc' -gdwarf-4 '-Wa,-L' '-Wl,--discard-none')

build_real() { "$ROOT/test/real/program" build "$1" traced "$BUILD/bin/mtcc" "${FLAGS[@]}"; }

# watch_run ARGUMENT...: runs ./traced under Lackey.
watch_run() {
	MTCC_OUT=run.mtt MTCC_LEAKS=0 valgrind -q --tool=lackey --trace-mem=yes --basic-counts=no \
		--vex-iropt-level=0 --log-file=lackey.txt ./traced "$@" >output 3>&-
}

# Jump tables and constant pools have no size, so they are not among the
# variables. Untraced start-up code uses `completed`.
compare_with_lackey() {
	"$REFERENCE_CC" -O2 -D_GNU_SOURCE -I"$ROOT/runtime/include" "$PROGRAMS/against_lackey.c" \
		-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace -o against_lackey
	nm -S --defined-only traced |
		awk 'NF == 4 && $3 !~ /[tT]/ && $4 !~ /mtcc|^completed/ { print $1, $2 }' >variables
	./against_lackey variables run.mtt <lackey.txt
}

# expect_agreement LEAST: there is no fault, and at least so many accesses match.
expect_agreement() {
	run -0 compare_with_lackey
	rm lackey.txt
	echo "# ${lines[*]}" >&3
	((${lines[0]#matched } >= $1))
}

@test "the comparison with Lackey notices a look-up in a table that is not recorded" {
	cat >table.c <<-'EOF'
		#include <stdio.h>
		static const char *const names[] = {"none", "one", "two", "three"};
		__attribute__((noinline)) const char *name_of(int n) { return names[n]; }
		_Atomic int count;
		int main(int argc, char **argv) {
			count = argc;
			return puts(name_of(argc)) < *argv[0] - 999;
		}
	EOF
	mtcc -O2 "${FLAGS[@]}" table.c -o traced
	watch_run
	expect_agreement 3
	mtcc -O2 "${FLAGS[@]}" --mt-rule='skip fn=name_of' table.c -o traced
	watch_run
	run -1 compare_with_lackey
	[[ $output == *'missed: load of 4 bytes'* ]]
}

@test "SQLite's trace has each access that Lackey sees to its heap and its data" {
	build_real sqlite
	watch_run --memdb --size 0
	expect_agreement 1000000
}

@test "Redis's trace has each access that Lackey sees to its heap and its data" {
	build_real redis-libc
	watch_run --port 0 --unixsocket socket --save '' --hz 1 --set-proc-title no &
	until [ -S socket ]; do
		kill -0 $!
		sleep 1
	done
	redis-cli -s socket <"$PROGRAMS/commands.redis" >replies
	wait $!
	grep -q longitude replies
	expect_agreement 200000
}
