#!/usr/bin/env bats
# Traces of random programs agree with witnesses that use neither the recorder
# nor the reader: hooks, Valgrind, and the program's own memory.

load ../lib/hooks

# trace_random SEED MTCC-ARGUMENT...
trace_random() {
	csmith --seed "$1" --max-funcs 4 >random.c
	trace_program -w -I/usr/include/csmith random.c "${@:2}"
}

# columns NAME...: those that are not empty, for each event of ./*.mtt.
columns() {
	mttrace dump --format=csv ./*.mtt | awk -F, -v names="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{
			line = ""
			for (i = 1; i <= split(names, name, " "); i++)
				if ($at[name[i]] != "")
					line = line " " $at[name[i]]
			print substr(line, 2)
		}'
}

@test "the trace has the accesses and branches that hooks see, in their order" {
	hooks_from oracle.c 'hook access=on_access branch=on_branch'
	for level in 0 2; do
		trace_random $((level + 1)) -O$level --mt-trace=mem,branch
		columns kind function line address size from to to_line >trace.txt
		cmp hooks.txt trace.txt
		[ "$(wc -l <trace.txt)" -gt 1000 ]
	done
}

@test "Lackey sees the trace's instructions make the trace's accesses" {
	trace_random 3 -O2 --mt-trace=mem,pc
	forget_traces
	lackey ./a.out
	columns pc address | awk 'NF == 2' >pcs.txt
	expect_lackey_agrees pcs.txt lackey.txt
	(($(wc -l <pcs.txt) * 100 >= ($(statistic loads) + $(statistic stores)) * 99))
}

@test "each load has the value that the trace last stored there" {
	for level in 0 2; do
		trace_random $((level + 1)) -O$level --mt-trace=value
		columns kind address size value |
			awk -f "$PROGRAMS/replay.awk" >confirmed
		[ "$(<confirmed)" -gt 1000 ]
	done
}

# Wider ones may be addresses, which differ between builds.
@test "values that share a place in the log are those of plain logging" {
	for logging in '' --mt-plain; do
		trace_random 4 -O2 --mt-trace=+value $logging
		columns size kind line value | grep '^[124] ' >"values$logging"
		forget_traces
	done
	cmp values values--mt-plain
	[ "$(wc -l <values)" -gt 1000 ]
}
