#!/usr/bin/env bats
# mttrace history, on faults whose causes are known.
# shellcheck disable=SC2317

load ../lib/forensic

# history ARG...: of the last trace, into $output.
history() { run -0 --separate-stderr mttrace history "$@" t.mtt; }

# blames FUNCTION TEXT: the crash is traced back to a write on that line.
blames() {
	history --crash
	shows "last written by $1 (" "$(place "$2"))."
}

# for_builds SOURCE KINDS COMMAND...: runs it for each level and each of KINDS.
for_builds() {
	local level kinds
	for level in "${LEVELS[@]}"; do
		for kinds in $2; do
			echo "with $level --mt-trace=$kinds"
			compile "$1" "$level" --mt-trace="$kinds"
			"${@:3}"
		done
	done
}

# crash_blames KINDS SCENE ARGUMENT FUNCTION TEXT
crash_blames() {
	attempt() { trace t "$1" "$2" && blames "$3" "$4"; }
	for_builds "$PROGRAMS/crashes.c" "$1" attempt "${@:2}"
}

# crash_shows KINDS SCENE ARGUMENT PART...
crash_shows() {
	attempt() { trace t "$1" "$2" && history --crash && shows "${@:3}"; }
	SOURCE=$PROGRAMS/crashes.c
	for_builds "$SOURCE" "$1" attempt "${@:2}"
}

@test "the example's crash is traced to the overflow, long before" {
	attempt() {
		trace t
		blames set_name "*to = '"
		shows 'SIGSEGV' 'at charge_fee' 'account.plan' \
			"$(place 'The fault')" "$(place Amalgamated)"
		shows 'The cause, overrun' 'account.name[]' "$(place 'The fault')" SIGSEGV
	}
	for_builds "$EXAMPLES/overflow.c" '+value +mem' attempt
}

@test "a null pointer is traced to its store" {
	crash_blames '+value +mem' null 0 cut_list '/* cut */'
}

@test "a pointer that is not canonical is traced to its store" {
	crash_blames '+value +mem' null 0x4141414141414141 cut_list '/* cut */'
}

@test "a write by another thread is found, with its number" {
	crash_blames +value thread 0x1234000 cut_list '/* cut */'
	shows '= 0x1234000, thread 2'
}

@test "a bad pointer is followed through its copies" {
	crash_blames +value copied 0x1234000 spoil spoiling
}

@test "a wild index is told from a bad pointer" {
	crash_blames +value index 0x123456789 wild_index indexing
	shows 'The index came from'
}

@test "an overflow by libc into a function pointer is blamed on its caller" {
	crash_blames '+value +mem' callback 0 relabel relabelling
}

@test "a division by zero and a failed assertion start from their lines" {
	crash_blames '+value +mem' division 0 division zeroing
	crash_blames '+value +mem' assertion 99 assertion overstepping
}

@test "a use after free shows the allocation and the free" {
	crash_shows '+value +mem' freed 2 'alloc 16 bytes' 'at new_node' \
		'free 16 bytes' 'at release' 'It had been freed, by release'
	crash_shows +mem unmapped 0 'alloc 4,096 bytes' 'free 4,096 bytes'
}

@test "a double free shows both frees" {
	crash_shows +mem twice 0 SIGABRT 'alloc 16 bytes' 'free 16 bytes' \
		'by double_free' 'free 0x' 'by double_free'
}

@test "a stack overflow is called one" {
	crash_shows +mem recursion 0 'more calls' 'The stack overflowed.'
}

@test "a virtual call on a destroyed object shows who destroyed it" {
	attempt() {
		trace t
		history --crash
		shows 'shop::charge()' 'free 8 bytes' 'shop::scan()' 'been freed'
		history --global=till.last --format=json
		holds '.rows | map(.line)' "[$(line scanning)]"
	}
	for_builds "$PROGRAMS/dangling.cc" '+value +mem' attempt
}

@test "a global, an address and a line give the same writes" {
	attempt() {
		local values='.rows | map(select(.kind == "store").value) | join(" ")'
		trace t limits 3
		history --global=config.limit --format=json
		holds "$values" '0x1 0x2 0x3 0x0'
		holds '.rows[0] | [.function, .line, .size, .thread]' \
			"[\"set_limit\",$(line limiting),4,1]"
		holds '.rows[0].stack | test("^set_limit .* < limits .* < main ")' true
		history --address="$(<t.txt)+4" --format=json
		holds "$values" '0x1 0x2 0x3 0x0'
		history --at="$(place reading)" --format=json
		holds "$values" '0x1 0x2 0x3'
		history --global=config --format=csv
		same 'lines of CSV' "${#lines[@]}" 6
	}
	for_builds "$PROGRAMS/writes.c" +value attempt
}

@test "a history goes on through realloc and memcpy, and may end at any event" {
	compile "$PROGRAMS/moved.c" -O0 --mt-trace=+value
	trace t
	history --at="$(place reading)" --format=json
	holds '.rows | map(select(.kind == "store").line)' \
		"[$(line copying),$(line first),$(line second)]"
	history --address="$(jq -r '.rows[-2].address' <<<"$output")+8" --format=json \
		--before="$(jq -r '.rows[-2].event' <<<"$output")"
	holds '.rows | map(select(.kind == "store").line)' "[$(line first)]"
	trace t through-a-pointer
	history --at="$(place reading)" --format=json
	holds '.rows | map(select(.kind == "store").line)' \
		"[$(line copying),$(line first),$(line second)]"
}

@test "random writes are those that the program says it made" {
	compile "$PROGRAMS/writes.c" -O2 --mt-trace=+value
	for seed in 1 7 31; do
		trace t scatter "$seed"
		history --global="config.slots[$seed]" --format=json
		holds '.rows[].value' "$(sed -n "s/^$seed //p" t.txt)"
	done
}

@test "text keeps the latest writes, and counts the rest" {
	compile "$PROGRAMS/writes.c" -O2 --mt-trace=+value
	trace t limits 5000
	history --global=config.limit --top=2
	shows '4,999 more' '= 5000' '= 0'
}

@test "values show that untraced code wrote" {
	attempt() {
		trace t untraced
		history --at="$(place timing)"
		shows '= 0' 'Untraced code wrote it last.'
		trace t limits 3
		history --global=config --format=json
		holds '.rows | map(.role) | unique' '["history"]'
	}
	for_builds "$PROGRAMS/writes.c" +value attempt
}

@test "a gap is shown, and is not mistaken for untraced code" {
	compile "$PROGRAMS/writes.c" -O2 --mt-trace=+value
	trace t paused 9
	history --at="$(place reading)"
	shows '= 1' 'gap paused' '= 9' 'unless the gap hides more.'
	[[ $output != *ntraced* ]]
}

@test "a question with no answer says why" {
	refuses() {
		run -2 mttrace history "${@:2}" t.mtt
		shows "$1"
	}
	compile "$PROGRAMS/writes.c" -O2 --mt-trace=+value
	trace t limits 1
	refuses 'exactly one of'
	refuses 'exactly one of' --crash --global=config
	refuses 'no such global' --global=config.depth
	refuses 'no such global' --global='config.slots[32]'
	refuses 'expected FILE:LINE' --at=writes.c
	refuses 'no traced load' --at=writes.c:1
	run -0 mttrace history --crash t.mtt
	shows 'no crash'
	run -0 mttrace history --address=0x10 t.mtt
	shows 'no writes there'
	compile "$PROGRAMS/writes.c" -O2 --mt-trace=call
	run -0 mttrace history --global=config -- ./a.out limits 1
	shows 'rebuild with --mt-trace=+mem'
}
