#!/usr/bin/env bats
# Other people's projects and build systems, unchanged.

load ../lib/driver

JOBS=${JOBS:-$(nproc)}

# note TEXT: a figure for the reader, which no test depends on.
note() { echo "# $*" >&3; }

totals() { mttrace stats --format=json "$@" | jq -c '{loads, stores, calls, bytes}'; }

unpack_binutils() {
	mkdir source
	tar -xf /usr/src/binutils/binutils-*.tar.xz -C source --strip-components=1
}

# configure_in DIRECTORY COMPILER SCRIPT [ARG...]: leaves its time in $elapsed.
configure_in() {
	local start=${EPOCHREALTIME/[.,]/}

	mkdir "$1"
	(cd "$1" && CC=$2 "../$3" "${@:4}" >configure.out)
	elapsed=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

@test "libiberty configures as under clang, and its tests leave readable traces" {
	unpack_binutils
	configure_in plain "$REFERENCE_CC" source/libiberty/configure
	plain_time=$elapsed
	configure_in traced mtcc source/libiberty/configure
	note "configure: $elapsed ms, and $plain_time ms under clang"
	diff plain/config.h traced/config.h
	expect_no_traces

	make -C traced -j"$JOBS"
	make -C traced check
	cd traced/testsuite
	for program in test-demangle test-pexecute test-expandargv test-strtol; do
		mttrace stats --format=json "$program".*.mtt | jq -e '.calls > 0'
	done
	mttrace stats --format=json test-demangle.*.mtt | jq -e .complete
	note "$(totals .)"
}

@test "binutils builds, and objdump and libbfd write one trace" {
	unpack_binutils
	export MTCC_OUT=off
	for compiler in "$REFERENCE_CC" mtcc; do
		configure_in "${compiler##*/}" "$compiler" source/configure \
			--enable-shared --disable-werror
		make -C "${compiler##*/}" -j"$JOBS" MAKEINFO=true all-binutils >make.out
	done
	unset MTCC_OUT

	"$REFERENCE_CC" -O2 -g -c "$ROOT/test/bench/sort.c"
	"${REFERENCE_CC##*/}/binutils/objdump" -dlrxW sort.o >expected
	mtcc/binutils/objdump -dlrxW sort.o >actual
	diff expected actual
	[[ $(dynamic_entries NEEDED mtcc/binutils/.libs/objdump) == *libbfd* ]]
	expect_stat processes 1
	expect_stat complete true
	expect_calls main 1
	expect_calls bfd_openr 1
	note "$(wc -l <actual) lines; $(totals ./*.mtt)"
}

@test "googletest builds with CMake and Ninja, and its samples pass" {
	cmake -G Ninja -S /usr/src/googletest -B build -Dgtest_build_samples=ON \
		-DCMAKE_C_COMPILER=mtcc -DCMAKE_CXX_COMPILER=mtc++ \
		-DCMAKE_BUILD_TYPE=Release
	cmake --build build -j"$JOBS"
	expect_no_traces
	for number in {1..10}; do
		launch "build/googletest/sample${number}_unittest"
	done
	expect_stat processes 10
	expect_stat complete true
	expect_calls 'testing::UnitTest::Run' 10
}

@test "a Meson project builds" {
	use client.c library.c
	cp "$BATS_TEST_DIRNAME"/projects/meson/* .
	CC=mtcc meson setup build
	meson compile -C build
	expect_no_traces
	expect_client_traced build/client
}

@test "a libtool project builds and installs, shared and static" {
	use client.c library.c
	cp "$BATS_TEST_DIRNAME"/projects/libtool/* .
	autoreconf -i
	CC=mtcc CXX=mtc++ ./configure --prefix="$PWD/installed"
	make install
	expect_no_traces
	expect_client_traced ./client
	expect_client_traced installed/bin/client
	rm client
	make client LDFLAGS=-all-static
	expect_client_traced ./client
}

@test "Csmith's programs compute and decode alike" {
	JOBS=$JOBS "$BATS_TEST_DIRNAME/csmith" "${CSMITH_PROGRAMS:-500}" >&3
}
