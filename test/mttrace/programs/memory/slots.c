/* Two arrays that are never live together, and so share a slot. */
static __attribute__((noinline)) int
peek(const volatile int *numbers)
{
	return numbers[0] + numbers[1];
}

int
main(int argc, char **argv)
{
	int total = 0;

	(void)argv;
	for (int round = 0; round < argc + 2; round++) {
		{
			volatile int small[4];

			small[0] = small[argc] = 0;
			total += peek(small);
		}
		{
			volatile int large[64];

			large[0] = large[argc] = large[argc + 40] = 0;
			total += peek(large);
		}
	}
	return total;
}
