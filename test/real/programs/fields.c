/*
 * usage: mttrace dump --kind=load,store TRACE | fields TRACE
 * Compares the field that mttrace names for each access with the type that the
 * access was compiled with. Prints how many had a type, how many of those got
 * no field, and how many got one that is not in that type at that offset.
 */
#define _GNU_SOURCE
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#include <mttrace.h>

enum { SHOWN_MAX = 10 };

static unsigned long typed, unnamed, wrong;

static bool
has_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = text; (at = strstr(at + 1, word)) != NULL;)
		if (strchr(".|(", at[-1]) != NULL && at[length] != '_' &&
		    !isalnum((unsigned char)at[length]))
			return true;
	return false;
}

/* Whether the field has a member of `type` that lies at those bytes. */
static bool
names_member(const char *field, const struct mt_type *type, uint64_t offset,
    uint64_t size)
{
	for (size_t n = 0; type != NULL && n < type->member_count; n++) {
		const struct mt_member *member = &type->members[n];
		bool is_trailing = n + 1 == type->member_count &&
		    member->type != NULL && member->type->stride != 0;
		uint64_t within =
		    offset > member->offset ? offset - member->offset : 0;

		if (offset + size <= member->offset ||
		    (within >= member->size && !is_trailing))
			continue;
		if (*member->name != '\0' ?
			has_word(field, member->name) :
			names_member(field, member->type, within, size))
			return true;
	}
	return false;
}

static void
compare(const char *line, const struct mt_site *site, uint64_t size)
{
	const char *target = strstr(line, " B  ");
	const char *field = target != NULL ? strchr(target, '(') : NULL;

	if (site->type == NULL ||
	    (site->type_offset == 0 && size >= site->type->size))
		return;
	typed++;
	if (target != NULL &&
	    names_member(target, site->type, site->type_offset, size))
		return;
	/* A virtual base is not listed as a member, so only its class is named.
	 */
	if (field == NULL || strstr(field, "<...>)") != NULL)
		unnamed++;
	else if (wrong++ < SHOWN_MAX)
		fprintf(stderr, "%s+%lu: %s", site->type->name,
		    site->type_offset, line);
}

/* Skips the lines that are not of accesses, such as headings. */
static const char *
next_access(const struct mt_event *event)
{
	static char *line;
	static size_t capacity;
	char address[32];

	snprintf(address, sizeof(address), " 0x%lx ", event->address);
	while (getline(&line, &capacity, stdin) > 0)
		if (strstr(line, address) != NULL)
			return line;
	errx(1, "the dump has no access to%s", address);
}

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();
	const struct mt_batch *batch;

	if (!mt_add(reader, argv[argc - 1]))
		errx(1, "%s", mt_error(reader));
	mt_start(reader, MT_WANT_ACCESSES);
	while (mt_next(reader, &batch) > 0)
		for (size_t n = 0; n < batch->count; n++) {
			const struct mt_event *event = &batch->events[n];

			compare(next_access(event),
			    mt_program(reader)->sites[event->site],
			    event->size);
		}
	printf("%lu %lu %lu\n", typed, unnamed, wrong);
	mt_close(reader);
	return 0;
}
