#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

# expect_written KIND FUNCTION FIELD...: in objects of a kind, and no others.
expect_written() {
	expect_answer "${*:3}" "[.rows[] | select(.kind == \"$1\" and .writes > 0) |
		.field] | unique | join(\" \")" objects --fn="$2"
}

expect_c_fields() {
	program fields "$@"
	trace ./fields
	expect_written global in_globals counts.misses nameless.second \
		'numbers[]' plain shape.as.large 'shape.corners[].y' shape.inner \
		'shape.ready|busy'
	expect_written stack in_locals counter point.y
	expect_written heap in_heap 'packet.words[]' 'shape.corners[].x'
	expect_written global in_pool point.y
	expect_written heap as_bytes shape shape.name..corners 'shape.name[]'
}

expect_class_fields() {
	mtc++ -g "$@" -o classes "$PROGRAMS/memory/classes.cc"
	trace ./classes
	expect_written heap '*fill' 'Cage<double>.content' 'Cage<double>.legs' \
		Meal.price
}

@test "C's fields are named at -O0" { expect_c_fields -O0; }
@test "C's fields are named at -O2" { expect_c_fields -O2; }
@test "C's fields are named without TBAA" {
	expect_c_fields -O2 -fno-strict-aliasing
}
@test "C++'s fields are named at -O0" { expect_class_fields -O0; }
@test "C++'s fields are named at -O2" { expect_class_fields -O2; }

@test "allocations through one wrapper are told apart by their callers" {
	program fields
	trace ./fields
	expect_answer '[[5,1,360],[1,1,72]]' '[.objects[] |
		select(.object | test("^wrapper .* < in_heap .* < main ")) |
		[.writes, .allocations, .size]]' objects
}

@test "a container's allocation is named for the code that uses it" {
	mtc++ -g -o classes "$PROGRAMS/memory/classes.cc"
	trace ./classes
	expect_answer true '.rows[] | select(.field == "Meal.price").object |
		test("^main[^<]*classes.cc:[0-9]+\\)$")' objects --fn='fill*'
}

@test "objects counts exactly, and needs no -g for that" {
	program sweep -g0
	trace ./sweep 7
	expect_answer '[["global",7168,1024,65536,null],["heap",0,7,448,7]]' \
		'.objects | map([.kind, .reads, .writes, .size, .allocations])' \
		objects --fn=fill --fn=scan --fn=churn
}

@test "every access is in one object and one row" {
	program fields -O0
	trace ./fields
	expect_answer "$(ask '.loads + .stores | [., .]' stats)" \
		'[.objects, .rows | map(.accesses) | add]' objects
}

@test "a frame is named for its function, whichever code uses it" {
	cat >frames.c <<-'EOF'
		#include <pthread.h>
		void *set(void *p) { *(long *)p = 1; return 0; }
		void deep(long *p, int n) { if (n) deep(p, n - 1); else set(p); }
		int main(void) {
			long near, far;
			pthread_t thread;
			deep(&near, 100);
			pthread_create(&thread, 0, set, &far);
			return pthread_join(thread, 0);
		}
	EOF
	mtcc -g -pthread frames.c
	trace ./a.out
	expect_answer '["far","near"]' \
		'[.rows[] | select(.object == "main").field] | sort' objects --fn=set
}

@test "freed memory belongs to nothing, and then to its next owner" {
	cat >reuse.c <<-'EOF'
		#include <stdlib.h>
		int main(void) {
			char *first = malloc(40);
			first[30] = 1;
			free(first);
			char stale = first[30], *second = malloc(40);
			second[30] = second[31] = stale;
		}
	EOF
	mtcc reuse.c
	trace ./a.out
	expect_answer '[["heap",3,1],["heap",6,2],["unknown",0,1]]' '[.objects[] |
		select(.kind != "stack") | [.kind, .line // 0, .accesses]] | sort' objects
}

@test "objects finds the fields that the hash table's lookups read" {
	mtcc -O2 -g -o hash "$EXAMPLES/hash.c"
	trace ./hash
	expect_answer '["entry.key","entry.next","buckets[]"]' \
		'.rows | map(.field)' objects --fn=find
}

# bats test_tags=unsanitized
@test "objects' memory does not follow the trace's length" {
	expect_steady_memory objects
}

@test "locals that share a slot are told apart" {
	program slots
	trace ./slots

	expect_answer '[["large[]",6,9],["small[]",6,6]]' \
		'.rows | map([.field, .reads, .writes]) | sort' objects
	same names 'small small small small large large large large large' \
		"$(mttrace dump --kind=load,store --head=9 run.mtt | grep -Eo 'small|large' | xargs)"
}

@test "a site's last answer is not given for what has taken the address since" {
	local level seed
	for level in -O0 -O2; do
		program turnover $level
		for seed in 1 2; do
			trace ./turnover $seed >expected
			expect_answer "$(<expected)" '.rows | map(select(.field | test("^(point|span)[.]"))) |
				group_by(.field)[] | "\(.[0].field) \(map(.writes) | add)"' objects --fn=poke
		done
	done
}
