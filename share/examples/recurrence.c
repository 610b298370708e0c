/* Four loops over arrays. Which could run in parallel? `mttrace loops` says. */
#include <stdio.h>

#define SIZE 100

static double grid[SIZE][SIZE], series[SIZE];

int
main(void)
{
	double sum = 0;

	for (int column = 0; column < SIZE; column++)
		for (int row = 1; row < SIZE; row++)
			grid[row][column] = grid[row - 1][column] + column;
	for (int i = 4; i < SIZE; i++)
		series[i] = series[i - 4] + grid[i][i];
	for (int i = 0; i < SIZE; i++)
		sum += series[i];
	printf("%g\n", sum);
	return 0;
}
