#!/usr/bin/env bats
# Programs for AArch64, run under qemu-user. test/real has the longer checks.

load ../lib/hooks
load ../lib/emulated

cross() { "$ROOT/test/tools/emulated-cc" mtcc "$@"; }

@test "NEON's structured accesses, exclusives and a stat have their own sizes" {
	need_cross
	take neon.c
	cross -O2 neon.c
	launch ./a.out >watched
	expect_annotations neon.c "$(watched_events 'load|store' '"\(.kind):\(.at)/\(.size)"')"
}

@test "each pc on AArch64 is that of a load or a store" {
	need_cross
	mtcc --target=aarch64-linux-gnu -O2 -static --mt-trace=+pc "$EXAMPLES/recurrence.c"
	launch qemu-aarch64 ./a.out
	aarch64-linux-gnu-objdump -d --no-show-raw-insn --disassemble=main a.out |
		awk '$2 ~ /^(ldr|str)/ { print $2 ~ /^l/ ? "load" : "store", "0x" $1 }' | sort >listed
	events main 'load|store' | jq -r 'select(.pc) | "\(.kind) \(.pc):"' | sort -u >traced
	same "others" "$(comm -23 traced listed)" ""
	(($(wc -l <traced) > 4))
}

@test "a program with no C library is traced on AArch64" {
	need_cross
	cat >bare.c <<-'EOF'
		volatile int cell;
		void _start(void) { cell = 1; __asm__ volatile("mov x0, 7; mov x8, 93; svc 0"); }
	EOF
	cross -O2 -nostdlib -static bare.c
	run -7 launch ./a.out
	expect_stores _start 1
}

@test "traces of AArch64 are exact, through signals and threads" {
	emulate "$ROOT"/test/{pass/exact,record/signals,record/lives}.bats \
		--filter '^(sort is exact|handlers nest|a fault ends|threads that take turns)'
}
