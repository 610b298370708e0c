#!/usr/bin/env bats
# An installed tree does all that the build tree does, after it has been moved.

load ../lib/driver

TREE=$BATS_FILE_TMPDIR/moved

install_once() {
	if [ ! -d "$TREE" ]; then
		cmake --install "$BUILD" --prefix "$BATS_FILE_TMPDIR/first" >/dev/null
		mv "$BATS_FILE_TMPDIR/first" "$TREE"
	fi
	PATH=$TREE/bin:$PATH
}

# expect_clients_work DIRECTORY: it holds the two programs, built.
expect_clients_work() {
	"$REFERENCE_CC" -O1 -g -emit-llvm -c "$ROOT/test/bench/chase.c"
	G_SLICE=always-malloc run -0 launch "$1/pass_client" chase.bc
	shows "values=yes: matched main"
	build library.c -c
	mtcc -O2 "$COMMON_PROGRAMS/client.c" library.o
	MTCC_OUT=client.mtt launch ./a.out
	same stores "$(launch "$1/trace_client" client.mtt)" 15
}

# completions WORD...: what Tab offers at the end of this line.
completions() {
	# shellcheck disable=SC1090
	source "$TREE/share/bash-completion/completions/$1"
	COMP_LINE=$* COMP_POINT=${#COMP_LINE} COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	"$(complete -p "$1" | grep -o "_mt[a-z]*")" "$1" "${*: -1}"
	echo "${COMPREPLY[*]}"
}

@test "the moved tree compiles, links and reads traces by itself" {
	install_once
	use client.c library.c
	mtcc -O2 -include mtcc.h client.c library.c
	same "run path" "$(dynamic_entries RUNPATH a.out)" "$(realpath "$TREE/lib/mtcc")"
	expect_client_traced
	mtcc -O2 -static client.c library.c
	expect_client_traced
	build exception.cc
	launch ./a.out
	expect_stores spin 4
	for program in "$TREE"/bin/* "$TREE"/lib/*.so "$TREE"/lib/mtcc/*.so; do
		[[ $(dynamic_entries RUNPATH "$program") != *"$BUILD"* ]]
	done
}

@test "the whole manual is installed" {
	install_once
	for page in "$ROOT"/man/*; do
		cmp "$page" "$TREE/share/man/man${page##*.}/${page##*/}"
	done
	cmp "$ROOT/man/mtcc.1" "$TREE/share/man/man1/mtc++.1"
}

@test "pkg-config finds both libraries, and neither leaks" {
	install_once
	export PKG_CONFIG_PATH=$TREE/lib/pkgconfig
	for library in pass trace; do
		read -ra flags < <(pkg-config --cflags --libs "mt$library")
		"$REFERENCE_CC" "$PROGRAMS/${library}_client.c" "${flags[@]}" \
			-fsanitize=leak -o "${library}_client"
	done
	expect_clients_work .
}

@test "CMake finds both libraries" {
	install_once
	cat >CMakeLists.txt <<-CMAKE
		cmake_minimum_required(VERSION 3.20)
		project(clients C)
		find_package(mtcc 0.1 REQUIRED)
		add_executable(pass_client "$PROGRAMS/pass_client.c")
		add_executable(trace_client "$PROGRAMS/trace_client.c")
		add_executable(shared_client "$PROGRAMS/trace_client.c")
		target_link_libraries(pass_client mtcc::mtpass)
		target_link_libraries(trace_client mtcc::mttrace_static)
		target_link_libraries(shared_client mtcc::mttrace)
	CMAKE
	CC=$REFERENCE_CC cmake -G Ninja -B build -DCMAKE_PREFIX_PATH="$TREE"
	cmake --build build
	expect_clients_work build
}

@test "bash completes mtcc's options, its kinds and clang's options" {
	install_once
	same option "$(completions mtcc --mt-tr)" --mt-trace=
	same kind "$(completions mtcc --mt-trace=mem,+va)" mem,+value
	same "clang's" "$(completions mtc++ -fsyntax-o)" -fsyntax-only
}

@test "bash completes mttrace's commands, options, formats and traces" {
	install_once
	touch one.mtt one.c
	same command "$(completions mttrace du)" dump
	same option "$(completions mttrace dump --hea)" --head=
	same format "$(completions mttrace dump --format=j)" jsonl
	same trace "$(completions mttrace dump o)" one.mtt
}
