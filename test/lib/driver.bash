# Loaded by the driver's suites.
# shellcheck disable=SC2034

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

PROGRAMS=$ROOT/test/driver/programs

# llvm TOOL ARG...: a tool of the reference compiler's LLVM.
llvm() { "$("$REFERENCE_CC" -print-prog-name="$1")" "${@:2}"; }

# expect_client_traced [PROGRAM]: it is made of client.c and library.c.
expect_client_traced() {
	launch "${1:-./a.out}"
	expect_stores spin 10
	expect_stores fill 5
	expect_stat processes 1
	forget_traces
}

expect_no_traces() { same traces "$(find . -name '*.mtt')" ""; }

expect_no_temporaries() { same "temporary files" "$(ls -A "$TMPDIR")" ""; }

# dynamic_entries TAG FILE: the values of NEEDED or RUNPATH, on one line.
dynamic_entries() {
	readelf -dW "$2" | sed -n "s/.*($1).*\[\(.*\)\]/\1/p" | paste -sd' '
}
