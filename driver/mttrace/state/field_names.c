/*
 * An object's own type knows most: the whole path to a field, and where an
 * overflow lands. It is used whenever it has, at that address, the type that
 * the code took it for. Otherwise, as in a pool of bytes, the code is believed.
 */
#include "state/field_names.h"

#include <glib.h>
#include <string.h>

enum {
	MEMO_BITS = 12,
	MOST_WORDS = 32,
	DEEPEST = 32,	      /* Levels of nesting that are followed. */
	LONGEST_TEMPLATE = 24 /* A longer name loses its arguments. */
};

/* A name before it is spelled out. Its words are compared as pointers. */
struct path {
	size_t count;
	const char *words[MOST_WORDS];
};

struct question {
	const struct mt_type *type;
	const struct mt_type *seen_as; /* Must lie there, unless NULL. */
	const char *variable;	       /* For a type with no name. */
	uint64_t offset, size;
};

struct fields {
	GHashTable *names; /* By struct path. */
	struct memo {
		struct question question;
		const char *answer;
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

/* Each unit has its own description of a type. */
static bool
is_same_type(const struct mt_type *a, const struct mt_type *b)
{
	return a == b ||
	    (a->size == b->size && a->stride == b->stride &&
		strcmp(a->name, b->name) == 0);
}

/* Whether it is, or ends in, an array of unknown length. */
static bool
is_open(const struct mt_type *type)
{
	while (type != NULL && type->member_count > 0)
		type = type->members[type->member_count - 1].type;
	return type != NULL && type->stride != 0 && type->size == 0;
}

static uint64_t
member_end(const struct mt_type *type, const struct mt_member *member)
{
	bool is_last = member == &type->members[type->member_count - 1];

	return is_last && is_open(member->type) ? UINT64_MAX :
						  member->offset + member->size;
}

static bool
member_holds(
    const struct mt_type *type, const struct mt_member *member, uint64_t offset)
{
	return member->offset <= offset && offset < member_end(type, member);
}

/* Whether the byte at `offset` in a type belongs to an `inner`. */
static bool
encloses(const struct mt_type *type, uint64_t offset,
    const struct mt_type *inner, unsigned depth)
{
	if (type == NULL || depth > DEEPEST)
		return false;
	if (is_same_type(type, inner))
		return true;
	if (type->stride != 0)
		return encloses(
		    type->element, offset % type->stride, inner, depth + 1);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct mt_member *member = &type->members[i];

		if (member_holds(type, member, offset) &&
		    encloses(member->type, offset - member->offset, inner,
			depth + 1))
			return true;
	}
	return false;
}

/* Whether the bytes are exactly one scalar of a type that is `extent` long. */
static bool
is_scalar_of(const struct mt_type *type, uint64_t extent, uint64_t offset,
    uint64_t size, unsigned depth)
{
	if (type == NULL || depth > DEEPEST)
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
	if (q->seen_as != NULL && encloses(member->type, offset, q->seen_as, 0))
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
	if (path->count < MOST_WORDS)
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

static void
find_path(struct path *path, struct question q)
{
	add_word(path, *q.type->name != '\0' ? q.type->name : q.variable);
	for (int depth = 0; q.type != NULL && depth < DEEPEST; depth++) {
		if (q.type->stride != 0) {
			add_word(path, "[]");
			enter_element(&q);
		} else if (!enter_member(path, &q)) {
			return;
		}
	}
}

static const char *
spell(const struct path *path)
{
	g_autoptr(GString) name = g_string_new(NULL);

	for (size_t i = 0; i < path->count; i++) {
		const char *word = path->words[i];
		const char *arguments = strchr(word, '<');

		if (arguments != NULL && strlen(word) > LONGEST_TEMPLATE)
			g_string_append_printf(
			    name, "%.*s<...>", (int)(arguments - word), word);
		else
			g_string_append(name, word);
	}
	return g_intern_string(name->str);
}

static const char *
work_out(struct fields *fields, const struct question *q)
{
	struct path path;

	if (q->seen_as != NULL && !encloses(q->type, q->offset, q->seen_as, 0))
		return NULL;
	path.count = 0;
	if (q->type != NULL)
		find_path(&path, *q);
	else
		add_word(&path, q->variable);

	const char *name = g_hash_table_lookup(fields->names, &path);

	if (name == NULL) {
		name = spell(&path);
		g_hash_table_insert(
		    fields->names, g_memdup2(&path, sizeof path), (void *)name);
	}
	return name;
}

/* NULL if the type has no `seen_as` there. */
static const char *
answer(struct fields *fields, struct question q)
{
	/* An array of named records goes by the record's name alone. */
	if (q.type != NULL && q.type->stride != 0) {
		const struct mt_type *array = q.type;

		enter_element(&q);
		if (q.type == NULL || *q.type->name == '\0')
			q.type = array;
	}

	uint64_t hash = (uintptr_t)q.type + 3 * (uintptr_t)q.seen_as +
	    (uintptr_t)q.variable + q.offset + (q.size << 20);
	struct memo *memo =
	    &fields->memos[hash * UINT64_C(0x9e3779b97f4a7c15) >>
		(64 - MEMO_BITS)];

	if (memcmp(&memo->question, &q, sizeof q) != 0)
		*memo = (struct memo){q, work_out(fields, &q)};
	return memo->answer;
}

static const char anonymous[] = "(anonymous)";

const char *
field_of_site(struct fields *fields, struct field_query query)
{
	const struct mt_site *site = query.site;

	if (site->type == NULL)
		return NULL;
	return answer(fields,
	    (struct question){
		site->type, NULL, anonymous, site->type_offset, query.size});
}

const char *
field_of_variable(struct fields *fields, const struct mt_variable *variable,
    struct field_query query)
{
	const char *name = answer(fields,
	    (struct question){variable->type, query.site->type, variable->name,
		variable->type != NULL ? query.offset : 0, query.size});

	if (name == NULL)
		return field_of_site(fields, query);
	return *name != '\0' ? name : NULL;
}

static bool
can_repeat(const struct mt_type *type, uint64_t size)
{
	return type->size != 0 && size % type->size == 0 && !is_open(type);
}

/* Takes in an access that `layout` did not account for. */
static void
learn(struct layout *layout, uint64_t size, struct field_query query)
{
	const struct mt_type *type = query.site->type, *known = layout->type;
	uint64_t start = query.offset - query.site->type_offset;

	if (query.offset < query.site->type_offset || layout->is_mixed)
		return;
	if (start != 0 && !(can_repeat(type, size) && start % type->size == 0))
		return;
	if (known == NULL || encloses(type, 0, known, 0))
		*layout = (struct layout){type, start != 0, false};
	else if (start == 0 || layout->repeats)
		*layout = (struct layout){.is_mixed = true};
}

static const char *
field_of_layout(struct fields *fields, const struct layout *layout,
    struct field_query query)
{
	const struct mt_type *type = layout->type;

	if (type == NULL)
		return NULL;
	if (query.offset >= type->size) {
		if (layout->repeats)
			query.offset %= type->size;
		else if (!is_open(type))
			return NULL;
	}
	return answer(fields,
	    (struct question){
		type, query.site->type, anonymous, query.offset, query.size});
}

const char *
field_of_allocation(struct fields *fields, struct layout *layout, uint64_t size,
    struct field_query query)
{
	const char *name = field_of_layout(fields, layout, query);

	if (name != NULL || query.site->type == NULL)
		return name;
	learn(layout, size, query);
	return field_of_site(fields, query);
}
