/* Compresses and restores made-up text with zlib. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

enum { WORDS = 4096, WORD_SIZE = 12, BYTES_PER_SCALE = 300000 };

static unsigned
next_random(void)
{
	static unsigned state = 1;

	state = state * 1664525 + 1013904223;
	return state >> 16;
}

static void
make_text(unsigned char *text, size_t size)
{
	static char words[WORDS][WORD_SIZE];

	for (int i = 0; i < WORDS; i++)
		for (unsigned j = 2 + next_random() % (WORD_SIZE - 3);
		    j-- != 0;)
			words[i][j] = (char)('a' + next_random() % 26);
	for (size_t at = 0; at + WORD_SIZE < size; text[at++] = ' ') {
		const char *word =
		    words[next_random() % (1 + next_random() % WORDS)];

		while (*word != '\0')
			text[at++] = *word++;
	}
}

int
main(int argc, char **argv)
{
	uLong size =
	    BYTES_PER_SCALE * (argc > 1 ? strtoul(argv[1], NULL, 10) : 10);
	uLong packed_size = compressBound(size);
	unsigned char *text = calloc(size, 1), *packed = malloc(packed_size);

	make_text(text, size);
	compress(packed, &packed_size, text, size);
	uncompress(text, &size, packed, packed_size);
	printf("%lu %lx\n", packed_size, crc32(0, text, size));
	free(text);
	free(packed);
	return 0;
}
