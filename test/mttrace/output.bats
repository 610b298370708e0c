#!/usr/bin/env bats
# What every answer of mttrace keeps to, whatever the command.

load ../lib/helpers
load ../lib/flow

@test "no cell of CSV is a formula" {
	cat >main.c <<-'EOF'
		#include <mtcc.h>
		int count;
		int main(void) {
			++count;
			mtcc_mark("=1+1"), mtcc_mark("@a,b"), mtcc_mark("-2+3"), mtcc_mark("-2");
		}
	EOF
	mtcc main.c
	./a.out

	same labels "$(mttrace dump --kind=mark --format=csv . | sed -E 's/[0-9]+:[0-9]+:[0-9a-d]+//' |
		grep -oE ",\"?'?[-=@][^\"]*[0-9b]\"?,,*" | tr -s , | cut -c2-7 | paste -sd ' ')" \
		"'=1+1, \"'@a,b '-2+3, -2,"
	expect_line ",'\\+\\+count;\$" mttrace annotate --format=csv .
	expect_rows '++count;' '.[] | select(.line == 4).source' annotate
}

@test "an operation in JSON has its instruction's text" {
	printf 'int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n' >main.c
	mtcc --mt-trace=none --mt-rule='operands fn=main op=call' main.c
	./a.out

	expect_query main op 'map(.text | test("call i32 @twice"))' '[true]'
}

@test "a lack of memory is an error with a message" {
	local limit status
	limited -v 200000 mttrace --version || skip "a sanitizer needs more address space"
	cat >main.c <<-'EOF'
		#include <stdlib.h>
		int main(void) { for (int i = 0; i < 1000000; i++) *(volatile long *)malloc(8) = i; }
	EOF
	mtcc -O2 main.c
	./a.out

	for limit in 30000 45000 60000; do
		status=0
		limited -v "$limit" mttrace objects . >/dev/null 2>"$limit.txt" || status=$?
		[[ $status == [02] ]] || same "status within $limit KiB" "$status" 2
	done
	grep -q memory 30000.txt
}
