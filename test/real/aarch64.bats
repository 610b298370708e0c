#!/usr/bin/env bats
# The suites for exactness, signals and threads hold on AArch64, as far as
# qemu-user can show. It does not reorder memory as a real processor may.

load ../lib/emulated

@test "traces are exact on AArch64" { emulate "$ROOT/test/pass/exact.bats"; }
@test "random programs are exact on AArch64" { emulate "$ROOT/test/pass/csmith.bats"; }
@test "signals are followed on AArch64" { emulate "$ROOT/test/record/signals.bats"; }
@test "threads and processes are followed on AArch64" { emulate "$ROOT/test/record/lives.bats"; }
@test "hooks run on AArch64" { emulate "$ROOT"/test/pass/hook{s,-values}.bats; }
