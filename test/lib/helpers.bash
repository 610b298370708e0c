# Loaded by the suites here: all that the stress suites have, and some paths.
# shellcheck disable=SC2034

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD/bin:$PATH

# shellcheck source=test/stress/helpers.bash
source "$ROOT/test/stress/helpers.bash"

PROGRAMS=$ROOT/test/programs
EXAMPLES=$ROOT/share/examples

# Debian can install only one LLVM's OpenMP runtime at a time.
need_openmp() {
	[ -f "$(dirname "$(mtcc -print-prog-name=clang)")/../lib/libomp.so" ] ||
		skip "this LLVM has no OpenMP runtime"
}
