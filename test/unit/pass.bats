#!/usr/bin/env bats
# Parts of the pass that need no LLVM to run.

load ../lib/unit

# Lists the intrinsics that any installed LLVM says may touch memory, and that
# may take a pointer. An overloaded one's name goes on with its types.
intrinsics_of_llvm() {
	local llvm
	for llvm in /usr/lib/llvm-{19,2?}; do
		[ -f "$llvm/include/llvm/IR/Intrinsics.td" ] || continue
		"$llvm/bin/llvm-tblgen" -I "$llvm/include" "$llvm/include/llvm/IR/Intrinsics.td"
	done | awk -F '"' '
		/^(def|class) / { name = /^def int_/ ? $0 : ""; sub(/^def int_/, "", name)
			sub(/ .*/, "", name); gsub(/_/, ".", name) }
		name == "" { next }
		/ LLVMName = / { name = $2 != "" ? $2 : "llvm." name }
		/ TargetPrefix = / && $2 != "" && $2 != "x86" && $2 != "aarch64" { name = "" }
		/ ParamTypes = / && !/ptr|any_ty|vararg|anonymous/ { name = "" }
		/ IntrProperties = .*(IntrNoMem|IntrInaccessibleMemOnly)/ { name = "" }
		/ isOverloaded = / && name != "" { print name (/= 1/ ? ".types" : "") }' | sort -u
}

@test "the minimum cut is the best of all cuts" {
	unit mincut.c passlib/record/slice/mincut.c
}

@test "every intrinsic that may touch memory is modelled, harmless or warned of" {
	intrinsics_of_llvm >names
	[ "$(wc -l <names)" -gt 300 ]
	echo llvm.new.load >>names
	unit intrinsics.c passlib/{access/intrinsics,target/{x86_64,aarch64}_intrinsics,ir/globs}.c \
		<names >unrecorded
	same "intrinsics with no row" "$(grep ^missing unrecorded)" "missing llvm.new.load"
	same "others that are warned of" "$(grep ^warned unrecorded | grep -vE \
		'x86.(xsave|xrstor|tile|llwpcb|atomic)|aarch64.s[vm]e|matrix|histogram|trampoline|load.ff')" ""
}

@test "the static libraries export only prefixed names" {
	for library in mtpass:mtpass_ mttrace:mt_; do
		nm -g --defined-only -j "$BUILD/lib/lib${library%:*}.a" >names
		grep -q "^${library#*:}" names
		same "lib${library%:*}.a" "$(grep -vE "^(${library#*:}|$|.*:$)" names)" ""
	done
}
