#!/usr/bin/env bats
# However many links name --mt-hooks, a process has one copy of them.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/driver

# hook_with FILE: spin is then counted twice, and fill once.
hook_with() {
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	export MTCC_FLAGS="--mt-trace=none --mt-hooks=$1
		--mt-rule='hook fn=spin enter=count_entry'
		--mt-rule='hook fn=fill enter=count_entry'"
	use client.c library.c
}

hook_with_object() {
	"$REFERENCE_CC" -fPIC -c "$PROGRAMS/counting_hooks.cc"
	hook_with counting_hooks.o
}

# expect_entries N COMMAND...
expect_entries() { same output "$(launch "${@:2}" 2>&1)" "$1 entries"; }

@test "C++ hooks are built into a C program, which needs no other file" {
	hook_with "$PROGRAMS/counting_hooks.cc"
	mtcc -O2 client.c library.c
	expect_entries 3 ./a.out
	[ ! -e "$XDG_CACHE_HOME" ]
	expect_no_temporaries
}

@test "a program and its library share their hooks, whatever they hide" {
	hook_with_object
	mtcc -O2 -fPIC -c client.c library.c
	echo '{ global: fil*; local: *; };' >exports
	for linker in -fuse-ld={bfd,gold,lld}; do
		mtcc "$linker" -shared library.o -o libfill.so \
			-Wl,--version-script=exports,-z,defs,--fatal-warnings
		mtcc "$linker" client.o ./libfill.so -Wl,--fatal-warnings
		expect_entries 3 ./a.out
		mtcc "$linker" client.o ./libfill.so -Wl,--version-script=exports
		expect_entries 3 ./a.out
	done
	mtcc -static client.o library.o
	expect_entries 3 ./a.out
}

@test "plug-ins share their hooks, in a hooked host or a plain one" {
	hook_with_object
	mtcc -O2 -shared -fPIC library.c -o one.so
	cp one.so other.so
	for compiler in mtcc "$REFERENCE_CC"; do
		"$compiler" "$COMMON_PROGRAMS/plugin_host.c"
		expect_entries 2 ./a.out ./one.so fill ./other.so fill
	done
}

@test "hooks in a shared library are found from any directory" {
	"$REFERENCE_CC" -shared -fPIC "$PROGRAMS/counting_hooks.cc" -lstdc++ \
		-Wl,-soname,libhooks.so -o libhooks.so
	hook_with libhooks.so
	mtcc -O2 client.c library.c
	expect_entries 3 env -C / "$PWD/a.out"
}

@test "hooks are untraced, and can use the program's headers and archives" {
	mkdir include
	echo 'void fill(long);' >include/fill.h
	printf '#include <fill.h>\nvoid on_main(void) { fill(COUNT); }\n' >hooks.c
	build library.c -c
	ar rc libfill.a library.o
	build empty.c -I include -DCOUNT=4 libfill.a --mt-hooks=hooks.c \
		'--mt-rule=hook fn=main enter=on_main'
	launch ./a.out
	expect_stores fill 4
	expect_calls on_main 0
}

@test "hooks that do not compile fail the link" {
	use empty.c
	echo 'int answer = ;' >hooks.c
	mtcc --mt-hooks=hooks.c -c empty.c
	run -1 --separate-stderr mtcc --mt-hooks=hooks.c empty.o
	[[ $stderr == *hooks.c:1:* && $stderr != *linker* ]]
	[ ! -e a.out ]
}
