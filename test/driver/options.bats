#!/usr/bin/env bats
# mtcc's own options: where they may stand, and what a mistake in one costs.
# shellcheck disable=SC2154 # Bats sets $stderr.
# shellcheck disable=SC2030,SC2031 # Each test has variables of its own.

load ../lib/driver

# refused TEXT ARG...: fails with TEXT in its message, and makes nothing.
refused() {
	use empty.c
	run -1 --separate-stderr mtcc "${@:2}" -MD empty.c
	[[ $stderr == *"$1"* ]]
	same files "$(echo a.* empty.*)" "a.* empty.c"
	expect_no_temporaries
}

@test "--mt-help names only options that the manual describes" {
	run -0 mtcc --mt-help
	options=$(grep -o '^  --mt-[a-z-]*' <<<"$output")
	[[ $options == *--mt-trace* ]]
	for option in $options; do
		grep -qE -- "^\.It .*Fl ${option#-}( |$)" "$ROOT/man/mtcc.1"
	done
}

@test "--mt-version is mtcc's, and names its LLVM" {
	run -0 mtc++ --mt-version
	[[ $output == "mtcc "[0-9]*"LLVM $("$REFERENCE_CC" -dumpversion)"* ]]
}

@test "a mistake in an option is named, and nothing is compiled" {
	refused "--mt-trase=mem: unknown option" --mt-trase=mem
	refused "write --mt-trace=LIST" --mt-trace mem
	refused "write --mt-rules=FILE" --mt-rules=
	refused "takes no value" --mt-explain=yes
	refused bogus --mt-trace=mem,bogus
	refused "absent: No such file" --mt-rules=absent
	refused "absent.c: No such file" --mt-hooks=absent.c
	refused "in $PWD; if the build changes directory" --mt-rules=absent
	refused "--mt-rules=.: this is a directory" --mt-rules=.
	refused "--mt-hooks=.: this is a directory" --mt-hooks=.
	MTCC_FLAGS=-O2 refused "MTCC_FLAGS: -O2"
	MTCC_FLAGS="--mt-rule='skip" refused MTCC_FLAGS:
}

@test "a file of hooks that is not code is refused" {
	use empty.c
	touch notes.txt
	run -1 mtcc --mt-hooks=notes.txt empty.c
	shows "notes.txt: unknown type of file"
	[ ! -e a.out ]
}

@test "a mistake in a rule is reported at its line" {
	printf 'skip fn=a\nskop fn=b\n' >rules
	refused rules:2: --mt-rules=rules
	[[ $stderr == rules:2:* ]]
}

@test "MTCC_FLAGS is split as by the shell, and read before the command line" {
	use library.c
	export MTCC_FLAGS="--mt-rule='skip fn=spin' --mt-rule=\"skip fn=fill\""
	build client.c library.c '--mt-rule=trace fn=fill'
	launch ./a.out
	expect_stores spin 0
	expect_stores fill 5
	MTCC_FLAGS=' ' mtcc -c library.c
}

@test "options are found in response files, nested or piped" {
	use client.c library.c
	echo '"--mt-rule=skip fn=spin" library.c' >inner
	printf '%s\r\n' -O2 @inner '-o "two words"' >outer
	mtcc @outer @<(echo client.c)
	launch './two words'
	expect_stores spin 0
	expect_stores fill 5
}

@test "MTCC_FLAGS may come from a file with CRLF" {
	use client.c library.c
	MTCC_FLAGS=$'--mt-check\r\n--mt-trace=mem\r' mtcc -O2 client.c library.c
	expect_client_traced
}

@test "a response file that names itself is refused at once, as by clang" {
	for text in '@loop @loop' '--mt-check @loop @loop'; do
		echo "$text" >loop
		run -1 launch mtcc @loop
		shows "recursive expansion"
	done
}

@test "a rules file is a dependency of the object" {
	use library.c
	echo 'skip fn=other' >'my rules'
	mtcc '--mt-rules=my rules' -MMD -MP -c library.c
	printf 'include library.d\nlibrary.o:\n\tfalse\n' >Makefile
	make -q library.o
	touch -d tomorrow 'my rules'
	run -1 make -q library.o
}

@test "--mt-explain speaks once for all the inputs, and not for a link" {
	use client.c library.c
	export MTCC_FLAGS="--mt-explain --mt-rule='skip fn=fill'"
	run -0 --separate-stderr mtcc -c library.c
	[[ $stderr == *fill* ]]
	alone=$stderr
	run -0 --separate-stderr mtcc -c client.c library.c
	same explanation "$stderr" "$alone"
	run -0 mtcc client.o library.o
	same "the link's output" "$output" ""
}

@test "with nothing to record, the object is clang's" {
	use library.c
	"$REFERENCE_CC" -O2 -g -c library.c -o expected.o
	mtcc --mt-trace=none -O2 -g -c library.c
	cmp expected.o library.o
}

@test "--mt-plain and --mt-check record what the default does" {
	use library.c
	for option in --mt-plain --mt-check; do
		build client.c library.c "$option"
		expect_client_traced
	done
}

@test "<mtcc.h> is found, and no other header of mtcc's" {
	echo '#include <mtcc.h>' | mtcc -fsyntax-only -x c -
	echo '#include <mtcc.h>' | mtc++ -fsyntax-only -x c++ -
	run -1 mtcc -fsyntax-only -x c - <<<'#include <mttrace.h>'
}

@test "a command that makes no code does not load the pass" {
	use empty.c
	LD_DEBUG=files mtcc -c empty.c 2>loaded
	grep -qE 'mtcc/(pass|plugin).so' loaded
	for arguments in --version '-E empty.c' empty.o; do
		LD_DEBUG=files xargs mtcc <<<"$arguments" >/dev/null 2>loaded
		run -1 grep -E 'mtcc/(pass|plugin).so' loaded
	done
}
