/* Shares a variable with a thread that only pool_library.c synchronises with.
 */
void run_elsewhere(void (*)(void));

int total;

static void
add(void)
{
	total++;
}

int
main(void)
{
	for (int i = 0; i < 3; i++) {
		total++;
		run_elsewhere(add);
	}
	return total != 6;
}
