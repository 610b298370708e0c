#!/usr/bin/env bats
# The other tools of a build go on working beside mtcc.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/driver

@test "sanitizers report their faults, and their own accesses are not traced" {
	use library.c
	build client.c library.c -fsanitize=address,undefined
	expect_client_traced
	cat >faulty.c <<-'C'
		#include <stdlib.h>
		int main(int count, char **words) {
			volatile int *cells = malloc(8);
			cells[0] = count + 2147483647;
			return cells[count + 1];
		}
	C
	mtcc -g -fsanitize=address,undefined faulty.c
	run -1 --separate-stderr launch env ASAN_OPTIONS=symbolize=0 ./a.out
	[[ $stderr == *faulty.c:4:*"integer overflow"*heap-buffer-overflow* ]]
}

@test "a sanitizer's shared runtime still comes first" {
	use library.c
	build client.c library.c -fsanitize=address -shared-libasan \
		-Wl,-rpath,"$(dirname "$(mtcc -print-libgcc-file-name --rtlib=compiler-rt)")"
	expect_client_traced
}

@test "--coverage counts what it counts under clang, and its counters are not traced" {
	use client.c library.c
	for compiler in "$REFERENCE_CC" mtcc; do
		rm -f ./*.gcda
		"$compiler" -O2 --coverage -c client.c library.c
		"$compiler" --coverage client.o library.o
		launch ./a.out
		llvm llvm-cov gcov -t client.c library.c >"${compiler##*/}.counts"
	done
	diff "${REFERENCE_CC##*/}.counts" mtcc.counts
	expect_stores fill 5
}

@test "an OpenMP loop is traced on each of its threads" {
	need_openmp
	use library.c
	cat >team.c <<-'C'
		void fill(long);
		int main(void) {
		#pragma omp parallel for num_threads(3) schedule(static)
			for (int i = 0; i < 6; i++)
				fill(2);
		}
	C
	mtcc -O2 -fopenmp team.c library.c
	launch ./a.out
	expect_query fill store 'tally(.thread)' '[4,4,4]'
}

@test "gdb sees the same lines, frames and variables" {
	cat >sum.c <<-'C'
		static int add(int left, int right) {
			int sum = left + right;
			return sum;
		}
		int main(void) {
			int total = add(2, 3);
			return add(total, 4) != 9;
		}
	C
	for compiler in "$REFERENCE_CC" mtcc; do
		"$compiler" -g sum.c
		launch gdb -nx -q -batch -ex 'break add' -ex run -ex backtrace -ex next \
			-ex 'print sum' -ex next -ex next -ex 'print total' ./a.out 2>&1 |
			sed -E '/libthread_db|^warning/d; s/0x[0-9a-f]+//g' \
				>"${compiler##*/}.session"
	done
	grep -q 'left=2, right=3' mtcc.session
	diff "${REFERENCE_CC##*/}.session" mtcc.session
}

@test "ccache hits under the same options, and only then" {
	use library.c
	export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache CCACHE_NOINODECACHE=1
	export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
	cached_like_fresh() {
		ccache mtcc -O2 -c library.c -o cached.o "$@"
		mtcc -O2 -c library.c -o fresh.o "$@"
		cmp cached.o fresh.o
	}
	cached_like_fresh
	cached_like_fresh --mt-trace=call
	MTCC_FLAGS=--mt-trace=branch cached_like_fresh
	for function in fill other; do
		echo "skip fn=$function" >rules
		cached_like_fresh --mt-rules=rules
	done
	cached_like_fresh
	same hits "$(ccache --print-stats |
		awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }')" 1
}

@test "CMake takes mtcc for clang, finds libraries, and leaves no traces" {
	use client.c library.c
	cat >CMakeLists.txt <<-'CMAKE'
		cmake_minimum_required(VERSION 3.20)
		project(client C)
		find_library(MATH m REQUIRED)
		include(CheckCSourceRuns)
		check_c_source_runs("int main(void) { return 0; }" RUNS)
		add_library(fill SHARED library.c)
		target_precompile_headers(fill PRIVATE work.h)
		add_executable(client client.c)
		target_link_libraries(client fill ${MATH})
		set_target_properties(fill PROPERTIES INSTALL_RPATH /mine)
		install(TARGETS client fill)
	CMAKE
	run -0 cmake -G Ninja -B build -DCMAKE_C_COMPILER=mtcc -DCMAKE_C_FLAGS=-O2
	[[ $output == *"identification is Clang"*"RUNS - Success"* ]]
	expect_no_traces
	cmake --build build
	expect_client_traced build/client

	# An empty entry would load libraries from the current directory.
	cmake --install build --prefix installed
	runtime=$(realpath "$BUILD/lib/mtcc")
	same path "$(dynamic_entries RUNPATH installed/bin/client)" "$runtime"
	same path "$(dynamic_entries RUNPATH installed/lib/libfill.so)" "$runtime:/mine"
}
