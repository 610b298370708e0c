#!/usr/bin/env bats
# Hooks and instruction addresses in whole programs of other people.

load ../hooks

DUKTAPE=(-w -I/usr/share/duktape /usr/share/duktape/duktape.c -lm)

@test "every call is left once when Duktape's scripts throw" {
	hooks_from balance.c 'hook enter=in leave=out'
	cat >script.c <<-'EOF'
		#include "duktape.h"
		int main(void) {
			return duk_peval_string(duk_create_heap_default(),
			    "for (var i = 0; i < 99; i++) try { JSON.parse('[[' + i) } catch (e) {}");
		}
	EOF
	mtcc -O2 script.c "${DUKTAPE[@]}"
	run -0 launch ./a.out
	[[ $output =~ ^'0 open, 0 unwound, '[1-9][0-9]{2,}' jumped' ]]
}

@test "every call is left once when googletest's tests throw" {
	local source=/usr/src/googletest/googletest

	hooks_from balance.c 'hook enter=in leave=out'
	cat >throw.cc <<-'EOF'
		#include <gtest/gtest.h>
		#include <regex>
		TEST(Regex, Refuses) { EXPECT_ANY_THROW(std::regex("(a[b")); }
	EOF
	mtc++ -O2 -I$source{,/include} throw.cc $source/src/gtest{-all,_main}.cc
	run -0 launch ./a.out
	[[ ${lines[-1]} =~ ^'0 open, '[1-9][0-9]*' unwound' ]]
}

@test "Duktape's instruction addresses are those of objdump and Lackey" {
	hooks_from pc_log.c 'hook op=load,store access=on_access'
	mtcc -O2 --mt-trace=none,pc "$ROOT/test/bench/interp.c" "${DUKTAPE[@]}"
	lackey ./a.out 1
	expect_lackey_agrees pcs.txt lackey.txt
	expect_objdump_agrees ./a.out
}
