#!/usr/bin/env bats
# mttrace compare, on a program before and after known edits.

load ../lib/forensic

GEOMETRY=('--l1=4K,4,64' '--l2=16K,4,64' '--llc=64K,8,64')

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$PROGRAMS/edited.c" prog.c
	mtcc -g -o old prog.c
	MTCC_OUT=old.mtt ./old
	MTCC_OUT=again.mtt ./old
	sed -i 's|^// new:||; /\/\/ old$/d; 1i // Every line\n// moves down.' prog.c
	mtcc -g -o new prog.c
	MTCC_OUT=new.mtt ./new
}

# compare STATUS [OPTION...]: old.mtt with new.mtt, as JSON, into $output.
compare() {
	cd "$BATS_FILE_TMPDIR" || return
	# shellcheck disable=SC2034 # line and place read it.
	SOURCE=prog.c
	run "-$1" --separate-stderr mttrace compare --format=json "${GEOMETRY[@]}" \
		"${@:2}" old.mtt new.mtt
}

# growth MEASURE: a jq filter for it.
growth() { echo "(.after.$1 - .before.$1)"; }

@test "the totals are those of stats and cache, and the rows add up to them" {
	compare 0
	same warnings "${stderr?}" ''
	for run in before:old after:new; do
		holds ".${run%:*} | map(.)" "$({
			mttrace stats --format=json "${run#*:}.mtt"
			mttrace cache --format=json "${GEOMETRY[@]}" "${run#*:}.mtt"
		} | jq -cs '(.[0] | [.instructions, .loads + .stores, .branches, .allocs]) +
			(.[1].levels | [.[0, 2] | .read_misses + .write_misses])')"
	done
	for by in line function object field caller stack line,field; do
		compare 0 --by="$by"
		holds '[(.rows | map(.before.l1_misses), map(.after.l1_misses) | add)] ==
			[.before.l1_misses, .after.l1_misses]' true
	done
}

@test "lines are matched although they moved and the old source is gone" {
	compare 0 --measure=accesses
	holds ".rows | map(select($(growth accesses) | fabs > 2) | .line) | sort" \
		"[$(grep -n ' changed$' prog.c | cut -d: -f1 | paste -sd ,)]"
	holds ".rows[] | select(.line == $(line 'total += nodes[i].key')) | .line_before" \
		"$(SOURCE=$PROGRAMS/edited.c line 'total += nodes[i].key')"
	holds ".rows | map($(growth accesses) | fabs) | . == (sort | reverse)" true
}

@test "functions, objects and fields are matched" {
	compare 0 --by=function
	holds ".rows | map(select($(growth instructions) != 0).function)" '["weigh","main"]'
	compare 0 --by=object --measure=allocations
	holds '.rows | map(select(.kind == "heap") | [.before.allocations, .after.allocations])' \
		'[[0,1],[1,1]]'
	compare 0 --by=field --measure=accesses
	holds '.rows | map(select(.field | startswith("node.")) |
		[.field, .before.accesses, .after.accesses])' \
		'[["node.weight",1000,3000],["node.key",1000,1000]]'
	compare 0 --by=field
	holds '[.measure, .rows[0].after.instructions]' '["l1_misses",null]'
}

@test "a renamed file is the same file" {
	cp "$BATS_FILE_TMPDIR/prog.c" renamed.c
	mtcc -g renamed.c
	run -0 mttrace compare "$BATS_FILE_TMPDIR/new.mtt" -- ./a.out
	shows 'instructions' 'No row changed in instructions.'
}

@test "--fail-above tests the growth of the whole run" {
	local percent
	compare 0
	percent=$(jq "100 * $(growth instructions) / .before.instructions | floor" <<<"$output")
	compare 1 --fail-above="$percent"
	[[ $stderr == *'instructions grew'* ]]
	compare 0 --fail-above="$((percent + 1))%"
	compare 1 --fail-above=99 --measure=allocations
	compare 0 --fail-above=100 --measure=allocations
	compare 2 --fail-above=much
	run -0 mttrace compare --fail-above=0 new.mtt old.mtt
	run -0 mttrace compare --fail-above=0 old.mtt again.mtt
}

@test "--fail-above passes neither a cut trace nor a measure that was not recorded" {
	head -c -1000 "$BATS_FILE_TMPDIR/old.mtt" >cut.mtt
	run -2 mttrace compare --fail-above=5 "$BATS_FILE_TMPDIR/old.mtt" cut.mtt
	mtcc --mt-trace=counts "$PROGRAMS/edited.c"
	run -0 mttrace compare --fail-above=0 "$BATS_FILE_TMPDIR/old.mtt" -- ./a.out
	run -2 mttrace compare --measure=l1_misses "$BATS_FILE_TMPDIR/old.mtt" -- ./a.out
	shows 'does not count l1_misses' --mt-trace=+mem
}
