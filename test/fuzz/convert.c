/*
 * usage: convert loose|packed|SEED <TRACE >RESULT
 *
 * Makes a loose trace for the fuzzer, with its logs unpacked or not. Given a
 * number, it makes a trace with a few wrong bytes and right checksums.
 */
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "loose.h"

static void
write_mutant(const uint8_t *trace, size_t size, unsigned seed)
{
	char *loose;
	size_t loose_size;
	FILE *memory = open_memstream(&loose, &loose_size);

	write_loose(memory, trace, size, 0);
	fclose(memory);
	srandom(seed);
	for (unsigned i = 0; i <= seed % 4; i++) {
		size_t at = sizeof(struct file_header) +
		    random() % (loose_size - sizeof(struct file_header));

		loose[at] ^= (char)(1 << random() % 8);
	}
	write_sealed(stdout, (const uint8_t *)loose, loose_size);
	free(loose);
}

int
main(int argc, char **argv)
{
	static uint8_t trace[16 << 20];
	size_t size = fread(trace, 1, sizeof(trace), stdin);

	if (argc != 2)
		return 2;
	if (strcmp(argv[1], "loose") == 0 || strcmp(argv[1], "packed") == 0)
		write_loose(
		    stdout, trace, size, strcmp(argv[1], "packed") == 0);
	else
		write_mutant(trace, size, strtoul(argv[1], NULL, 10));
	return 0;
}
