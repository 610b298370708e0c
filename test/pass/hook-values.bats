#!/usr/bin/env bats
# Hooks read arguments and results, and rules choose functions by annotation.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/hooks

# On AArch64 the IR does not say that the last argument of mix() is unsigned.
# bats test_tags=native
@test "hooks see the arguments and the result of each annotated function" {
	take values.c
	for level in -O0 -O2; do
		mtcc $level -fno-builtin values.c \
			--mt-rule='hook annotation=watch:* enter=in leave=out values=yes'
		expect_output './a.out ff' 'mix(-3,0.5,text,200,)198.5,' \
			'copy(-,1,big,-,)Big,' 'jump(7,-,-,-,)-,' 'labs(-255,-,-,-,)255,'
	done
}

@test "a wrapped call that may throw gives its result" {
	take values.c
	mtcc -Dmain=unused -c values.c
	echo 'int twice(int n) { if (n < 0) throw n; return 2 * n; }' >twice.cc
	"$REFERENCE_CC" -c twice.cc
	echo 'int twice(int); int main() { try { twice(4); twice(-1); } catch (int) {} }' >main.cc
	mtc++ -O2 main.cc twice.o values.o --mt-rule='hook fn=twice enter=in leave=out values=yes'
	expect_output ./a.out 'twice(int)(4,-,-,-,)8,' 'twice(int)(-1,-,-,-,)-,'
}

@test "a hook that asks for values without values=yes is told what to add" {
	take values.c
	mtcc values.c --mt-rule='hook fn=mix enter=in leave=out'
	run -0 --separate-stderr launch ./a.out ff
	same output "$output" 'mix(-,-,-,-,)-,'
	[[ $stderr == *'mtcc_argument()'*values=yes* ]]
	run -1 mtcc -c values.c --mt-rule='hook access=in values=yes'
	[[ $output == *'values= is for enter= and leave= hooks' ]]
}

@test "an annotation also chooses what is traced" {
	take values.c
	mtcc values.c --mt-rule=skip --mt-rule='trace annotation=other'
	forget_traces
	launch ./a.out ff
	expect_query '*' enter 'map(.function) | join(" ")' 'copy ignored'
}
