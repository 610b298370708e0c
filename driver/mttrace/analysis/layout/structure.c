#include "analysis/layout/structure.h"

#include <string.h>
#include <sys/param.h>

#include "input/source_paths.h"

enum { MAX_GUESSED_ALIGNMENT = 16, MAX_GUESSED_DEPTH = 3 };

/* A larger structure is a pool or a device's registers, or is damage. */
#define MAX_SIZE (UINT64_C(1) << 40)

bool
type_is_structure(const struct mt_type *type)
{
	if (type->stride != 0 || type->member_count < 2 || type->size == 0 ||
	    type->size > MAX_SIZE || *type->name == '\0')
		return false;
	for (size_t n = 0; n < type->member_count; n++)
		if (type->members[n].offset > type->size ||
		    type->members[n].size >
			type->size - type->members[n].offset ||
		    (n > 0 &&
			type->members[n].offset < type->members[n - 1].offset))
			return false;
	return *type->keyword != '\0' ?
	    strcmp(type->keyword, "union") != 0 :
	    type->members[type->member_count - 1].offset != 0;
}

bool
types_are_same(const struct mt_type *a, const struct mt_type *b)
{
	if (a == b)
		return true;
	if (a->size != b->size || a->stride != b->stride ||
	    a->member_count != b->member_count || strcmp(a->name, b->name) != 0)
		return false;
	return a->member_count == 0 ||
	    strcmp(a->members[0].name, b->members[0].name) == 0;
}

struct mt_position
type_definition(const struct mt_type *type)
{
	return (struct mt_position){.function = "",
	    .symbol = "",
	    .file = type->file,
	    .directory = "",
	    .line = type->line};
}

bool
type_is_library(const struct mt_type *type)
{
	struct mt_position definition = type_definition(type);

	return *type->file != '\0' && position_is_library(&definition);
}

static uint64_t
lowest_bit(uint64_t number)
{
	return number & -number;
}

/* Format 1 has no alignments, so a scalar's is taken to be its size. */
static uint64_t
guess_alignment(const struct mt_type *type, uint64_t size, unsigned depth)
{
	uint64_t alignment = 1;

	if (type == NULL || depth > MAX_GUESSED_DEPTH)
		return lowest_bit(size | MAX_GUESSED_ALIGNMENT);
	if (type->stride != 0)
		return guess_alignment(type->element, type->stride, depth + 1);
	for (size_t n = 0; n < type->member_count &&
	    alignment < lowest_bit(size | MAX_GUESSED_ALIGNMENT);
	    n++)
		alignment = MAX(alignment,
		    guess_alignment(type->members[n].type,
			type->members[n].size, depth + 1));
	return alignment;
}

static const char *
name_of(const struct mt_member *member, bool is_implicit)
{
	if (*member->name == '\0' && is_implicit && member->type != NULL)
		return member->type->name;
	while (*member->name == '\0' && member->type != NULL &&
	    member->type->member_count != 0)
		member = member->type->members;
	return member->name;
}

static void
add_member(struct structure *structure, unsigned n)
{
	const struct mt_member *member = &structure->type->members[n];
	const struct mt_declaration *declared =
	    &structure->type->declarations[n];
	bool is_guessed = declared->alignment == 0;
	bool is_implicit = declared->is_implicit ||
	    g_str_has_prefix(member->name, "_vptr") ||
	    (is_guessed && *member->name == '\0' && member->type != NULL &&
		*member->type->name != '\0');

	structure->members[n] =
	    (struct structure_member){.name = name_of(member, is_implicit),
		.declaration = declared->text,
		.type = member->type,
		.offset = member->offset,
		.size = member->size,
		.alignment = is_guessed ?
		    lowest_bit(member->offset |
			guess_alignment(member->type, member->size, 0)) :
		    declared->alignment,
		.bits = declared->bits,
		.is_joined = n > 0 && member[-1].offset == member->offset &&
		    member[-1].size != 0};
	structure->alignment =
	    MAX(structure->alignment, structure->members[n].alignment);
	if (is_implicit)
		structure->implicit_count = n + 1;
}

static bool
matches_compiler(const struct structure *structure)
{
	struct arrangement *arrangement = arrangement_new(structure);
	bool matches;

	arrange(structure, arrangement, structure->count);
	matches = arrangement->size == structure->size;
	for (unsigned n = 0; n < structure->count; n++) {
		const struct structure_member *member = &structure->members[n];

		matches &= arrangement->offsets[n] - member->offset <
		    (member->bits != 0 ? member->size : 1);
	}
	arrangement_free(arrangement);
	return matches;
}

struct structure *
structure_new(const struct mt_type *type)
{
	struct structure *structure = g_new(struct structure, 1);
	const struct mt_type *last = type->members[type->member_count - 1].type;

	*structure = (struct structure){.type = type,
	    .members = g_new(struct structure_member, type->member_count),
	    .count = type->member_count,
	    .size = type->size,
	    .alignment = MAX(type->alignment, 1)};
	while (last != NULL && last->member_count != 0)
		last = last->members[last->member_count - 1].type;
	structure->has_tail =
	    last != NULL && last->stride != 0 && last->size <= last->stride;
	for (unsigned n = 0; n < structure->count; n++)
		add_member(structure, n);
	if (!(structure->is_understood = matches_compiler(structure))) {
		structure->is_packed = true;
		structure->is_packed = structure->is_understood =
		    matches_compiler(structure);
	}
	return structure;
}

void
structure_free(struct structure *structure)
{
	g_free(structure->members);
	g_free(structure);
}

size_t
type_member_at(const struct mt_type *type, uint64_t offset)
{
	size_t low = 0;

	for (size_t left = type->member_count; left > 1; left -= left / 2)
		if (type->members[low + left / 2].offset <= offset)
			low += left / 2;
	return low;
}

unsigned
structure_member_at(const struct structure *structure, uint64_t offset)
{
	unsigned n = type_member_at(structure->type, offset);

	while (structure->members[n].is_joined)
		n--;
	return n;
}

bool
nesting_descend(struct nesting *at)
{
	const struct mt_member *member;

	if (at->type->stride != 0) {
		*at = (struct nesting){at->type->element,
		    at->offset % at->type->stride, true, at->offset};
		return at->type != NULL;
	}
	if (at->type->member_count == 0)
		return false;
	member = &at->type->members[type_member_at(at->type, at->offset)];
	if (member->type == NULL || at->offset < member->offset ||
	    (at->offset - member->offset >= member->size &&
		member != &at->type->members[at->type->member_count - 1]))
		return false;
	*at = (struct nesting){
	    .type = member->type, .offset = at->offset - member->offset};
	return true;
}

bool
nesting_find(struct nesting *at, const struct mt_type *inner)
{
	while (!types_are_same(at->type, inner))
		if (!nesting_descend(at))
			return false;
	return true;
}

struct arrangement *
arrangement_new(const struct structure *structure)
{
	struct arrangement *arrangement = g_new(struct arrangement, 1);

	*arrangement = (struct arrangement){g_new(unsigned, structure->count),
	    g_new(uint64_t, structure->count), structure->size};
	for (unsigned n = 0; n < structure->count; n++) {
		arrangement->order[n] = n;
		arrangement->offsets[n] = structure->members[n].offset;
	}
	return arrangement;
}

struct arrangement *
arrangement_copy(
    const struct structure *structure, const struct arrangement *old)
{
	struct arrangement *copy = g_new(struct arrangement, 1);

	*copy = (struct arrangement){
	    g_memdup2(old->order, structure->count * sizeof(*old->order)),
	    g_memdup2(old->offsets, structure->count * sizeof(*old->offsets)),
	    old->size};
	return copy;
}

void
arrangement_free(struct arrangement *arrangement)
{
	g_free(arrangement->order);
	g_free(arrangement->offsets);
	g_free(arrangement);
}

/*
 * Places a member after bit `*end`, by the rules of the System V ABI. A
 * bit-field starts at once, unless it would then cross a unit of its type.
 */
static uint64_t
place(const struct structure *structure, const struct structure_member *member,
    uint64_t *end)
{
	uint64_t unit = structure->is_packed ? 8 : 8 * member->alignment;
	uint64_t start = roundup(*end, unit);

	if (member->bits != 0 &&
	    (structure->is_packed || *end % unit + member->bits <= unit))
		start = *end;
	*end = start + (member->bits != 0 ? member->bits : 8 * member->size);
	return start / 8;
}

void
arrange(const struct structure *structure, struct arrangement *arrangement,
    unsigned count)
{
	uint64_t end = 0;

	for (unsigned n = 0; n < structure->count; n++) {
		unsigned index = arrangement->order[n];
		const struct structure_member *member =
		    &structure->members[index];
		uint64_t *offset = &arrangement->offsets[index];

		if (n >= count) {
			*offset = OFFSET_APART;
		} else if (index < structure->implicit_count) {
			*offset = member->offset;
			end = 8 * (member->offset + member->size);
		} else if (member->is_joined && member->bits == 0 && n > 0 &&
		    arrangement->order[n - 1] == index - 1) {
			*offset = offset[-1];
		} else {
			*offset = place(structure, member, &end);
		}
	}
	arrangement->size = roundup(
	    howmany(end, 8), structure->is_packed ? 1 : structure->alignment);
}

bool
arrangements_are_same(const struct structure *structure,
    const struct arrangement *a, const struct arrangement *b)
{
	return memcmp(a->order, b->order,
		   structure->count * sizeof(*a->order)) == 0;
}
