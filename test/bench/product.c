/* The textbook product of two matrices, whose inner loop is a plain sum. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };

static double a[N][N], b[N][N], c[N][N];

int
main(int argc, char **argv)
{
	int rounds = argc > 1 ? atoi(argv[1]) : 10;

	for (int i = 0; i < N * N; i++) {
		a[i / N][i % N] = i % 7;
		b[i / N][i % N] = i % 5;
	}
	while (rounds-- > 0)
		for (int i = 0; i < N; i++)
			for (int j = 0; j < N; j++)
				for (int k = 0; k < N; k++)
					c[i][j] += a[i][k] * b[k][j];
	printf("%.6g\n", c[N / 2][N / 3]);
	return 0;
}
