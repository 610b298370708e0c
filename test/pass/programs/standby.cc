/*
 * Functions that are running when recording starts and stops. The program makes
 * each switch itself.
 */
#include <stdio.h>
#include <stdlib.h>

#ifdef __MTCC__
#include <mtcc.h>
#else
#define mtcc_pause() ((void)0)
#define mtcc_resume() ((void)0)
#endif

#define KEEP extern "C" __attribute__((noinline))

volatile int cells[100];

/* Records turns 30 to 59 of a loop that calls it at the end of each turn. */
KEEP void
end_turn(int turn)
{
	if (turn == 29)
		mtcc_resume();
	if (turn == 59)
		mtcc_pause();
}

KEEP long
counts(volatile int *row, int turns, double scale)
{
	long sum = 0, other = 1;

	for (int turn = 0; turn < turns; turn++) {
		long swapped = sum;

		row[turn] = turn;
		sum = other + turn * scale;
		other = swapped;
		end_turn(turn);
	}
	return sum * 1000 + other;
}

KEEP int
interprets(const char *code)
{
	static void *const labels[] = {&&stop, &&twice, &&more};
	int value = 1, turn = 0;

	for (;; end_turn(turn++)) {
		cells[turn] = value;
		goto *labels[turn == 99 ? 0 : (int)code[turn % 3]];
	twice:
		value = value * 2 % 1009;
		continue;
	more:
		value += 7;
	}
stop:
	return value;
}

KEEP int
throws(int turn)
{
	if (turn % 7 == 3)
		throw turn;
	return turn;
}

KEEP int
catches(int turns)
{
	int sum = 0, grown[turns];

	for (int turn = 0; turn < turns; turn++) {
		try {
			grown[turn] = throws(turn);
		} catch (int thrown) {
			grown[turn] = -thrown;
		}
		cells[turn] = sum += grown[turn / 2];
		end_turn(turn);
	}
	return sum;
}

/* Its label cannot appear twice, so it has only the traced body. */
KEEP void
labelled(void)
{
	__asm__ volatile("only_once: nop");
}

int
main(int argc, char **)
{
	printf("%p\n", cells);
	labelled();
	fprintf(stderr, "%ld ", counts(cells, 99 + argc, 1.5 * argc));
	fprintf(stderr, "%d ", interprets("\1\2\1"));
	fprintf(stderr, "%d\n", catches(99 + argc));
}
