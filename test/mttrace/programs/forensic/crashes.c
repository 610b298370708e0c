/* Crashes whose causes lie elsewhere. */
#include <sys/mman.h>

#include <assert.h>
#include <pthread.h>

#include "common.h"

struct node {
	long key;
	struct node *next;
};

struct node *head, *spare, *copies[2];
long table[16], position, divisor = 1;

OPAQUE struct node *
new_node(struct node *next)
{
	struct node *node = malloc(sizeof(*node)); /* allocation */

	node->key = 1;
	node->next = next;
	return node;
}

OPAQUE long
sum_keys(int count)
{
	const struct node *node = head;
	long sum = 0;

	for (; count-- > 0; node = node->next)
		sum += node->key;
	return sum;
}

OPAQUE void *
cut_list(void *next)
{
	head->next->next = next; /* cut */
	return NULL;
}

OPAQUE long
null(long next)
{
	head = new_node(new_node(new_node(NULL)));
	cut_list((void *)next);
	return sum_keys(3);
}

OPAQUE long
other_thread(long next)
{
	pthread_t thread;

	head = new_node(new_node(new_node(NULL)));
	pthread_create(&thread, NULL, cut_list, (void *)next);
	pthread_join(thread, NULL);
	return sum_keys(3);
}

OPAQUE void
release(struct node *node)
{
	free(node); /* release */
}

/* The allocator keeps a link of its own in the first word of a freed block. */
OPAQUE long
use_after_free(long count)
{
	head = new_node(NULL);
	head->next = head;
	release(head);
	return sum_keys(count);
}

OPAQUE long
double_free(long unused)
{
	head = new_node(NULL);
	release(head);
	release(head);
	return unused;
}

OPAQUE long
unmapped(long unused)
{
	head = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap(head, 4096); /* unmapping */
	return sum_keys(1) + unused;
}

OPAQUE void
spoil(long bits)
{
	spare = (struct node *)bits; /* spoiling */
}

OPAQUE void
copy(struct node **to, struct node *const *from)
{
	*to = *from;
}

OPAQUE long
copied(long bits)
{
	spoil(bits);
	copy(&copies[0], &spare);
	copy(&copies[1], &copies[0]);
	copy(&head, &copies[1]);
	return sum_keys(1);
}

OPAQUE long
look_up(void)
{
	return table[position];
}

OPAQUE long
wild_index(long index)
{
	position = index; /* indexing */
	return look_up();
}

OPAQUE long
divide(long number)
{
	return number / divisor;
}

OPAQUE long
division(long zero)
{
	divisor = zero; /* zeroing */
	return divide(100);
}

OPAQUE void
insist(void)
{
	assert(position < 16);
}

OPAQUE long
assertion(long index)
{
	position = index; /* overstepping */
	insist();
	return 0;
}

struct button {
	char label[8];
	long (*press)(long);
} button = {"", divide};

OPAQUE void
relabel(const char *label)
{
	strcpy(button.label, label); /* relabelling */
}

OPAQUE long
callback(long number)
{
	relabel("a longer label");
	return 1 + button.press(number);
}

OPAQUE long
recursion(long depth)
{
	volatile long frame[64];

	frame[0] = depth;
	return depth < 0 ? 0 : recursion(depth + 1) + frame[0];
}

int
main(int argc, char **argv)
{
	static const struct scene scenes[] = {{"null", null},
	    {"thread", other_thread}, {"freed", use_after_free},
	    {"twice", double_free}, {"unmapped", unmapped}, {"copied", copied},
	    {"index", wild_index}, {"division", division},
	    {"assertion", assertion}, {"callback", callback},
	    {"recursion", recursion}};

	return play(scenes, argc, argv);
}
