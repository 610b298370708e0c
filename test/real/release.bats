#!/usr/bin/env bats
# mtcc as others get it: from a clone, as a package, and on another LLVM.

load ../lib/driver

# build_clone [CMAKE-ARGUMENT...]: the last commit, in ./clone/build.
build_clone() {
	git clone -q "file://$ROOT" clone
	env -u CC cmake -G Ninja -S clone -B clone/build "$@"
	cmake --build clone/build -j"${JOBS:-$(nproc)}"
}

# expect_main_job PREFIX
expect_main_job() {
	local PATH=$1/bin:/usr/bin:/bin

	build client.c "$COMMON_PROGRAMS/library.c"
	same "run path" "$(dynamic_entries RUNPATH a.out)" "$(realpath "$1/lib/mtcc")"
	expect_client_traced
	MANPATH=$1/share/man man mtcc | grep -q MTCC_FLAGS
}

@test "an installed clone and its Debian package work once the clone is gone" {
	build_clone
	cmake --install clone/build --prefix "$PWD/installed"
	cpack --config clone/build/CPackConfig.cmake
	rm -rf clone
	expect_main_job "$PWD/installed"

	apt-get install --simulate ./mtcc_*.deb
	depends=$(dpkg-deb --field mtcc_*.deb Depends)
	for package in clang- libllvm libglib libbsd; do
		[[ $depends == *"$package"* ]]
	done
	dpkg-deb --extract mtcc_*.deb unpacked
	expect_main_job "$PWD/unpacked/usr"
	[[ $depends != *libc6:* ]]
}

# expect_suites_pass CLANG SUITE...: on the clone. A Bats within Bats must not
# see the outer one's programs or variables.
expect_suites_pass() {
	(cd clone/test && env -i HOME="$HOME" PATH="$PWD/../build/bin:/usr/bin:/bin" \
		REFERENCE_CC="$1" bats "${@:2}")
}

@test "LLVM 22 builds mtcc, and passes the suites" {
	build_clone -DLLVM_CONFIG="$(command -v llvm-config-22)"
	expect_suites_pass clang-22 unit driver pass record read mttrace
}

# Debian 12 has no LLVM 21.
@test "LLVM 21 builds mtcc, which reads its debug information" {
	command -v micromamba || skip "needs micromamba, to install LLVM 21 from conda-forge"
	micromamba create -q -y -p "$PWD/llvm" -c conda-forge {llvmdev,clang,clangxx}=21
	# By default this clang uses conda's target and C library, and not the system's.
	rm llvm/bin/*.cfg
	echo "--target=$(dpkg-architecture -qDEB_HOST_GNU_TYPE) --sysroot=/ --gcc-toolchain=/usr" |
		tee llvm/bin/clang{,++}.cfg
	build_clone -DLLVM_CONFIG="$PWD/llvm/bin/llvm-config"
	expect_suites_pass "$PWD/llvm/bin/clang" pass/{intrinsics,standby}.bats mttrace/objects.bats
}
