#!/usr/bin/env bats
# The recorder's codec, against the reader's decoder.

load ../lib/helpers

@test "any log unpacks to itself, and none grows when its sample misleads" {
	grep -qw avx2 /proc/cpuinfo || skip "the codec needs AVX2"
	"$REFERENCE_CC" -O2 -mavx2 -mbmi -mbmi2 -I"$ROOT"/runtime/{format,record,read} \
		"$PROGRAMS/rows.c" "$ROOT"/runtime/record/{patches,prefix}.c \
		"$ROOT/runtime/read/unpack.c" -llz4 -o rows
	./rows
}
