#!/usr/bin/env bats
# The worked example in the architecture page shows what mtcc really does.

load ../lib/helpers

# shown KIND: the page's block of that kind, in the section of the example.
shown() {
	sed -n '/^## A worked example/,/^## Glossary/p' "$ROOT/share/doc/architecture.md" |
		sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}"
}

@test "the worked example has the plan, the log and the events that are shown" {
	shown c >sum.c
	"$REFERENCE_CC" -c -I"$ROOT/runtime/format" "$PROGRAMS/sum_caller.c"
	"$REFERENCE_CC" -I"$ROOT"/runtime/{read,format,include} "$PROGRAMS/print_plan.c" \
		-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace -o print_plan
	mtcc -O1 sum.c sum_caller.o
	MTCC_OUT=run.mtt launch ./a.out >log

	same log "$(<log)" "$(shown log | cut -c 1-36 | tr -d ' \n')"
	same plan "$(./print_plan run.mtt)" "$(shown plan)"
	same events "$(query sum '' '.[3:][] |
		[.kind, "line", .line, .from, .to, .address, .size | values] | join(" ")')" \
		"$(shown events | tr -s ' ')"
}
