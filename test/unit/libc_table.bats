#!/usr/bin/env bats
# The table of library functions.

load ../lib/unit

# Lists the functions that any installed LLVM knows to take or return a pointer.
# Up to LLVM 21 they are described by macros, and after that by TableGen.
known_to_llvm() {
	local file
	for file in /usr/lib/llvm-{19,2?}/include/llvm/Analysis/TargetLibraryInfo.{def,td}; do
		[ -f "$file" ] || continue
		tr -d ' \n' <"$file" | grep -oE \
			'(STRING_INTERNAL\("[^"]+"\)TLI_DEFINE_SIG_INTERNAL\([^)]*|TargetLibCall<"[^>]*)Ptr' |
			cut -d'"' -f2
	done | sort -u
}

# Lists what the C and C++ libraries define. LLVM also knows other systems'.
defined_here() {
	local library
	for library in libc.so.6 libm.so.6 libstdc++.so.6 libatomic.so.1; do
		nm -D --defined-only "$("$REFERENCE_CC" -print-file-name="$library")"
	done | sed 's/.* //; s/@.*//' | sort -u
}

# Lists the names of the forms X64 and X_unlocked, each with its X.
variants_here() { defined_here | sed -nE 's/^([a-z_]+)(64|_unlocked)$/& \1/p'; }

@test "every library function that LLVM knows to touch memory has a sound row" {
	local sources
	mapfile -t sources < <(cd "$ROOT" && ls runtime/libc/*.c)
	comm -12 <(known_to_llvm) <(defined_here) >names
	[ "$(wc -l <names)" -gt 200 ]
	variants_here >>names
	grep -qx "fopen64 fopen" names
	echo no_such_function >>names
	run -0 unit libc_table.c "${sources[@]}" <names
	same "functions with no row" "$output" no_such_function
}
