#!/usr/bin/env bats
# The recorder and the reader at scale, and under MPI. The long trace needs
# ENDURANCE_GB gigabytes of disk (default: 10).

load ../lib/record

# peak_kibibytes COMMAND...: its output goes to ./output.
peak_kibibytes() {
	/usr/bin/time -f %M -o peak "$@" >output
	cat peak
}

@test "200 runs killed at random moments agree with their own count" {
	prepare killed
	RANDOM=1
	for _ in {1..200}; do
		survives_kill $((1 + RANDOM * 2 ** (RANDOM % 8) / 32))
	done
}

@test "1000 threads are recorded and read in bounded memory" {
	prepare lives
	recorder=$(peak_kibibytes ./lives all_at_once 1000)
	reader=$(peak_kibibytes mttrace stats --format=json --fn=other_work .)
	echo "# recorder $recorder KiB, reader $reader KiB" >&3
	same stores "$(jq .stores output)" $((100 * LONG_RUN))
	expect_stat threads 1001
	((recorder < 1000 * 1024 && reader < 1000 * 1024))
}

@test "a trace of many gigabytes is recorded and read in bounded memory" {
	prepare control
	bytes=$((${ENDURANCE_GB:-10} * 10 ** 9))
	recorder=$(MTCC_LIMIT=0 peak_kibibytes ./control work $((bytes / 2)))
	reader=$(peak_kibibytes mttrace stats --format=json --fn=seen .)
	echo "# $(stat -c %s ./*.mtt) bytes; recorder $recorder KiB, reader $reader KiB" >&3
	(($(stat -c %s ./*.mtt) >= bytes))
	forget_traces
	same stores "$(jq -c '[.stores, .complete]' output)" "[$((bytes / 2)),true]"
	((recorder < 8 * 1024 && reader < 128 * 1024))
}

@test "the ranks of an MPI program give traces that combine" {
	OMPI_CC=mtcc mpicc -O2 -DMPI "$PROGRAMS/parallel.c"
	launch mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 ./a.out
	expect_query share_work store 'tally(.pid)' '[1000,1000]'
	expect_stat processes 2
	expect_stat complete true
}

@test "a run that is read live for ten minutes takes no more room than a short one" {
	prepare control
	short=$(peak_kibibytes mttrace cache -- timeout 5 ./control work $((10 ** 15)))
	long=$(peak_kibibytes mttrace cache -- \
		timeout "${ENDURANCE_SECONDS:-600}" ./control work $((10 ** 15)) 2>errors)
	echo "# $short KiB for five seconds, $long KiB for the long run" >&3
	run -1 grep limit errors
	((long < short + 32 * 1024))
}
