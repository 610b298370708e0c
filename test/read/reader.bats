#!/usr/bin/env bats
# The reader trusts nothing, and opens the traces of every release.
# shellcheck disable=SC2154

load ../lib/read

SAMPLES=$ROOT/test/samples

# record_long_run: makes long.mtt, which has many chunks.
record_long_run() {
	mtcc -O2 -w "$ROOT/test/bench/sort.c"
	MTCC_OUT=long.mtt ./a.out 1 >/dev/null
}

# overwrite FILE OFFSET BYTES
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# log_chunk_offset FILE N: where the Nth finished part of a log starts.
log_chunk_offset() {
	LC_ALL=C grep -obUaP '\xc1\xf5CK\x00' "$1" | cut -d : -f 1 | sed -n "$2p"
}

accesses() {
	mttrace export --to=lackey "$1" 2>/dev/null
}

@test "the sample traces of each release hold what they always did" {
	for list in "$SAMPLES"/*/digests; do
		while read -r name digest; do
			same "$name" "$("$SAMPLES/digest" "${list%/*}/$name.mtt")" "$digest"
		done <"$list"
	done
}

@test "the samples hold every kind of event, under the names that they always had" {
	"${NATIVE_CC:-$REFERENCE_CC}" -I"$ROOT/runtime/include" -o kinds "$SAMPLES/kinds.c" \
		-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace
	for trace in "$SAMPLES"/*/*.mtt; do
		./kinds "$trace" | sed "s/^/$(basename "$trace" .mtt) /"
	done >actual
	same "changed" "$(cat "$SAMPLES"/*/kinds | grep -vxFf actual)" ""
	same "kinds with no sample" "$(grep -oP 'X\(MT_\w+, "\K\w+' "$ROOT/runtime/format/event_kinds.h" |
		grep -vxFf <(cut -d ' ' -f 2 "$SAMPLES"/*/kinds))" call
}

@test "all ways of reading the samples agree" {
	for trace in "$SAMPLES"/*/*.mtt; do
		[[ $trace == *counts* || $(audit "$trace") == *" events, 1 gaps, "* ]]
	done
}

@test "a file that is no trace is refused, with a remedy" {
	: >empty.mtt
	echo 'int main;' >text.mtt
	head -c 100 "$SAMPLES/1/default.mtt" >stub.mtt
	mkfifo pipe.mtt
	for name in empty text stub pipe missing; do
		run -2 --separate-stderr launch mttrace stats $name.mtt
		[[ $stderr == "mttrace: $name.mtt: "*"; "* && $output == '' ]]
	done
}

@test "a newer format is refused by its number" {
	cp "$SAMPLES/1/default.mtt" new.mtt
	overwrite new.mtt 8 '\143'
	run -2 mttrace stats new.mtt
	[[ $output == *"format version 99"* ]]
}

@test "a trace cut anywhere is read up to the cut" {
	record_long_run
	accesses long.mtt >whole
	size=$(stat -c %s long.mtt)
	RANDOM=1
	previous=0
	for step in $(seq 0 11); do
		head -c $((1024 + (size - 1024) * step / 12 + RANDOM % 1000)) long.mtt >cut.mtt
		run -0 --separate-stderr mttrace stats --format=json cut.mtt
		[[ $stderr == *"cut short"* && $(jq .complete <<<"$output") == false ]]
		accesses cut.mtt >part || true
		agreed=$(cmp part whole 2>&1 | grep -oE '[0-9]+' | head -n 1 || true)
		((${agreed:-0} >= previous))
		previous=${agreed:-0}
	done
	((previous * 10 > $(stat -c %s whole) * 7))
}

@test "a damaged chunk becomes one gap, and reading goes on" {
	record_long_run
	accesses long.mtt >whole
	overwrite long.mtt $(($(log_chunk_offset long.mtt 20) + 100)) 'damage'
	[[ $(audit long.mtt) == *" events, 1 gaps, "* ]]
	run -0 mttrace dump --kind=gap long.mtt
	[[ $output == *damaged* ]]
	accesses long.mtt >part
	cmp <(tail -n 1000 part) <(tail -n 1000 whole)
	(($(wc -l <part) * 10 > $(wc -l <whole) * 8))
	(($(wc -l <part) < $(wc -l <whole)))
}

@test "no command crashes or hangs on a trace with wrong bytes and right checksums" {
	"$REFERENCE_CC" -D_GNU_SOURCE -I"$ROOT"/runtime/{codec,format,read} -o convert \
		"$ROOT"/{test/fuzz/{convert,loose}.c,runtime/codec/unpack*.c} -llz4 -lzstd
	names=(1/values 2/crash 1/default 2/counts 2/later 2/state)
	export MTTRACE_JIT=1
	changed=0
	for seed in $(seq 36); do
		./convert "$seed" <"$SAMPLES/${names[seed % 6]}.mtt" >mutant.mtt
		for command in stats dump edges 'calls --tree' annotate cache reuse objects \
			sharing 'history --crash' 'diff mutant.mtt' 'export --to=perfetto' report \
			heap check locks loops layout; do
			# shellcheck disable=SC2086
			run launch mttrace $command mutant.mtt
			((status <= 2)) || same "$command, seed $seed" "$status" "at most 2"
		done
		# Unless mutants are read, and their errors reach the commands, this tests nothing.
		run --separate-stderr mttrace dump --format=csv mutant.mtt
		if ((status == 0 && ${#lines[@]} > 100)) &&
			[[ $output != "$(mttrace dump --format=csv "$SAMPLES/${names[seed % 6]}.mtt")" ]]; then
			changed=$((changed + 1))
		fi
	done
	((changed >= 3))
}

# A longer run has larger parts, of up to 1 MiB, and needs a seek between its
# slices. The buffers for those are allowed for.
# bats test_tags=unsanitized
@test "the reader's memory does not grow with the length of the trace" {
	mtcc -O2 -w "$ROOT/test/bench/sort.c"
	for scale in 2 24; do
		MTCC_OUT=$scale.mtt ./a.out $scale >/dev/null
		/usr/bin/time -f %M -o "peak$scale" mttrace stats --jobs=1 $scale.mtt >/dev/null
	done
	(($(stat -c %s 24.mtt) - $(stat -c %s 2.mtt) > 16 << 20))
	(($(<peak24) < $(<peak2) + 4096))
}
