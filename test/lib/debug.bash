# Loaded by the debugger's suites.
# shellcheck disable=SC2034

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

PROGRAMS=$ROOT/test/mttrace/programs/debug

# make_program OUTPUT SOURCE [FLAG...]: for setup_file. It goes in the suite's folder.
make_program() (
	cd "$BATS_FILE_TMPDIR" && cp "$PROGRAMS/$2" . &&
		"$(compiler_for "$2")" -g -pthread --mt-trace=+state --mt-rule='skip fn=untraced_*' -o "$@"
)

# record PROGRAM [ARG...]: leaves run.mtt. The program may crash.
record() {
	rm -f run.mtt
	(MTCC_OUT=run.mtt launch "$BATS_FILE_TMPDIR/$1" "${@:2}" || true) >printed 2>&1
	[ -s run.mtt ]
}

# line TAG: the number of the line that ends in that comment.
line() { grep -hnE "(/\* |// )(NOLINT: )?$1( \*/)?\$" "$PROGRAMS"/* | cut -d: -f1; }

# debug COMMAND...: runs them on run.mtt, with any $OPTIONS, and sets `output`.
debug() {
	# shellcheck disable=SC2086
	output=$(printf '%s\n' "$@" | launch mttrace debug ${OPTIONS:-} run.mtt 2>&1)
}

# printed: the values that the last `print` commands gave, joined by "|".
printed() { sed -n 's/^\$[0-9]* = //p' <<<"$output" | paste -sd '|'; }

# expect_printed VALUES
expect_printed() { same "what was printed in: $output" "$(printed)" "$1"; }
