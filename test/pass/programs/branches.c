/* Takes each way out of an `if` and of a `switch`. */
static volatile int cell;

__attribute__((noinline)) static void
choose(int n)
{
	if (n == 0) {
		__asm__ volatile("nop");
		return;
	}
	switch (n + cell) {
	case 1:
		cell = 0;
		break;
	case 7:
		__asm__ volatile("nop");
		break;
	default:
		__asm__ volatile("nop; nop");
	}
}

int
main(int argc, char **argv)
{
	(void)argv;
	choose(argc - 1);
	choose(argc);
	choose(argc + 6);
	choose(argc + 8);
	return 0;
}
