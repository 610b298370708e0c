# Loaded by the unit suites, which test one module of the source at a time.

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

# unit TEST ARG...: builds test/unit/TEST under ASan and UBSan, and runs it. An
# ARG is a compiler's option, or a source file named from the project's top.
unit() (
	local flags program=$PWD/unit
	read -ra flags <<<"$(pkg-config --cflags --libs glib-2.0)"
	cd "$ROOT" || exit
	"$REFERENCE_CC" -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -Iruntime{,/include,/format} -Ipasslib -Idriver/mttrace \
		-o "$program" "test/unit/$1" "${@:2}" "${flags[@]}" -lm
	launch "$program"
)
