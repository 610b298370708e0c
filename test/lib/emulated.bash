# Runs other suites with their programs built for AArch64, under qemu-user.

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

need_cross() {
	[[ $(uname -m) == x86_64 ]] || skip "the other suites run natively here"
	[ -d "$BUILD/lib/mtcc/aarch64" ] || {
		echo "no runtime for AArch64: run share/setup cross, and build again"
		return 1
	}
}

# cross_compiler NAME COMPILER
cross_compiler() {
	printf '#!/bin/bash\nexec %q %q "$@"\n' "$ROOT/test/tools/emulated-cc" "$2" >"emulated/bin/$1"
	chmod +x "emulated/bin/$1"
}

# emulate BATS-ARGUMENT...: tests with the tag "native" are left out.
emulate() {
	need_cross
	mkdir -p emulated/bin
	ln -s "$BUILD/lib" emulated/lib
	ln -s "$BUILD/bin/mttrace" emulated/bin
	cross_compiler mtcc "$BUILD/bin/mtcc"
	cross_compiler mtc++ "$BUILD/bin/mtc++"
	cross_compiler clang "$(command -v "$REFERENCE_CC")"
	local -x NATIVE_CC=$REFERENCE_CC
	BUILD=$PWD/emulated REFERENCE_CC=$PWD/emulated/bin/clang \
		"$BATS_ROOT/bin/bats" --tap --filter-tags '!native' "$@" >report 3>&- || true
	grep -v '^ok ' report
	same "tests that passed" "1..$(grep -c '^ok ' report)" "$(head -n 1 report)"
	[[ $(head -n 1 report) != 1..0 ]]
}
