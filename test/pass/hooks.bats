#!/usr/bin/env bats
# The user's hooks run exactly when the rules say, and the program cannot tell.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/hooks

# expect_exit WAY WORD...: what exits.c prints after its three entries.
expect_exit() {
	expect_output "./a.out $1" +net_top +net_outer +net_inner "${@:2}"
}

@test "leave runs once on every way out of a C function, inlined or not" {
	hooks_from log.c 'hook fn=net_* enter=in leave=out'
	take exits.c
	for flags in -O0 -O2 '-O2 -fexceptions -D_FORTIFY_SOURCE=2'; do
		# shellcheck disable=SC2086
		mtcc $flags -pthread exits.c
		expect_exit return -net_inner -net_outer after -net_top
		for way in longjmp signal; do
			expect_exit $way -net_{inner,outer}:longjmp after -net_top
		done
		for way in exit _exit errx; do
			expect_exit $way -net_{inner,outer,top}:noreturn
		done
		for way in thread-exit thread-cancel; do
			expect_exit $way -net_{inner,outer}:noreturn after -net_top
		done
		expect_exit thread-blocked after -net_top -net_{inner,outer}:noreturn
		expect_output './a.out vfork' +net_top after -net_top
		expect_output './a.out coroutine' +net_{top,resume,outer,inner} \
			-net_resume +net_resume -net_{inner,outer,resume} after -net_top
	done
}

@test "an exception leaves each frame after its destructors, C frames too" {
	hooks_from log.c 'hook fn=net_* enter=in leave=out' \
		'hook fn=pass_through enter=in leave=out'
	take throws.cc pass_through.c guard.cc
	"$REFERENCE_CC" -c guard.cc
	for level in -O0 -O2; do
		mtcc $level -c pass_through.c
		mtc++ $level -pthread throws.cc pass_through.o guard.o
		expect_output './a.out nested' +net_{catch,rethrow,clean,throw} \
			-net_throw:unwind destroyed -net_clean:unwind again \
			-net_rethrow:unwind caught -net_catch
		expect_output './a.out foreign' +pass_through +net_throw \
			-net_throw:unwind -pass_through:unwind guarded
		expect_output './a.out thread' +net_quit -net_quit:noreturn
	done
}

@test "a C++ coroutine is one call, however often it is resumed" {
	hooks_from log.c 'hook fn=fill* enter=in leave=out'
	mtc++ -std=c++20 -O2 "$ROOT/test/driver/programs/generator.cc"
	run -0 launch ./a.out
	same calls "${lines[*]:0:${#lines[@]}-1}" '+fill() -fill()'
}

@test "a function with no body is wrapped, unless it has the hooks itself" {
	hooks_from log.c 'hook fn='{send,fill,exit}' enter=in leave=out'
	take wraps.c
	expected=(+send -send -1/EBADF +fill -fill +exit -exit:noreturn)
	"$REFERENCE_CC" -c "$COMMON_PROGRAMS/library.c" -o plain.o
	mtcc -O2 -fPIC -c "$COMMON_PROGRAMS/library.c" -o hooked.o
	mtcc -shared hooked.o -o hooked.so
	for level in -O0 -O2; do
		mtcc $level -c wraps.c
		for library in plain.o hooked.o ./hooked.so; do
			mtcc wraps.o $library -Wl,--gc-sections
			expect_output ./a.out "${expected[@]}"
		done
	done
}

@test "a site gives the function's own line, or that of a wrapped call" {
	hooks_from log.c 'hook fn='{send,main}' enter=where'
	take wraps.c
	mtcc -O2 wraps.c "$COMMON_PROGRAMS/library.c"
	expect_output ./a.out "main@wraps.c:$(line_of 'main(' wraps.c)" \
		"send@wraps.c:$(line_of 'send(' wraps.c)" -1/EBADF
}

@test "every matching rule applies, with its own slot, and they nest" {
	hooks_from log.c 'hook fn=main enter=in leave=out' 'hook leave=out' \
		'skip fn=main'
	mtcc -O2 "$COMMON_PROGRAMS/empty.c"
	expect_output ./a.out +main -main:empty -main
}

@test "hooks in the program call no hooks, and keep slots apart in threads" {
	take own_hooks.c
	for level in -O0 -O2; do
		mtcc $level -pthread own_hooks.c --mt-trace=none \
			--mt-rule='hook enter=in leave=out access=touch'
		# Four threads make 1001 calls each, and main() has yet to leave.
		expect_output ./a.out 4005 4004 4000 0
	done
	same traces "$(find . -name '*.mtt')" ""
}

@test "an access hook sees each sort of access, and leaves errno alone" {
	hooks_from log.c 'hook access=touch'
	take accesses.c
	for level in -O0 -O2; do
		mtcc $level accesses.c
		# The first compare-and-exchange fails, and the fill is empty.
		expect_output ./a.out R2/2 W1/1 W8/8 R32/16 W16/16 R48/4 W48/4 \
			R52/4 R52/4 W52/4 'R128/40?' 'W64/40?'
	done
}

@test "op= and line= narrow an access hook" {
	take accesses.c
	hooks_from log.c 'hook op=atomicrmw access=touch' \
		"hook line=$(line_of 'AT(short' accesses.c) op=store access=touch"
	mtcc -O2 accesses.c
	expect_output ./a.out W1/1 R48/4 W48/4
}

# An emulator adds its own message about the fault.
# bats test_tags=native
@test "an access hook runs before the access, even one that faults" {
	hooks_from log.c 'hook access=touch'
	echo 'const char watched[256] = "-";
		int main(void) { *(volatile char *)(watched + 9) = 1; }' >fault.c
	mtcc -O2 fault.c
	run -139 launch ./a.out
	same output "$output" W9/1
}

@test "a branch hook names both blocks" {
	hooks_from log.c 'hook fn=choose branch=turn'
	take branches.c
	for level in -O0 -O2; do
		mtcc $level branches.c
		expect_output ./a.out 'entry>if.then' 'entry>if.end' 'if.end>sw.bb' \
			'entry>if.end' 'if.end>sw.bb1' 'entry>if.end' 'if.end>sw.default'
	done
}

@test "IR from another front end is hooked, and only once" {
	hooks_from log.c 'hook enter=in leave=out access=touch branch=turn'
	take foreign.ll
	mtcc -S -emit-llvm foreign.ll -o hooked.ll
	for input in foreign.ll hooked.ll; do
		mtcc $input
		expect_output ./a.out +main +choose '%0>other' -choose \
			+choose '%0>low' 'low>other' -choose \
			+choose '%0>low' 'low>done' -choose W4/4 W12/4 -main
	done
}

@test "a hook that nothing defines is skipped, with one warning" {
	take branches.c
	mtcc -O2 --mt-trace=none branches.c \
		--mt-rule='hook enter=absent leave=absent access=absent branch=absent'
	run -0 --separate-stderr launch ./a.out
	same warnings "${#stderr_lines[@]}" 1
	[[ $stderr == *absent*'extern "C"'* ]]
}

@test "a variable cannot be a hook" {
	take branches.c
	run -1 mtcc -c branches.c --mt-rule='hook access=cell'
	[[ $output == *"branches.c: 'cell' cannot be a hook"* ]]
	[ ! -e branches.o ]
}

@test "under another compiler, <mtcc.h> needs no library" {
	echo '#include <mtcc.h>
		int main(void) {
			mtcc_pause(), mtcc_mark("m"), mtcc_resume();
			return mtcc_site_pc(0) != 0;
		}' >plain.c
	for language in c c++; do
		"$REFERENCE_CC" -x $language -Wall -Wextra -Werror -pedantic \
			-I "$ROOT/runtime/include" plain.c
		./a.out
	done
}
