/* Has a variable of every kind of type, and changes them in every way. */
#include <complex.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN = 5, BLUE, INVISIBLE = -1 };
enum access { READ = 1, WRITE = 2, EXECUTE = 4 };

typedef struct point {
	int x, y;
} point;

struct flags {
	unsigned ready : 1;
	int level : 5;
	enum access access : 4;
	uint64_t wide : 40;
};

struct node {
	int key;
	struct node *next;
	char name[8];
	union {
		float real;
		uint32_t bits;
	};
};

struct large {
	long numbers[12];
	double scale;
};

static const char *const words[] = {"zero", "one", "two"};
static int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
static int zeros[300];
static _Thread_local int per_thread = 7;
point origin = {3, -4};
long total;

static int
compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* gdb does not step into a library's callbacks, so this one has no lines. */
static __attribute__((nodebug)) int
compare_unseen(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static int
factorial(int n)
{
	static int calls;

	calls++;
	if (n <= 1)
		return 1;
	return n * factorial(n - 1);
}

static double
weigh(struct large large, point at)
{
	double sum = at.x;

	for (int i = 0; i < 3; i++)
		sum += (double)large.numbers[i] * large.scale;
	return sum;
}

static point
mirror(point from)
{
	point to = {from.y, from.x};

	return to;
}

static struct node *
push(struct node *list, int key)
{
	struct node *node = calloc(1, sizeof(*node));

	node->key = key;
	node->next = list;
	node->real = 0.1F * (float)key;
	snprintf(node->name, sizeof(node->name), "n%d", key);
	return node;
}

static int
scalars(int count)
{
	char letter = 'a', newline = '\n';
	unsigned char high = 200;
	short small = -3;
	uint64_t huge = UINT64_MAX;
	__int128 vast = (__int128)1 << 100;
	bool truth = true;
	float third = 1.0F / 3;
	double pi = 3.14159, big = 1e100;
	long double wide = 0.1L;
	double complex turn = 1.5 + 2.0 * I;
	enum colour colour = GREEN, odd = 9, none = INVISIBLE;
	enum access both = READ | EXECUTE;
	struct flags flags = {1, -7, WRITE, 1ULL << 39};
	int (*order)(const void *, const void *) = compare;
	int row[count];

	for (int i = 0; i < count; i++)
		row[i] = i * i;
	flags.level += row[2];
	per_thread += order(&row[0], &row[1]);
	return flags.level; /* scalars */
}

static size_t
strings(const char *name)
{
	char buffer[40] = "tab\there \"quoted\" \\ \001";
	char repeated[64], line[260];
	const char *null = NULL, *text = words[1];
	char *copy = strdup(name);
	int parsed = 0;
	int sorted[5] = {9, 2, 7, 1, 5};

	memset(repeated, 'x', sizeof(repeated));
	/* NOLINTBEGIN(*-not-null-terminated-result): they are to have none. */
	memcpy(repeated + 20, "gap", 3);
	for (size_t i = 0; i < sizeof(line); i += 26)
		memcpy(line + i, "abcdefghijklmnopqrstuvwxyz", 26);
	/* NOLINTEND(*-not-null-terminated-result) */
	sscanf("42", "%d", &parsed);
	qsort(sorted, 5, sizeof(*sorted), compare_unseen);
	/* NOLINTNEXTLINE(*-realloc-usage): one variable follows the block. */
	copy = realloc(copy, 1 << 18);
	strcat(copy, text);
	size_t length = strlen(copy); /* strings */

	free(copy);
	return length + parsed;
}

int
main(int argc, char **argv)
{
	struct large large = {{1, 2, 3}, 0.5};
	struct node *list = NULL;
	point flipped = mirror(origin);

	for (int key = 1; key <= 3; key++) {
		list = push(list, key * 10);
		total += list->key; /* total */
	}
	(void)list->key; /* This makes no code, so it is no stop. */
	while (list->next != NULL)
		list = list->next;
	zeros[150] = grid[1][2];
	total += factorial(4);
	total += (long)weigh(large, flipped);
	total += scalars(4);
	total += (long)strings(argc > 1 ? argv[1] : "none");
	printf("%ld\n", total); /* end */
	return 0;
}
