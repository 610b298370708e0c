#!/usr/bin/env bats
# Every allocation is seen, and has a name and fields that are right.
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

HEAP=$PROGRAMS/heap
RULES=(--mt-rule='allocator fn=pool_get size=2' --mt-rule='deallocator fn=pool_put pointer=2'
	--mt-rule='allocator fn=foreign_unmarked size=1')

# build_sources FLAG...: makes ./a.out from sources.c and an untraced library.
build_sources() {
	"$REFERENCE_CC" -O1 -c "$HEAP/foreign.c"
	mtcc -g -pthread "$HEAP/sources.c" foreign.o "$@"
}

# answer_of_all FILTER COMMAND [OPTION...]: about all the traces here.
answer_of_all() (
	set -o pipefail
	mttrace "${@:2}" --format=json . | jq -cr "$1"
)

# expect_blocks FILE: each "=>" comment has its line's blocks, and their pokes.
expect_blocks() {
	answer_of_all '.objects | sort_by(.line)[] | "\(.line) \(.allocations) \(.writes)"' \
		objects --fn=poke --fn='poke(*' >found
	grep -n '/\* => ' "$1" | sed -E 's|:.*/\* =>(.*) \*/|\1|' >expected
	same "lines, blocks and stores" "$(grep -Fxf expected found)" "$(<expected)"
}

expect_sources() {
	build_sources "${RULES[@]}" "$@"
	launch ./a.out
	expect_blocks "$HEAP/sources.c"
	check '["\"a literal\"","(arguments and environment)","(message)","(time)","*stdin",'\
'"a.out mapped","tally","variables"]' \
		answer_of_all '[.objects[].object | sub("^/.*/"; "") | sub(" by .*"; "")] -
		["peek", "sink"] | sort' \
		objects --fn=peek
	expect_query inside_libc store 'map(select(.size == 11)) | length' 1 # getline's text.
	check '[[2,"global"]]' answer_of_all \
		'[.objects[] | select(.object == "tally") | [.reads, .kind]]' objects
	check '[]' answer_of_all '[.objects[] | select(.kind == "unknown")]' objects
}

@test "every kind of memory is named at -O0" { expect_sources -O0; }
@test "every kind of memory is named at -O2" { expect_sources -O2; }

@test "the C++ library's blocks belong to the user's lines" {
	"$CXX" -g -DCONSTRUCTOR -c -o constructor.o "$HEAP/library.cc"
	for level in -O0 -O2; do
		"$CXX" -g $level "$HEAP/library.cc" constructor.o
		trace ./a.out
		expect_blocks "$HEAP/library.cc"
		expect_answer '[]' '[.objects[] | select(.kind == "unknown")]' objects
		expect_answer '["Account.balance"]' \
			'[.rows[] | select(.kind == "heap").field]' objects --fn=deposit
	done
}

# expect_fields FUNCTION EXPECTED: the fields of the heap that it accesses.
expect_fields() {
	expect_answer "$2" '[.rows[] | select(.kind == "heap") |
		"\(.field)=\(.accesses)"] | sort | join(" ")' objects --fn="$1"
}

@test "the type of an access outranks that of its block" {
	for level in -O0 -O1 -O2; do
		mtcc -g $level -fno-vectorize "$HEAP/types.c"
		trace ./a.out
		expect_fields arena_node node.text=1000
		expect_fields arena_text =88000
		element='row.nodes[]'
		[ $level = -O0 ] || ! folds_members || element=node
		expect_fields trailing "$element.next=1000 word.letters[]=1000"
		expect_answer '[]' '[.rows[].field | select(startswith("blob"))]' objects --fn=cast
		expect_answer '[]' '[.rows[].field | select(contains("kind"))]' objects --fn=by_offset
		expect_answer '["node.next"]' \
			'[.rows[] | select(.object == "share_slot").field]' objects --fn=in_slot
	done
}

@test "two buffers from one wrapper are two rows of cache --by=field" {
	cat >wrap.c <<-'EOF'
		#include <stdlib.h>
		void *try_get(size_t size) { return malloc(size); }
		void *get(size_t size) { return try_get(size); }
		int main(void) {
			char *pages = get(1 << 20);
			char *buckets = get(1 << 20);
			for (int i = 0; i < 1 << 20; i += 64)
				pages[i] = buckets[i] = 1;
		}
	EOF
	mtcc -g wrap.c
	trace ./a.out
	expect_answer 'heap at wrap.c:5 via wrap.c:3,heap at wrap.c:6 via wrap.c:3' \
		'[.rows[] | select(.misses > 10000).field] | sort | join(",")' cache --by=field
}

@test "objects with one site and one caller are still told apart by name" {
	cat >twice.c <<-'EOF'
		#include <stdlib.h>
		struct cell { int value; };
		void make(void) { struct cell *cell = malloc(sizeof *cell); cell->value = 1; }
		void work(void) { make(); }
		int main(void) { work();
			work(); }
	EOF
	mtcc -g twice.c
	trace ./a.out
	same places "$(mttrace objects run.mtt | grep -o 'heap at .*' | sort | paste -sd,)" \
		'heap at twice.c:3 < twice.c:4 < twice.c:5,heap at twice.c:3 < twice.c:4 < twice.c:6'
}

@test "an array that is declared with no length is named" {
	echo 'struct entry { long key, value; } table[50];' >table.c
	cat >user.c <<-'EOF'
		extern struct entry { long key, value; } table[];
		int main(void) { struct entry *last = &table[49]; last->value = 1; }
	EOF
	mtcc -g user.c table.c
	trace ./a.out
	expect_answer '[["table",800,1]]' \
		'[.objects[] | select(.kind != "stack") | [.object, .size, .writes]]' objects
	: >a.out
	expect_answer '["unknown"]' '[.objects[] | select(.kind != "stack").kind]' objects
}

@test "an undeclared allocator or pool is pointed out, with the rule that cures it" {
	cat >user.c <<-'EOF'
		#include "foreign.h"
		int main(void) {
			volatile char *block = foreign_unmarked(100);
			for (int i = 0; i < 100; i++)
				block[i] = 1;
		}
	EOF
	mtcc -O1 -g -I"$HEAP" user.c "$HEAP/foreign.c"
	trace ./a.out
	run -0 --separate-stderr mttrace objects run.mtt
	[[ $stderr == *'if it is a pool'*'allocator fn='* ]]

	"$REFERENCE_CC" -c "$HEAP/foreign.c"
	mtcc -O1 -g -I"$HEAP" user.c foreign.o
	trace ./a.out
	run -0 --separate-stderr mttrace objects run.mtt
	[[ $stderr == *'100% of the accesses are to unknown memory'*'allocator fn='* ]]

	mtcc -O1 -g -I"$HEAP" "${RULES[@]}" user.c foreign.o
	trace ./a.out
	run -0 --separate-stderr mttrace objects run.mtt
	[[ $stderr != *allocator* ]]
}

@test "a rule that does not fit its function is refused" {
	run -1 mtcc -c --mt-rule='allocator fn=foreign_sized size=4' "$HEAP/foreign.c"
	[[ $output == *'foreign_sized has no integer argument where size= says'* ]]
	run -1 mtcc -c --mt-rule='allocator fn=foreign_sized' "$HEAP/foreign.c"
	[[ $output == *size=* ]]
}

@test "realloc's old block is freed before another thread is given it" {
	cat >churn.c <<-'EOF'
		#include <pthread.h>
		#include <stdlib.h>
		void *churn(void *resize) {
			for (int i = 0; i < 20000; i++) {
				void *volatile block = malloc(2000), *volatile fence = malloc(2000);
				block = i % 2 ? realloc(block, 8000) :
					((void *(*)(void *, size_t))resize)(block, 8000);
				free(fence);
				free(block);
			}
			return 0;
		}
		int main(void) {
			pthread_t threads[3];
			for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, churn, realloc);
			for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
		}
	EOF
	mtcc -O1 -pthread churn.c
	MALLOC_ARENA_MAX=1 trace ./a.out
	same "blocks allocated twice, of all" "$(mttrace dump --kind=alloc,free --fn=churn --format=csv run.mtt |
		awk -F, 'NR == 1 { for (n = 1; n <= NF; n++) at[$n] = n; next }
			{ address = $at["address"] }
			$at["kind"] == "free" { delete live[address]; next }
			{ twice += address in live; live[address]; all++ }
			END { print twice + 0, all }')" "0 180000"
}

@test "the program keeps its own malloc, a static link and a sanitizer" {
	cat >own.c <<-'EOF'
		#include <stdio.h>
		#include <stdlib.h>
		#include <string.h>
		#ifdef OWN
		static _Alignas(16) char heap[1 << 20];
		static size_t used;
		void *malloc(size_t size) { size = (size + 15) & -16; return heap + (used += size) - size; }
		void *calloc(size_t count, size_t size) { return malloc(count * size); }
		void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
		void free(void *block) {}
		#endif
		void mine(void) { char *volatile block = malloc(77); *block = 1; free(block); }
		int main(void) { char *text = strdup("kept"); mine(); puts(text); free(text); }
	EOF
	for flag in -DOWN -static -fsanitize=address; do
		mtcc -g $flag own.c
		same "output with $flag" "$(trace ./a.out)" kept
		expect_answer '[[1,77,0,76]]' \
			'.rows | map([.allocations, .bytes, .leaked_bytes, .untouched_bytes])' heap --fn=mine
	done
}

@test "each call into untraced code is an event that names its callee" {
	cat >calls.cc <<-'EOF'
		#include <cstdlib>
		#include <exception>
		#include <unistd.h>
		int other();
		int order(const void *, const void *) { return 0; }
		int main() {
			int pair[2] = {}, (*volatile call)() = getpid;
			other();
			qsort(pair, 2, sizeof(int), order);
			call();
			call = other;
			call();
			return std::uncaught_exceptions();
		}
	EOF
	echo 'int other() { return 0; }' >other.cc
	"$CXX" -g calls.cc other.cc
	launch ./a.out
	expect_query main external 'map([.line, .callee])' \
		'[[9,"qsort"],[10,""],[13,"std::uncaught_exceptions()"]]'
}
