#!/usr/bin/env bats
# mttrace edges.

load ../lib/helpers
load ../lib/flow

# What Graphviz makes of the picture: applies a jq filter to its JSON.
drawn() (
	set -o pipefail
	mttrace edges --format=dot "${@:2}" . | dot -Tjson | jq -cr "$1"
)

TEXTS='[.. | .text? // empty]'

@test "edges are named, labelled and counted, with those never taken" {
	traced_run known.c

	expect_rows '{"case 0":4,"case 1, 2":8,"case 7":0,"default":8}' \
		"map(select(.line == $(line_of switch))) | sort_by(.label) |
		map({(.label): .count}) | add" edges
	expect_rows "[[\"entry\",0,$(line_of never)]]" \
		'map(select(.label == "case 7") | [.from, .count, .to_line])' edges
	expect_rows '[["entry","for.cond",1],["for.body","for.inc",10],["for.cond","for.body",10],["for.cond","for.end",1],["for.inc","for.cond",10]]' \
		'map([.from, .to, .count]) | sort' edges --fn=fill
	expect_line '^ +8 +40\.0% +[0-9]+ +case 1, 2 +entry ' mttrace edges --fn=classify .
}

@test "an inlined edge belongs to the function that it was written in" {
	traced_run known.c

	expect_rows '[["main",1],["main",1]]' \
		'map(select(.label != "" and .count > 0) | [.inlined_in, .count])' \
		edges --fn=bump
}

@test "a trace and counts give the same edges, and flow is conserved" {
	local level
	for level in -O0 -O2; do
		traced_run known.c "$level"
		mttrace edges --format=json . >traced.json
		check '' unbalanced_blocks <traced.json
		traced_run known.c "$level" --mt-trace=counts
		expect_rows "$(jq -c '.rows | map(.mispredictions = null)' traced.json)" . edges
	done
}

@test "counts are those of a trace however the run ends, or else mttrace warns" {
	local ending
	mtcc -O2 -o traced "$PROGRAMS/flow/endings.c"
	mtcc -O2 -o counted --mt-trace=counts "$PROGRAMS/flow/endings.c"

	for ending in _exit abort exec pthread_exit handler fork; do
		check "$(mttrace edges --format=csv -- ./traced $ending | sed '2,$s/[0-9]*$//')" \
			mttrace edges --format=csv -- ./counted $ending
	done
	expect_notice 0 'off by one' edges -- ./counted fault
}

@test "on random runs, edges are the branches that dump shows" {
	local seed
	traced_run maze.c -O2
	for seed in 2 3 4; do
		forget_traces
		./a.out "$seed"
		expect_rows "$(query '*' branch '
			group_by([.inlined_in // .function, .from, .to]) | map(length) | sort')" \
			'map(select(.label != "" and .count > 0).count) | sort' edges
	done
}

@test "threads, processes, runs and binaries combine" {
	local taken='map(select(.label == "true").count)'
	traced_run crowd.c
	expect_rows '[556]' "$taken" edges --fn=work

	mtcc -O0 -pthread --mt-trace=counts -o other crowd.c
	./other
	expect_rows '[1112]' "$taken" edges --fn=work
}

@test "the picture has source, labels and weights" {
	traced_run known.c

	check '["classify"]' drawn '[.objects[] | select(.nodes).label | split("\\n")[0]]' --fn=classify
	check true drawn "$TEXTS | contains([\"total += table[n % 10];\", \"case 1, 2\", \"8 (40.0%)\"])"
	check 2 drawn '[.edges[] | select(.style == "dashed")] | length' --fn=classify
	check true drawn '[.edges[].penwidth | tonumber] | min < max' --fn=fill
	check false drawn "$TEXTS | contains([\"unused\"])"
	check true drawn "$TEXTS | contains([\"unused\"])" --fn=unused
}

@test "--min-percent leaves out the quiet edges" {
	traced_run known.c

	expect_rows '[10,10,10]' 'map(.count)' edges --fn=fill --min-percent=11
	expect_rows 5 length edges --fn=fill --min-percent=10
	check 3 drawn '.edges | length' --fn=fill --min-percent=11
}

@test "source and names stay text in the picture" {
	traced_run awkward.cc

	check "20  $(grep -o 'return Pair.*' awkward.cc)" drawn "${TEXTS}[] | select(startswith(\"20 \"))"
}

@test "a switch on a byte keeps its cases' values, and lost source is reported" {
	cat >byte.c <<-'EOF'
		volatile unsigned char code = 200;
		volatile int a, b, c;
		int main(void) {
			switch (code) { case 7: a++; break; case 200: b++; break; case 255: c++; }
		}
	EOF
	traced_run byte.c -O2

	expect_rows '["case 200","case 255","case 7"]' \
		'map(.label | select(startswith("case"))) | sort' edges
	rm byte.c
	expect_notice 0 'cannot read byte.c' edges --format=dot .
}

@test "blocks with no names have their numbers in the IR" {
	"$REFERENCE_CC" -S -emit-llvm "$PROGRAMS/flow/known.c" -I"$ROOT/runtime/include"
	mtcc known.ll
	launch ./a.out >output

	expect_rows "$(sed -En '/^define.*@classify/,/^}/ s/^([0-9]+):.*/%\1/p' known.ll | LC_ALL=C sort)" \
		'map(.to) | unique[]' edges --fn=classify
}

@test "the predictor learns patterns and loops, but not chance" {
	cat >main.c <<-'EOF'
		#include <stdlib.h>
		int n;
		void chance(void) { for (int i = 0; i < 20000; i++) if (rand() & 64) n++; }
		void rarely(void) { for (int i = 0; i < 20000; i++) if (rand() % 10 == 0) n++; }
		void pattern(void) { for (int i = 0; i < 20000; i++) if (i % 3 == 0) n++; }
		void nest(void) { for (int i = 0; i < 20000; i++) for (int j = 0; j < 7; j++) n++; }
		int main(void) { pattern(), nest(), rarely(), chance(); }
	EOF
	mtcc main.c
	./a.out

	expect_rows '{"chance":5,"nest":0,"pattern":0,"rarely":1}' 'group_by(.function) |
		map({(.[0].function): (map(.mispredictions) | add / 2000 | round)}) | add' edges
	expect_rows chance '.[0].function' edges --sort=mispredictions
}
