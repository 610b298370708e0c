/* A unit that first runs late in rounds.c. */
volatile long late_table[64];

void
late(void)
{
	for (int i = 0; i < 64; i++)
		late_table[i] = i;
}
