#include "state/field_paths.h"

#include <glib.h>
#include <string.h>

enum {
	MEMO_BITS = 12,
	WORDS_MAX = 32,
	DEPTH_MAX = 32,		/* Levels of nesting that are followed. */
	TEMPLATE_WIDTH_MAX = 24 /* A longer name loses its arguments. */
};

/* A name before it is spelled out. Its words are compared as pointers. */
struct path {
	size_t count;
	const char *words[WORDS_MAX];
};

struct fields {
	GHashTable *names; /* By struct path. */
	struct memo {
		struct question question;
		struct field answer;
	} memos[1 << MEMO_BITS];
};

static unsigned
hash_path(const void *key)
{
	const struct path *path = key;
	unsigned hash = 0;

	for (size_t i = 0; i < path->count; i++)
		hash = hash * 31 + g_direct_hash(path->words[i]);
	return hash;
}

static gboolean
paths_equal(const void *left, const void *right)
{
	const struct path *a = left, *b = right;

	return a->count == b->count &&
	    memcmp(a->words, b->words, a->count * sizeof *a->words) == 0;
}

struct fields *
fields_new(void)
{
	struct fields *fields = g_new0(struct fields, 1);

	fields->names =
	    g_hash_table_new_full(hash_path, paths_equal, g_free, NULL);
	return fields;
}

void
fields_free(struct fields *fields)
{
	g_hash_table_unref(fields->names);
	g_free(fields);
}

bool
type_is_same(const struct mt_type *a, const struct mt_type *b)
{
	return a == b ||
	    (a->size == b->size && a->stride == b->stride &&
		strcmp(a->name, b->name) == 0);
}

static const struct mt_type *
last_part(const struct mt_type *type)
{
	while (type != NULL && type->member_count > 0)
		type = type->members[type->member_count - 1].type;
	return type;
}

bool
type_is_open(const struct mt_type *type)
{
	type = last_part(type);
	return type != NULL && type->stride != 0 && type->size <= type->stride;
}

static uint64_t
member_end(const struct mt_type *type, const struct mt_member *member)
{
	bool is_last = member == &type->members[type->member_count - 1];

	return is_last && type_is_open(member->type) ?
	    UINT64_MAX :
	    member->offset + member->size;
}

static bool
member_holds(
    const struct mt_type *type, const struct mt_member *member, uint64_t offset)
{
	return member->offset <= offset && offset < member_end(type, member);
}

uint64_t
type_offset_within(const struct mt_type *type, uint64_t offset,
    const struct mt_type *inner, unsigned depth)
{
	uint64_t found = NOWHERE;

	if (type == NULL || depth > DEPTH_MAX)
		return NOWHERE;
	if (type_is_same(type, inner))
		return offset;
	if (type->stride != 0)
		return type_offset_within(
		    type->element, offset % type->stride, inner, depth + 1);
	for (size_t i = 0; i < type->member_count && found == NOWHERE; i++) {
		const struct mt_member *member = &type->members[i];

		if (member_holds(type, member, offset))
			found = type_offset_within(member->type,
			    offset - member->offset, inner, depth + 1);
	}
	return found;
}

bool
type_encloses(
    const struct mt_type *type, uint64_t offset, const struct mt_type *inner)
{
	return type_offset_within(type, offset, inner, 0) != NOWHERE;
}

/* Whether the bytes are exactly one scalar of a type that is `extent` long. */
static bool
is_scalar_of(const struct mt_type *type, uint64_t extent, uint64_t offset,
    uint64_t size, unsigned depth)
{
	if (type == NULL || depth > DEPTH_MAX)
		return offset == 0 && size == extent;
	if (type->stride != 0)
		return is_scalar_of(type->element, type->stride,
		    offset % type->stride, size, depth + 1);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct mt_member *member = &type->members[i];

		if (member_holds(type, member, offset) &&
		    is_scalar_of(member->type, member->size,
			offset - member->offset, size, depth + 1))
			return true;
	}
	return false;
}

/*
 * How well a member explains the bytes: it has none of them, some, or all; they
 * are one of its scalars; or it has the type that the code took them for.
 */
static int
rate_member(const struct question *q, const struct mt_member *member)
{
	uint64_t offset = q->offset - member->offset;

	if (!member_holds(q->type, member, q->offset))
		return member->offset > q->offset &&
		    member->offset - q->offset < q->size;
	if (q->size > member_end(q->type, member) - q->offset)
		return 1;
	if (q->seen_as != NULL &&
	    type_encloses(member->type, offset, q->seen_as))
		return 4;
	return is_scalar_of(member->type, member->size, offset, q->size, 0) ?
	    3 :
	    2;
}

/* The members that explain the bytes best. Only a union has rivals. */
struct choice {
	const struct mt_member *first, *last;
	size_t count;
};

static struct choice
choose_members(const struct question *q)
{
	struct choice choice = {0};
	int best = 1;

	for (size_t i = 0; i < q->type->member_count; i++) {
		const struct mt_member *member = &q->type->members[i];
		int rating = rate_member(q, member);

		if (rating > best)
			choice.count = 0;
		if (rating < best)
			continue;
		best = rating;
		choice.last = member;
		if (choice.count++ == 0)
			choice.first = member;
	}
	return choice;
}

static void
add_word(struct path *path, const char *word)
{
	if (path->count < WORDS_MAX)
		path->words[path->count++] = word;
}

/* An anonymous member goes by the member at its start, or its end. */
static const char *
member_name(const struct mt_member *member, bool at_end)
{
	while (*member->name == '\0' && member->type != NULL &&
	    member->type->member_count > 0)
		member =
		    &member->type
			 ->members[at_end ? member->type->member_count - 1 : 0];
	if (*member->name == '\0' && member->type != NULL)
		return member->type->name;
	return member->name;
}

static void
add_several(struct path *path, struct choice choice)
{
	bool overlap = choice.first->offset == choice.last->offset;

	add_word(path, ".");
	add_word(path, member_name(choice.first, false));
	add_word(path, !overlap ? ".." : choice.count > 2 ? "|..|" : "|");
	add_word(path, member_name(choice.last, true));
}

/* Moves the question into one member. Returns false if there is none. */
static bool
enter_member(struct path *path, struct question *q)
{
	struct choice choice = choose_members(q);
	bool is_whole = q->offset == 0 && q->size >= q->type->size &&
	    choice.count == q->type->member_count;

	if (choice.count > 1 && !(is_whole && choice.last->offset > 0))
		add_several(path, choice);
	if (choice.count != 1)
		return false;

	const struct mt_member *member = choice.first;

	if (*member->name != '\0' ||
	    (member->type != NULL && member->type->member_count == 0)) {
		add_word(path, ".");
		add_word(path, member_name(member, false));
	}
	q->offset -= MIN(q->offset, member->offset);
	q->type = member->type;
	return true;
}

/* Moves the question into an element. Several elements count as a whole one. */
static void
enter_element(struct question *q)
{
	uint64_t stride = q->type->stride;

	q->offset %= stride;
	if (q->size > stride - q->offset) {
		q->offset = 0;
		q->size = stride;
	}
	q->type = q->type->element;
}

static bool
has_overlaps(const struct mt_type *type)
{
	return type->member_count > 1 &&
	    type->members[0].offset == type->members[1].offset;
}

/* All the bytes of an array of scalars have one name. */
static void
widen(struct field *field, uint64_t start, const struct question *q,
    bool is_at_end)
{
	uint64_t size = is_at_end && type_is_open(q->type) ?
	    UINT64_MAX - start :
	    q->type->size;

	if (q->offset < size && q->size <= size - q->offset)
		*field = (struct field){.low = start, .high = start + size};
}

/* The C library's locks, conditions and semaphores have no fields for users. */
static bool
is_opaque(const struct mt_type *type)
{
	return has_overlaps(type) &&
	    strcmp(type->members[type->member_count - 1].name, "__align") == 0;
}

static void
find_path(struct path *path, struct question q, struct field *field)
{
	uint64_t offset = q.offset;
	bool is_plain = true, is_last = true;

	add_word(path, *q.type->name != '\0' ? q.type->name : q.variable);
	for (int depth = 0; q.type != NULL && depth < DEPTH_MAX; depth++) {
		uint64_t start = offset - q.offset;

		if (q.type->stride == 0) {
			is_plain &= !has_overlaps(q.type);
			is_last &= q.type->member_count != 0 &&
			    q.offset >=
				q.type->members[q.type->member_count - 1]
				    .offset;
			if (is_opaque(q.type) || !enter_member(path, &q))
				return;
			continue;
		}
		if (q.type->element == NULL && is_plain)
			widen(field, start, &q, is_last);
		is_plain &=
		    q.size <= q.type->stride - q.offset % q.type->stride;
		is_last = false;
		add_word(path, "[]");
		enter_element(&q);
	}
}

static const char *
spell(const struct path *path)
{
	g_autoptr(GString) name = g_string_new(NULL);

	for (size_t i = 0; i < path->count; i++) {
		const char *word = path->words[i];
		const char *arguments = strchr(word, '<');

		if (arguments != NULL && strlen(word) > TEMPLATE_WIDTH_MAX)
			g_string_append_printf(
			    name, "%.*s<...>", (int)(arguments - word), word);
		else
			g_string_append(name, word);
	}
	return g_intern_string(name->str);
}

static struct field
work_out(struct fields *fields, const struct question *q)
{
	struct field field = field_exactly(NULL, q->offset, q->size);
	struct path path;

	if (q->seen_as != NULL &&
	    !type_encloses(q->type, q->offset, q->seen_as))
		return field;
	path.count = 0;
	if (q->type != NULL)
		find_path(&path, *q, &field);
	else
		add_word(&path, q->variable);
	field.name = g_hash_table_lookup(fields->names, &path);
	if (field.name == NULL) {
		field.name = spell(&path);
		g_hash_table_insert(fields->names,
		    g_memdup2(&path, sizeof path), (void *)field.name);
	}
	return field;
}

struct field
field_at(struct fields *fields, struct question q)
{
	uint64_t hash = (uintptr_t)q.type + 3 * (uintptr_t)q.seen_as +
	    (uintptr_t)q.variable + q.offset + (q.size << 20);
	struct memo *memo =
	    &fields->memos[hash * UINT64_C(0x9e3779b97f4a7c15) >>
		(64 - MEMO_BITS)];

	if (memcmp(&memo->question, &q, sizeof q) != 0)
		*memo = (struct memo){q, work_out(fields, &q)};
	return memo->answer;
}
