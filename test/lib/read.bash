# Shared by the suites that check the reader.

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

# audit TRACE: see test/read/programs/audit.c.
audit() {
	local program=$BATS_FILE_TMPDIR/audit
	[ -e "$program" ] ||
		"$REFERENCE_CC" -O2 -I"$ROOT/runtime/include" "$ROOT/test/read/programs/audit.c" \
			-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace -o "$program"
	"$program" "$1"
}
