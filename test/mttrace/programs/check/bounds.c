/* Overruns of blocks, variables and members. */
#include <alloca.h>
#include <fcntl.h>
#include <unistd.h>
#include <wchar.h>

#include "scene.h"

struct account {
	int id;
	char name[8];
	int codes[4];
	long balance;
};

struct vector {
	int *items;
	size_t count;
};

static int before[10], table[10], after[10];
static char label[8];
static struct account ledger;
static _Thread_local int per_thread[10];

static const char *
text(void)
{
	return wrong ? "12345678" : "1234567";
}

static void *
zeros(size_t size)
{
	void *block = calloc(1, size);

	keep(block);
	return block;
}

static void
finish(void *block)
{
	keep(block);
	free(block);
}

APART static void
fill(int *items, int count)
{
	for (int i = 0; i < count; i++)
		/* heap_in_callee stack_in_callee member_in_callee */
		items[i] = i;
}

APART static void
fill_vector(const struct vector *vector)
{
	for (size_t i = 0; i < vector->count; i++)
		vector->items[i] = 1; /* stack_by_pointer global_by_pointer */
}

SCENE(heap_store, "overrun")
{
	int *items = malloc(10 * sizeof(*items));

	for (int i = 0; i < 10 + wrong; i++)
		items[i] = i; /* heap_store */
	finish(items);
}

SCENE(heap_load, "overrun")
{
	char *bytes = zeros(13);

	sink = (unsigned char)bytes[12 + wrong]; /* heap_load */
	free(bytes);
}

SCENE(heap_before, "overrun")
{
	int *items = zeros(40);

	sink = items[-wrong]; /* heap_before */
	free(items);
}

SCENE(heap_straddle, "overrun")
{
	char *bytes = zeros(14);
	int word;

	memcpy(&word, bytes + 10 + wrong, sizeof(word)); /* heap_straddle */
	sink = word;
	free(bytes);
}

SCENE(heap_wrong_sizeof, "overrun")
{
	struct account *account = zeros(wrong ? 32 : sizeof(*account));

	account->balance = 1; /* heap_wrong_sizeof */
	finish(account);
}

SCENE(heap_in_callee, "overrun")
{
	int *items = malloc(40);

	fill(items, 10 + wrong);
	finish(items);
}

SCENE(heap_into_neighbour, "overrun")
{
	char *first = calloc(1, 40), *second = zeros(40);

	keep(first);
	first[wrong ? second - first + 8 : 8] = 1; /* heap_into_neighbour */
	finish(first);
	finish(second);
}

APART static void
set_item(const struct vector *vector, long index)
{
	vector->items[index] = 1; /* heap_far_by_pointer */
}

SCENE(heap_far_by_pointer, "overrun")
{
	struct vector vector = {zeros(40), 10};
	int *second = zeros(40);

	keep(&vector);
	set_item(&vector, wrong ? second - vector.items + 2 : 2);
	finish(vector.items);
	finish(second);
}

SCENE(heap_large, "overrun")
{
	char *bytes = zeros(1 << 20);

	bytes[(1 << 20) - 1 + wrong] = 1; /* heap_large */
	finish(bytes);
}

SCENE(heap_shrunk, "overrun")
{
	char *bytes = realloc(zeros(64), 20);

	keep(bytes);
	bytes[19 + wrong] = 1; /* heap_shrunk */
	finish(bytes);
}

SCENE(heap_empty, "overrun")
{
	char *bytes = zeros(!wrong);

	bytes[0] = 1; /* heap_empty */
	finish(bytes);
}

SCENE(heap_strcpy, "overrun")
{
	char *copy = malloc(8);

	strcpy(copy, text()); /* heap_strcpy */
	finish(copy);
}

APART static char *
copy_of(const char *original)
{
	char *copy = malloc(strlen(original) + !wrong);

	return strcpy(copy, original); /* heap_one_cause */
}

/* Its callers, and those who read the copies, get no reports of their own. */
SCENE(heap_one_cause, "overrun")
{
	char *first = copy_of(text()), *second = copy_of(text() + 1);

	sink = strlen(first);
	sink = strlen(second);
	finish(first);
	finish(second);
}

SCENE(heap_strcat, "overrun")
{
	char *copy = zeros(10);

	strcpy(copy, "ab");
	strcat(copy, text()); /* heap_strcat */
	finish(copy);
}

SCENE(heap_sprintf, "overrun")
{
	char *copy = malloc(9);

	sprintf(copy, "%d%s", wrong, text()); /* heap_sprintf */
	finish(copy);
}

SCENE(heap_wcscpy, "overrun")
{
	wchar_t *copy = malloc(4 * sizeof(*copy));

	wcscpy(copy, wrong ? L"abcd" : L"abc"); /* heap_wcscpy */
	finish(copy);
}

SCENE(heap_memcpy_source, "overrun")
{
	char *from = zeros(20), to[32];

	memcpy(to, from, 20 + wrong); /* heap_memcpy_source */
	keep(to);
	free(from);
}

SCENE(heap_unterminated, "overrun")
{
	char *name = zeros(8);

	strncpy(name, text(), 8);
	sink = strlen(name); /* heap_unterminated */
	free(name);
}

SCENE(heap_read_call, "overrun")
{
	char *bytes = malloc(20);
	int fd = open("/dev/zero", O_RDONLY);

	sink = read(fd, bytes, 20 + wrong); /* heap_read_call */
	close(fd);
	finish(bytes);
}

SCENE(stack_store, "overrun")
{
	int items[10];

	items[9 + wrong] = 1; /* stack_store */
	keep(items);
}

SCENE(stack_before, "overrun")
{
	char bytes[16] = "", *start = bytes - wrong;

	keep(bytes);
	sink = (unsigned char)start[0]; /* stack_before */
}

SCENE(stack_strcpy, "overrun")
{
	char name[8];

	strcpy(name, text()); /* stack_strcpy */
	keep(name);
}

SCENE(stack_in_callee, "overrun")
{
	int items[10];

	fill(items, 10 + wrong);
	keep(items);
}

SCENE(stack_by_pointer, "overrun")
{
	int items[10];
	struct vector vector = {items, 10 + wrong};

	keep(&vector);
	fill_vector(&vector);
}

SCENE(stack_alloca, "overrun")
{
	char *bytes = alloca(20 + sink);

	memset(bytes, 1, 20 + wrong); /* stack_alloca */
	keep(bytes);
}

SCENE(stack_variable_length, "overrun")
{
	int count = 5 + sink, items[count];

	for (int i = 0; i < count + wrong; i++)
		items[i] = i; /* stack_variable_length */
	keep(items);
}

SCENE(global_store, "overrun")
{
	keep(before);
	keep(after);
	table[9 + wrong] = 1; /* global_store */
	keep(table);
}

SCENE(global_far, "overrun")
{
	keep(table);
	sink = table[wrong * 40]; /* global_far */
}

SCENE(global_strcpy, "overrun")
{
	strcpy(label, text()); /* global_strcpy */
	keep(label);
}

SCENE(global_by_pointer, "overrun")
{
	struct vector vector = {table, 10 + wrong};

	keep(&vector);
	fill_vector(&vector);
}

SCENE(global_literal, "overrun")
{
	char copy[32];

	memcpy(copy, "short", 6 + 4 * wrong); /* global_literal */
	keep(copy);
}

SCENE(thread_local_store, "overrun")
{
	per_thread[9 + wrong] = 1; /* thread_local_store */
	keep(per_thread);
}

SCENE(member_index, "overrun")
{
	struct account *account = zeros(sizeof(*account));

	account->name[7 + wrong] = 'x'; /* member_index */
	finish(account);
}

SCENE(member_loop, "overrun")
{
	for (int i = 0; i < 4 + wrong; i++)
		ledger.codes[i] = i; /* member_loop */
	keep(&ledger);
}

SCENE(member_strcpy, "overrun")
{
	struct account *account = zeros(sizeof(*account));

	strcpy(account->name, text()); /* member_strcpy */
	finish(account);
}

SCENE(member_first_strcpy, "overrun")
{
	struct user {
		char name[8];
		int is_admin;
	} *user = zeros(sizeof(*user));

	strcpy(user->name, text()); /* member_first_strcpy */
	sink = user->is_admin;
	finish(user);
}

SCENE(member_memcpy, "overrun")
{
	struct account account = {0};

	/* member_memcpy */
	memcpy(account.name, "0123456789abc", 8 + 4 * wrong);
	keep(&account);
}

SCENE(member_in_callee, "overrun")
{
	struct account account = {0};

	fill(account.codes, 4 + wrong);
	keep(&account);
}

APART static void
copy_text(char *to, const char *from)
{
	while (*from != '\0')
		*to++ = *from++; /* member_by_pointer */
}

/* Code may fill a whole structure byte by byte. */
SCENE(member_by_pointer, "overrun")
{
	static struct record {
		char name[8];
		int size, flags;
	} record;
	char *volatile start = record.name;

	copy_text(start, wrong ? "0123456789" : "0123456789abcdef");
	keep(&record);
}

/* The address of a first member is also that of its structure. */
SCENE(member_first_memcpy, "overrun")
{
	struct header {
		char magic[4];
		int size, flags;
	} header = {"", 1, 2}, *copy = zeros(sizeof(*copy));

	memcpy(copy, &header, 8 + sink);
	/* member_first_memcpy */
	memcpy(copy->magic, "12345", 4 + wrong);
	finish(copy);
}

/* A last member may be longer than it was declared. */
SCENE(member_trailing, "overrun")
{
	struct message {
		int length;
		char body[4];
	} *message = zeros(sizeof(*message) + 12);

	for (int i = 0; i < 16 + wrong; i++)
		message->body[i] = i; /* member_trailing */
	finish(message);
}
