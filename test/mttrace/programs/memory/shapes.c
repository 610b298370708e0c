/*
 * usage: shapes SCENE
 * Each scene uses one structure, most of them badly arranged. With -DADVISED,
 * those come from advised.h instead.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART static __attribute__((noinline))

enum { COUNT = 4000, ROUNDS = 10 };

#ifdef ADVISED
#include "advised.h"
#else
struct particle {
	char is_alive;
	double x;
	char name[60];
	short charge;
	double speed;
	void (*hooks[6])(struct particle *, const char *const *);
	int hits;
	union {
		long id;
		float weight;
	};
};

struct node {
	char is_red;
	struct node *next;
	char is_leaf;
	long spare[5];
	unsigned is_seen : 1, depth : 7;
	long key;
	long history[4];
	short tag;
};

struct message {
	int length;
	char route[100];
	int kind;
	char text[];
};
#endif

struct pair {
	long key, value;
};

struct header {
	int magic, version;
};

struct circle {
	int kind;
	long radius;
};

struct square {
	int kind;
	float side;
};

struct span {
	long first, last, owner;
};

struct tallies {
	_Alignas(64) volatile long sent;
	volatile long received;
};

struct particle particles[COUNT];
struct pair pairs[COUNT];
struct span span;
struct tallies tallies;

APART void
bump(int *counter)
{
	++*(volatile int *)counter;
}

APART long
move_particles(void)
{
	for (int round = 0; round < ROUNDS; round++)
		for (int n = 0; n < COUNT; n++) {
			struct particle *particle = &particles[n * 997 % COUNT];

			particle->x += particle->speed + particle->is_alive;
			bump(&particle->hits);
		}
	return 0;
}

APART long
walk_nodes(void)
{
	struct node *head = NULL;
	long sum = 0;

	for (int n = 0; n < COUNT; n++) {
		struct node *node = malloc(sizeof(*node));

		memset(node, n, sizeof(*node));
		node->next = head;
		head = node;
	}
	for (int round = 0; round < ROUNDS; round++)
		for (volatile struct node *node = head; node != NULL;
		    node = node->next)
			sum += node->key + node->depth;
	return sum;
}

APART long
read_messages(void)
{
	static struct message *messages[COUNT];
	long sum = 0;

	for (int n = 0; n < COUNT; n++)
		messages[n] = calloc(1, sizeof(struct message) + 40);
	for (int n = 0; n < ROUNDS * COUNT; n++) {
		volatile struct message *message = messages[n * 997 % COUNT];

		sum += message->length + message->kind + message->text[n % 4];
	}
	return sum;
}

APART long
sum_pairs(void)
{
	long sum = 0;

	for (int n = 0; n < ROUNDS * COUNT; n++) {
		volatile struct pair *pair = &pairs[n % COUNT];

		sum += pair->key + pair->value;
	}
	return sum;
}

APART int
kind_of(const struct square *square)
{
	return square->kind;
}

__attribute__((noinline)) void
clear(void *bytes, size_t size)
{
	memset(bytes, 0, size);
}

APART long
expose(void)
{
	struct header header = {.magic = getpid(), .version = 1};
	struct circle *circle = malloc(sizeof(*circle));

	*(volatile long *)&circle->radius = 1;
	circle->kind = header.magic;
	span.owner = header.magic;
	clear(&span, offsetof(struct span, owner));
	return write(open("/dev/null", O_WRONLY), &header, sizeof(header)) +
	    kind_of((struct square *)circle);
}

static void *
receive(void *unused)
{
	for (int n = 0; n < COUNT; n++)
		tallies.received++;
	return unused;
}

APART long
count_together(void)
{
	pthread_t other;

	pthread_create(&other, NULL, receive, NULL);
	for (int n = 0; n < COUNT; n++)
		tallies.sent++;
	return pthread_join(other, NULL);
}

int
main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long (*play)(void);
	} scenes[] = {{"particle", move_particles}, {"node", walk_nodes},
	    {"message", read_messages}, {"pair", sum_pairs},
	    {"outside", expose}, {"tallies", count_together}};

	for (size_t n = 0; n < sizeof(scenes) / sizeof(*scenes); n++)
		if (strcmp(argv[argc - 1], scenes[n].name) == 0)
			scenes[n].play();
	return 0;
}
