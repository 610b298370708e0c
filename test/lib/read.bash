# Shared by the suites that check the reader.

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

# build_client NAME: builds test/read/programs/NAME.c once for each suite.
build_client() {
	[ -e "$BATS_FILE_TMPDIR/$1" ] ||
		"${NATIVE_CC:-$REFERENCE_CC}" -O2 -I"$ROOT"/runtime/{include,format} "$ROOT/test/read/programs/$1.c" \
			-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace -lzstd -pthread -o "$BATS_FILE_TMPDIR/$1"
}

# audit TRACE: see test/read/programs/audit.c.
audit() {
	build_client audit
	"$BATS_FILE_TMPDIR/audit" "$1"
}
