# Shared by the suites of mttrace's options and of its commands on control flow.

# traced_run FILE [ARG...]: builds programs/flow/FILE as ./a.out, at -O0 unless
# an ARG says otherwise, and runs it in place of any earlier run.
traced_run() {
	[ -e "$1" ] || cp "$ROOT/test/mttrace/programs/flow/$1" .
	"$(compiler_for "$1")" -O0 -pthread "$@"
	forget_traces
	launch ./a.out >output
}

# line_of TAG: the number of the line whose comment is TAG.
line_of() { grep -hnF "/* $1 */" ./*.c | cut -d: -f1; }

# rows FILTER COMMAND [OPTION...]: applies a jq filter to the rows of the answer
# about all the traces here.
rows() (
	set -o pipefail
	mttrace "${@:2}" --format=json . | jq -cr ".rows | $1"
)

# expect_rows EXPECTED FILTER COMMAND [OPTION...]
expect_rows() { check "$1" rows "${@:2}"; }

# expect_line REGEX COMMAND...: it succeeds, and a line of its output matches.
expect_line() {
	local text
	text=$("${@:2}")
	grep -Eq -- "$1" <<<"$text" || same "${*:2}" "$text" "a line like $1"
}

# expect_notice STATUS TEXT ARG...: mttrace ends so, with TEXT on stderr.
expect_notice() {
	local status=0 notices=$BATS_TEST_TMPDIR/notices
	mttrace "${@:3}" >/dev/null 2>"$notices" || status=$?
	grep -qF -- "$2" "$notices" || same "mttrace ${*:3}" "$(<"$notices")" "$2"
	same "status of mttrace ${*:3}" "$status" "$1"
}

# Prints the blocks that were reached and left a different number of times, as
# "function block", from the JSON of `edges`. Entry and exit blocks are left out.
unbalanced_blocks() {
	jq -r '[.rows[] | (.inlined_in // .function) as $function |
		{block: "\($function) \(.to)", in: .count},
		{block: "\($function) \(.from)", out: .count}] |
		group_by(.block)[] | select(any(.in) and any(.out)) |
		select((map(.in) | add) != (map(.out) | add)) | .[0].block'
}
