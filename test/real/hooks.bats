#!/usr/bin/env bats
# Hooks and instruction addresses in whole programs of other people.

load ../lib/hooks

BENCH=$ROOT/test/bench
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

# expect_exact_pcs COMPILER ARGUMENT...: in the whole run, 99% of the accesses
# have an instruction's address. At its start, objdump and Lackey bear them out.
expect_exact_pcs() {
	local known all

	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	"$1" -O2 -w -c -o program.o --mt-trace=none,pc \
		--mt-rule='hook op=load,store access=on_access' "${@:2}"
	"$1" program.o --mt-hooks="$PROGRAMS/pc_share.c" -lm
	launch ./a.out 1 >output
	read -r known all <share.txt
	echo "# $known of $all accesses have an address" >&3
	((all > 0 && 100 * known >= 99 * all))

	"$1" program.o --mt-hooks="$PROGRAMS/pc_log.c" -lm
	lackey ./a.out 1 >output
	decode_pcs
	expect_lackey_agrees pcs.txt lackey.txt
	sed -i '/^0 /d' pcs.txt
	expect_objdump_agrees ./a.out
}

@test "interp: instruction addresses are those of objdump and Lackey" {
	expect_exact_pcs mtcc -I/usr/share/duktape -include duktape.c "$BENCH/interp.c"
}

@test "codec: instruction addresses are those of objdump and Lackey" {
	expect_exact_pcs mtcc "$BENCH/codec.c"
}

@test "dense: instruction addresses are those of objdump and Lackey" {
	expect_exact_pcs mtcc "$BENCH/dense.c"
}

@test "chase: instruction addresses are those of objdump and Lackey" {
	expect_exact_pcs mtcc "$BENCH/chase.c"
}

@test "sort: instruction addresses are those of objdump and Lackey" {
	expect_exact_pcs mtcc "$BENCH/sort.c"
}

@test "regex: instruction addresses are those of objdump and Lackey" {
	expect_exact_pcs mtc++ "$BENCH/regex.cc"
}
