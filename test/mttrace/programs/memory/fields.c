/* Each function stores to fields whose names the tests know. */
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define SET(lvalue, value) (*(volatile __typeof__(lvalue) *)&(lvalue) = (value))

struct point {
	int x, y;
};

typedef struct {
	char name[16];
	struct point corners[4];
	union {
		char small;
		double large;
	} as;
	volatile unsigned ready : 1, busy : 1;
	struct {
		long inner;
	};
} shape;

struct packet {
	long length;
	short words[];
};

shape shapes[3];
struct {
	long first, second;
} nameless;
static struct counts {
	long hits, misses;
} split;
long plain, numbers[8];
_Alignas(8) char pool[64];
int one = 1;

static KEEP void
escape(void *pointer)
{
	__asm__ volatile("" : : "r"(pointer) : "memory");
}

static KEEP void *
wrapper(size_t size)
{
	void *block = malloc(size);

	escape(block);
	return block;
}

KEEP void
in_globals(void)
{
	SET(shapes[one].corners[one + 1].y, 1);
	SET(shapes[2].as.large, 1);
	SET(shapes[0].inner, 1);
	shapes[one].busy = 1;
	SET(nameless.second, 1);
	SET(plain, 1);
	SET(numbers[one], 1);
	split.misses += one;
}

KEEP void
in_locals(void)
{
	struct point corner;
	long counter;

	SET(corner.y, 1);
	SET(counter, 1);
	escape(&corner);
	escape(&counter);
}

KEEP void
in_heap(void)
{
	shape *many = wrapper(5 * sizeof *many);
	struct packet *packet = wrapper(sizeof *packet + 64);

	for (int n = 0; n < 5; n++)
		SET(many[n].corners[one].x, 1);
	SET(packet->words[20 * one], 1);
	free(many);
	free(packet);
}

KEEP void
in_pool(void)
{
	struct point *point = (struct point *)&pool[8 * one];

	point->y = 1;
}

KEEP void
as_bytes(void *bytes, size_t length)
{
	memset(bytes, 1, length);
	escape(bytes);
}

KEEP void
through_bytes(void)
{
	shape *item = wrapper(sizeof *item);

	SET(item->inner, 1);
	as_bytes(item->name, 4 * one);
	as_bytes(item->name, 20 * one);
	as_bytes(item, sizeof *item * one);
	free(item);
}

int
main(void)
{
	in_globals();
	in_locals();
	in_heap();
	in_pool();
	through_bytes();
	return split.misses + split.hits++ != 1;
}
