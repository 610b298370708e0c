#!/usr/bin/env bats
# C++, and IR from other front ends.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/driver

expect_foreign_traced() {
	launch ./a.out
	expect_query main 'load|store' 'map([.kind, .size])' \
		'[["store",8],["load",4]]'
	forget_traces
}

@test "a template in two objects is kept once, and named as it is written" {
	for level in -O0 -O2; do
		mtc++ "$level" -ffunction-sections -c "$PROGRAMS"/shapes_*.cc
		for linker in bfd gold lld; do
			mtc++ -fuse-ld="$linker" -Wl,--gc-sections shapes_*.o
			launch ./a.out
			expect_query '*put*' enter 'map(.function) | join(" ")' \
				"$(echo shapes::Box'<'{'int>::put(int)','double>::put(double)','int>::put(int)'})"
			forget_traces
		done
	done
}

@test "a coroutine's stores are recorded across its suspensions" {
	for level in -O0 -O2; do
		mtc++ -std=c++20 "$level" "$PROGRAMS/generator.cc"
		cells=$(launch ./a.out)
		expect_query '*' store "map((.address | number) - (\"$cells\" | number) |
			select(0 <= . and . < 20))" '[0,4,8,12,16]'
		expect_stat complete true
		forget_traces
	done
}

@test "C++20 modules are compiled and traced" {
	echo 'export module cell; volatile int cell;
		export void set() { cell = 1; }' >cell.cppm
	echo 'import cell; int main() { set(); }' >main.cc
	mtc++ -std=c++20 -O2 -fmodule-output -c cell.cppm
	mtc++ -std=c++20 -fprebuilt-module-path=. main.cc cell.o
	launch ./a.out
	expect_stores 'set*' 1
}

@test "every calling convention and odd construct computes what it does under clang" {
	flags=(-w -fms-extensions -mamx-int8 -mamx-tile "$PROGRAMS/oddities.c")
	"$REFERENCE_CC" "${flags[@]}" -o reference
	for options in "-O0 --mt-check" "-O2 --mt-trace=+value,time,select,pc" \
		"-O1 --mt-rule=operands" "-O2 --mt-trace=counts"; do
		# shellcheck disable=SC2086
		mtcc $options "${flags[@]}"
		same "output with $options" "$(launch ./a.out)" "$(./reference)"
		expect_stat complete true
		forget_traces
	done
}

@test "foreign IR is traced from text, from bitcode and from a pipe" {
	cp "$PROGRAMS/foreign.ll" .
	llvm llvm-as foreign.ll
	for input in foreign.ll foreign.bc; do
		mtcc -Wno-override-module "$input"
		expect_foreign_traced
	done
	mtcc -Wno-override-module -x ir - <foreign.bc
	expect_foreign_traced
}

@test "the intrinsics of managed languages are traced, and the calls that they wrap" {
	for option in --mt-check --mt-trace=+value,time,pc --mt-rule=operands \
		--mt-rule='hook enter=absent leave=absent access=absent'; do
		mtcc "$option" -w -no-pie "$PROGRAMS/managed.ll"
		launch ./a.out
		expect_stat complete true
		expect_query '*' store 'map(.function) | join(" ")' \
			"main callee main nested __llvm_deoptimize"
		forget_traces
	done
}

@test "traced IR passes the verifier, and is not traced again" {
	mtcc -Wno-override-module -S -emit-llvm "$PROGRAMS/foreign.ll" -o once.ll
	mtcc -c -emit-llvm once.ll -o twice.bc
	llvm opt -passes=verify -disable-output twice.bc
	mtcc twice.bc
	expect_foreign_traced
}

@test "IR keeps the debug information that it came with" {
	use library.c
	"$REFERENCE_CC" -g -S -emit-llvm library.c
	mtcc -c library.ll
	readelf --debug-dump=info library.o | grep -q 'DW_AT_name.* fill$'
}

@test "IR that is malformed, invalid or too new gets a message" {
	echo 'define i32 @f(' >cut.ll
	echo 'define void @f() { frobnicate ret void }' >newer.ll
	printf 'define i32 @f() {\n%%a = add i32 %%a, 1\nret i32 %%a\n}\n' >invalid.ll
	cat invalid.ll - >versioned.ll <<-'IR'
		!llvm.module.flags = !{!0}
		!0 = !{i32 2, !"Debug Info Version", i32 3}
	IR
	llvm llvm-as -disable-verify invalid.ll
	for input in cut.ll newer.ll invalid.ll versioned.ll invalid.bc; do
		run -1 --separate-stderr mtcc -O2 -c "$input" -o out.o
		[[ $stderr == *"$input"* && $stderr != *"bug report"* ]]
		[ ! -e out.o ]
	done
}

@test "damaged bitcode never crashes the driver" {
	llvm llvm-as "$PROGRAMS/foreign.ll" -o sound.bc
	size=$(stat -c %s sound.bc)
	RANDOM=1
	for _ in {1..12}; do
		cp sound.bc damaged.bc
		printf '\xff' |
			dd of=damaged.bc bs=1 seek=$((RANDOM % size)) conv=notrunc status=none
		run limited -v 4000000 mtcc -w -c damaged.bc
		[[ $status == 0 || ($status == 1 && $output =~ error:|damaged.bc) ]]
		[[ $output != *"bug report"* ]]
	done
	expect_no_temporaries
}
