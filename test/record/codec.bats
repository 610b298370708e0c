#!/usr/bin/env bats
# The recorder's codec, against the reader's decoder.

load ../lib/helpers

@test "any log unpacks to itself, and none grows when its sample misleads" {
	grep -qw avx2 /proc/cpuinfo || skip "the codec needs AVX2"
	"$REFERENCE_CC" -O2 -mavx2 -mbmi -mbmi2 -I"$ROOT"/runtime/{format,codec} \
		"$PROGRAMS/rows.c" "$ROOT"/runtime/codec/pack_{rows,prefix}.c \
		"$ROOT/runtime/codec/unpack.c" -llz4 -o rows
	./rows
}
