#!/usr/bin/env bats
# Values that the reader works out, or remembers, in place of logging them.

load ../lib/hooks

@test "locals have their real values, however they were set" {
	trace_program -w --mt-trace=+value "$PROGRAMS/variables.c" 2>address
	mttrace dump --address="$(<address)" --kind=store --format=jsonl ./*.mtt | jq -r .value >recorded
	diff watched recorded
	# The overruns did reach the neighbours.
	same overruns "$(sed -n 2,4p recorded | xargs)" "0x2020202 0x3000001 0xffffffff"
	(($(stat -c %s ./*.mtt) < 100000))
}

@test "each value that is worked out is the one that a random program had" {
	for seed in 5 6; do
		csmith --seed $seed --max-funcs 4 --float >random.c
		trace_program -w -Wno-incompatible-pointer-types -I/usr/include/csmith \
			--mt-trace=+value --mt-check random.c -lm
		expect_query '*' gap length 0
		(($(statistic loads) > 100))
	done
}

@test "a pointee is not read from a page that has been unmapped since" {
	echo '#include <sys/mman.h>
		int main(void) {
			char *page = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			int count = (page == 0) + (page == 0);
			munmap(page, 4096);
			return count + (page == 0); }' >unmap.c
	trace_program --mt-rule='operands op=icmp' unmap.c
	expect_query main op 'map(.operands[0].pointee != null)' '[true,true,false]'
}
