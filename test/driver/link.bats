#!/usr/bin/env bats
# What the link gains, beyond the cases in loading.bats.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/driver

@test "the runtime comes before libc, even with nothing traced" {
	use empty.c
	"$REFERENCE_CC" -c empty.c
	mtcc -Wl,--as-needed empty.o
	[[ $(dynamic_entries NEEDED a.out) == libmtccrt.so*\ libc.so.6 ]]
}

@test "the user's run path comes first, from an option or from LD_RUN_PATH" {
	runtime=$(realpath "$BUILD/lib/mtcc")
	build empty.c -Wl,-rpath,/mine
	same path "$(dynamic_entries RUNPATH a.out)" "/mine:$runtime"
	LD_RUN_PATH=/implied build empty.c
	same path "$(dynamic_entries RUNPATH a.out)" "/implied:$runtime"
}

@test "the run path offers no library but the runtime" {
	build empty.c
	same libraries "$(cd "$(dynamic_entries RUNPATH a.out)" && echo lib*.so*)" \
		libmtccrt.so
}

@test "a name that only dead code mentions need not be defined" {
	"$REFERENCE_CC" -O0 "$PROGRAMS/undefined_names.c"
	for option in --mt-check --mt-trace=+value --mt-rule='hook access=unset'; do
		mtcc -O0 "$option" "$PROGRAMS/undefined_names.c"
		launch ./a.out
		expect_stores main 3
		forget_traces
	done
}

@test "a partial link adds nothing, and its result is traced" {
	use client.c library.c
	mtcc -O2 -r client.c library.c -o both.o
	nm -u both.o | grep -q mtcc_
	mtcc both.o
	expect_client_traced
}

@test "--mt-static-runtime needs only libc, with every linker" {
	use client.c library.c
	mtcc -O2 -c client.c library.c
	for linker in bfd gold lld; do
		mtcc --mt-static-runtime -fuse-ld="$linker" client.o library.o
		[[ $(dynamic_entries NEEDED a.out) != *mtcc* ]]
		same path "$(dynamic_entries RUNPATH a.out)" ""
		expect_client_traced
	done
}

@test "a traced library shares an executable's static runtime" {
	build library.c -shared -fPIC -o libfill.so
	build client.c ./libfill.so --mt-static-runtime
	expect_client_traced
	build plugin_host.c --mt-static-runtime
	launch ./a.out ./libfill.so fill
	expect_path +main +fill -fill -main
	expect_stat processes 1
}

@test "--mt-print-libs serves gcc, for dynamic and static links" {
	use client.c library.c
	mtcc -O2 -c client.c library.c
	gcc client.o library.o "$(mtcc --mt-print-libs)"
	expect_client_traced
	gcc -static client.o library.o "$(mtcc --mt-print-libs -static)"
	expect_client_traced
}

@test "a program without libc starts where it asked to" {
	use freestanding.c
	mtcc -ffreestanding -D_start=run -c freestanding.c
	echo '/* ENTRY(old) */ ENTRY(run) SECTIONS { . = 0x400000 + SIZEOF_HEADERS; }' >layout.ld
	for entry in -Wl,-e,run -Wl,-erun,-export-dynamic -Wl,--entry=run -Tlayout.ld; do
		mtcc -nostdlib -static freestanding.o "$entry"
		launch ./a.out
	done
	mtcc -nostdlib -ffreestanding freestanding.c
	launch ./a.out
}

@test "a program without libc or traced code is linked as clang links it" {
	use freestanding.c
	"$REFERENCE_CC" -ffreestanding -c freestanding.c
	"$REFERENCE_CC" -nostdlib -static freestanding.o -o expected
	mtcc -nostdlib -static freestanding.o
	cmp expected a.out
}

@test "a target with no runtime compiles as under clang, and its link says so" {
	echo 'int cell; void _start(void) { cell = 1; }' >tiny.c
	for target in -m32 --target=riscv64-linux-gnu --target=x86_64-linux-musl; do
		"$REFERENCE_CC" "$target" -c tiny.c -o expected.o
		mtcc "$target" -c tiny.c
		cmp expected.o tiny.o
		run -0 --separate-stderr mtcc "$target" -nostdlib -fuse-ld=lld tiny.o
		[[ $stderr == *"no runtime for target"* ]]
	done
}

@test "code with emulated thread-local storage links, and is said to be untraced" {
	use client.c library.c
	mtcc -O2 -c client.c
	run -0 mtcc -O2 -femulated-tls client.o library.c
	[[ $output == *"library.c is not traced"* ]]
	launch ./a.out
	expect_stores spin 10
	expect_stores fill 0
}

@test "configure's probes leave no traces, whatever they are linked as" {
	use client.c library.c
	cp "$COMMON_PROGRAMS/empty.c" conftest.c
	mtcc conftest.c
	launch ./a.out
	mtcc -c library.c
	cp client.c conftest.c
	mtcc conftest.c library.o -o conftest
	launch ./conftest
	mkdir meson-private
	cp "$COMMON_PROGRAMS/empty.c" meson-private/testfile.c
	mtcc "$PWD/meson-private/testfile.c" -o "$PWD/meson-private/output.exe"
	launch meson-private/output.exe
	expect_no_traces
}
