# Loaded by the suites for rules, hooks, values and instruction addresses.
# shellcheck disable=SC2034

load "${BASH_SOURCE[0]%/*}/helpers"

PROGRAMS=$ROOT/test/pass/programs

# take FILE...: copies programs here, so that their names are short.
take() { (cd "$PROGRAMS" && cp "$@" "$OLDPWD"); }

# hooks_from FILE RULE...: later builds run these hooks, and record nothing
# unless they ask to. The hooks are compiled once for a whole suite.
hooks_from() {
	local object=$BATS_FILE_TMPDIR/${1%.c}.o

	[ -e "$object" ] ||
		mtcc --mt-trace=none -O2 -fPIC -c "$PROGRAMS/$1" -o "$object"
	printf '%s\n' "${@:2}" >hook.rules
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	export MTCC_FLAGS="--mt-trace=none --mt-rules=hook.rules --mt-hooks='$object'"
}

# expect_output COMMAND WORD...: its lines, or its words, are these.
expect_output() {
	local output

	# shellcheck disable=SC2086 # The command has arguments.
	output=$(launch $1)
	same "$1" "${output//$'\n'/ }" "${*:2}"
}

# line_of TEXT FILE
line_of() { grep -nF "$1" "$2" | cut -d: -f1; }

# Turns what pc_log.c wrote into pcs.txt. Each line has the addresses of an
# instruction and its data, the first's offset in its file, and the direction.
decode_pcs() {
	od -An -v -tx8 -w32 pcs.bin |
		sed -E 's/ 0{1,15}/ /g; s/^ //; s/0$/load/; s/1$/store/' >pcs.txt
	rm pcs.bin
}

# expect_objdump_agrees FILE: each address in pcs.txt is that of an instruction
# in FILE, which moves data to memory if it stores, and from memory if it loads.
expect_objdump_agrees() {
	objdump -d --no-show-raw-insn "$1" >listing
	same "wrong addresses" "$(awk '
		NR == FNR { sub(/ *#.*/, ""); code[$1] = $0; next }
		{ text = code[$3 ":"] }
		text ~ /\t(xchg|lock) .*\(/ { next }
		$4 == "load" && text ~ /\tv?mov.*\),%[a-z0-9]+$/ { next }
		$4 == "store" && text ~ /\tv?mov.*\)$/ { next }
		{ print $0, text }' listing pcs.txt | head)" ""
	[ -s pcs.txt ]
}

# expect_lackey_agrees OURS LACKEY: OURS has a line for each access, with the
# addresses of its instruction and its data, in hexadecimal. Lackey must have
# seen those instructions make the same accesses in the same order, and no
# others. It counts an atomic as up to two, so repeats are dropped from both.
expect_lackey_agrees() {
	# shellcheck disable=SC2016 # The dollars are awk's.
	local bare='function bare(n) { sub(/^0*x?0*/, "", n); return n }'

	awk "$bare"' bare($1) != "" { print bare($1), bare($2) }' "$1" |
		uniq >claimed
	awk -F '[ ,]+' "$bare"'
		NR == FNR { ours[$1]; next }
		$1 == "I" { pc = bare($2) }
		$1 == "" && pc in ours { print pc, bare($3) }' claimed "$2" |
		uniq >observed
	[ -s claimed ]
	cmp claimed observed
}

# lackey COMMAND...: writes ./lackey.txt. Valgrind's optimiser would drop loads
# whose values are not used.
lackey() {
	valgrind -q --tool=lackey --trace-mem=yes --basic-counts=no \
		--vex-iropt-level=0 --log-file=lackey.txt "$@" 3>&-
}

# expect_annotations FILE WORDS: the words are those that follow each "=>" in
# the comments of FILE, in order.
expect_annotations() {
	diff -u <(sed -n 's|.*/\* => \(.*\) \*/.*|\1|p' "$1" | xargs -n1) \
		<(xargs -n1 <<<"$2")
}

# watched_events KINDS FILTER [SIZE]: the last trace's events in the region whose
# address its program printed, through a jq filter. `.at` is an event's offset.
watched_events() {
	query '*' "$1" "map(select(.address) |
		.at = (.address | number) - (\"$(<watched)\" | number) |
		select(.at >= 0 and .at < ${3:-256}) | $2) | join(\" \")"
}

# trace_program MTCC-ARGUMENT...: builds and runs ./a.out, with its output in
# ./watched and its trace alone here.
trace_program() {
	forget_traces
	mtcc "$@"
	launch ./a.out >watched
}

# traced_pcs: the addresses of each access's instruction, or 0, and of its data.
traced_pcs() {
	events '*' 'load|store' | jq -r '"\(.pc // "0x0") \(.address)"'
}
