#!/usr/bin/env bats
# `pc` gives the very instruction that makes an access, or else none.

load ../lib/hooks

log_pcs() {
	hooks_from pc_log.c 'hook access=on_access'
	MTCC_FLAGS+=' --mt-trace=none,pc'
	take pc_types.c
}

@test "each address is a load or a store to objdump, and results are unchanged" {
	log_pcs
	"$REFERENCE_CC" pc_types.c -o plain
	for flags in -O0 -O2 '-O2 -march=native' '-O2 -fno-integrated-as' \
		'-O2 -flto -fuse-ld=lld' '-O2 -ffunction-sections -Wl,--gc-sections'; do
		# shellcheck disable=SC2086
		mtcc $flags pc_types.c
		expect_output ./a.out "$(./plain)"
		decode_pcs
		expect_objdump_agrees ./a.out
	done
}

@test "addresses are right in a shared library" {
	log_pcs
	mtcc -O2 -fPIC -shared pc_types.c -o whole.so
	mtcc ./whole.so
	launch ./a.out
	decode_pcs
	expect_objdump_agrees ./whole.so
}

@test "the trace has the addresses that hooks get" {
	log_pcs
	for level in -O0 -O2; do
		trace_program $level --mt-trace=mem,pc pc_types.c
		decode_pcs
		traced_pcs >traced.txt
		cut -d' ' -f1,2 pcs.txt | sed 's/^/0x/; s/ / 0x/' | cmp - traced.txt
		[ -s traced.txt ]
	done
}

@test "Lackey sees those instructions make the accesses that the trace has" {
	take pc_types.c
	mtcc -O2 -static --mt-trace=mem,pc pc_types.c
	lackey ./a.out
	traced_pcs >traced.txt
	expect_lackey_agrees traced.txt lackey.txt
}

@test "an access that is not one instruction has no address, nor any without pc" {
	log_pcs
	take accesses.c
	mtcc -O2 accesses.c
	launch ./a.out
	decode_pcs
	# The copy is of a length that only the run knows.
	same unknown "$(awk '$1 == "0" { print $4 }' pcs.txt | xargs)" "load store"
	mtcc -O2 accesses.c --mt-trace=none
	launch ./a.out
	decode_pcs
	same addresses "$(cut -d' ' -f1 pcs.txt | uniq)" 0
}
