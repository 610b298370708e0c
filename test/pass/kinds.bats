#!/usr/bin/env bats
# Values, operands, selects, libc and allocations, against what is known ahead.

load ../lib/hooks

DIRECTION='if .kind == "load" then "R" else "W" end'

@test "each libc call reads and writes the ranges that its arguments imply" {
	local size=136 # Of the structure that libc.c watches.
	take libc.c
	for flags in -O0 -O2 '-O2 -D_FORTIFY_SOURCE=3'; do
		# shellcheck disable=SC2086
		trace_program $flags libc.c
		expect_annotations libc.c "$(watched_events 'load|store' \
			"\"\\($DIRECTION)\\(.at)/\\(.size)\"" $size)"
		same files "$(watched_events 'load|store' .file $size | xargs -n1 | uniq)" libc.c
	done
	trace_program --mt-trace=mem libc.c
	same "without libc" "$(watched_events 'load|store' .at $size)" ""
}

@test "a program's own function with a name like libc's has only its own accesses" {
	cat >own.c <<-'EOF'
		long words[2];
		void bzero(char *to, unsigned long n) { while (n--) *to++ = 0; }
		void *memset64(long *to, long word, unsigned long n) { while (n--) to[n] = word; return to; }
		int main(void) { memset64(words, 1, 2); bzero((char *)words, 3); return 0; }
	EOF
	trace_program -O1 -ffreestanding -fno-inline own.c
	expect_query '*' store 'map("\(.function):\(.size)") | join(" ")' \
		"memset64:8 memset64:8 bzero:1 bzero:1 bzero:1"
}

@test "an allocator rule applies to invokes that share their successor" {
	cat >shared.ll <<-'EOF'
		@pool = global [64 x i8] zeroinitializer
		declare i32 @__gcc_personality_v0(...)
		define ptr @take(i64 %size) { ret ptr @pool }
		define i32 @main(i32 %count) personality ptr @__gcc_personality_v0 {
		  %alone = icmp eq i32 %count, 1
		  br i1 %alone, label %small, label %large
		small:
		  %a = invoke ptr @take(i64 8) to label %done unwind label %pad
		large:
		  %b = invoke ptr @take(i64 16) to label %done unwind label %pad
		done:
		  ret i32 0
		pad:
		  %thrown = landingpad { ptr, i32 } cleanup
		  resume { ptr, i32 } %thrown
		}
	EOF
	trace_program -w -fverify-intermediate-code --mt-rule='allocator fn=take size=1' shared.ll
	expect_query '*' alloc 'map(.size)' '[8]'
}

@test "strdup's block is allocated before it is written" {
	echo '#include <string.h>
		int main(int n, char **words) { return *strdup(n ? "abc" : *words) != 97; }' >copy.c
	trace_program -fno-builtin copy.c
	expect_query main 'alloc|store' 'map(select(.size == 4) | .kind)[-2:]' '["alloc","store"]'
}

@test "each allocation is recorded once, and none that fails" {
	take allocations.cc
	for level in -O0 -O2; do
		trace_program $level allocations.cc -lstdc++
		# shellcheck disable=SC2016 # The variable is jq's.
		expect_annotations allocations.cc "$(query '*' 'alloc|free' '
			foreach .[] as $event ({}; .[$event.address] |= ($event.size // .);
				(if $event.size then "+" else "-" end) + "\(.[$event.address])")')"
	done
}

expect_values() {
	expect_annotations "$1" "$(watched_events 'load|store' \
		"\"\\($DIRECTION)\\(.size)=\\(.value // \"\" | unpadded | .[2:])\"")"
}

@test "values of each C type are recorded, and so are arguments and results" {
	take typed_values.c
	for level in -O0 -O2; do
		trace_program $level --mt-trace=+value typed_values.c
		expect_values typed_values.c
		expect_query scale 'enter|leave' '.[0].args + [.[1].value] | map(unpadded)' \
			'["0xff","0x3","0x3fe0000000000000","0x0","0x4000000000000000"]'
	done
}

@test "so are odd widths, aggregates and single lanes" {
	take values.ll
	trace_program --mt-trace=+value values.ll
	expect_values values.ll
}

@test "an operands rule records operands, pointees and results" {
	take operands.c
	for level in -O0 -O2; do
		trace_program $level --mt-trace=none operands.c \
			--mt-rule='operands fn=*_cell op=add,load,store' \
			--mt-rule='operands fn=halve op=fmul' \
			--mt-rule='operands fn=is_same op=icmp'
		expect_query add_cell op '.[-1] | [.opcode, (.operands |
			map("\(.type) \(.value | number)") | sort), (.value | number)]' \
			'["add",["i32 2","i32 41"],43]'
		expect_query add_cell op 'map(select(.value and (.value | number) == 41) |
			[.opcode, (.operands[] | .type, (.pointee | number))])' \
			'[["load","ptr",41]]'
		expect_query put_cell op '.[-1] | [.opcode, .value, (.operands |
			.[0].value, .[1].pointee | number)]' '["store",null,7,41]'
		expect_query is_same op 'map(.operands[0].pointee | . and number == 9)' \
			'[true,false,false,false,false,false,false]'
		expect_stat loads 0
		run -0 mttrace dump --fn=halve ./*.mtt
		[[ $output == *'= fmul double '*'(3'*', 0.5) = 1.5' ]]
	done
}

@test "a select's condition is recorded when asked for" {
	take operands.c
	for level in -O0 -O2; do
		trace_program $level --mt-trace=select operands.c
		expect_query choose '' 'map("\(.kind) \(.value | number)")' \
			'["select 0","select 1"]'
	done
}

@test "the dump shows each instruction as clang writes it" {
	take operands.c
	for level in -O0 -O2; do
		"$REFERENCE_CC" $level -S -emit-llvm -fno-discard-value-names operands.c
		sed -E 's/^ *//; s/(, align |, !| #).*//; s/ to label.*//; s/tail //
			s/\<(nsw|nuw|nneg|inbounds|volatile|noundef|nonnull|exact|samesign) //g
			s/^br label.*/br/; s/, label .*//; s/ \[ .*//; s/(alloca .*)/\1, i32 1/' \
			operands.ll | sort -u >written
		trace_program $level --mt-trace=none --mt-rule=operands operands.c
		mttrace dump ./*.mtt | sed -n 's/  ; .*//; s/.* op  *//p' | sort -u >shown
		(($(wc -l <shown) > 50))
		same "not clang's" "$(sed 's/inbounds //g' shown | sort | comm -23 - written)" ""
	done
}

@test "a source outside the working directory keeps its whole path" {
	mkdir src out
	echo 'volatile int x; int main(void) { return x; }' >src/p.c
	path=$PWD/src/p.c
	cd out
	for given in "$path" ../src/p.c; do
		mtcc -O1 "$given"
		MTCC_OUT=t.mtt ./a.out
		same file "$(mttrace dump --format=jsonl t.mtt | jq -r .file | sort -u)" "$given"
	done
}
