#include "output/costs/layout_text.h"

#include <inttypes.h>

#include "base/text.h"

enum { MAX_VISIT_KINDS = 5, MAX_NAMES = 12, LEAST_PERCENT_SHOWN = 1 };

GPtrArray *
names_in_order(const struct structure *structure,
    const struct arrangement *arrangement, bool are_apart)
{
	GPtrArray *names = g_ptr_array_new();

	for (unsigned n = structure->implicit_count; n < structure->count;
	    n++) {
		unsigned index = arrangement->order[n];

		if ((arrangement->offsets[index] == OFFSET_APART) == are_apart)
			g_ptr_array_add(
			    names, (void *)structure->members[index].name);
	}
	return names;
}

GPtrArray *
contended_names(const struct candidate *candidate)
{
	GPtrArray *names = g_ptr_array_new();

	for (unsigned n = 0; n < candidate->structure->count; n++)
		if (candidate->members[n].is_contended)
			g_ptr_array_add(names,
			    (void *)candidate->structure->members[n].name);
	return names;
}

GPtrArray *
names_in_visit(const struct candidate *candidate, const struct visit_kind *kind)
{
	GPtrArray *names = g_ptr_array_new();

	for (unsigned n = 0; n < candidate->structure->count; n++)
		if (candidate->members[n].bit != NO_BIT &&
		    kind->members >> candidate->members[n].bit & 1)
			g_ptr_array_add(names,
			    (void *)candidate->structure->members[n].name);
	return names;
}

static int
compare_counts(const void *left, const void *right)
{
	uint64_t a = (*(const struct visit_kind *const *)left)->count;
	uint64_t b = (*(const struct visit_kind *const *)right)->count;

	return (a < b) - (a > b);
}

GPtrArray *
commonest_visits(const struct candidate *candidate)
{
	GPtrArray *kinds = g_ptr_array_new();

	for (unsigned n = 0; n < candidate->visits->records->len; n++)
		if (((struct visit_kind *)candidate->visits->records->pdata[n])
			->members != 0)
			g_ptr_array_add(
			    kinds, candidate->visits->records->pdata[n]);
	g_ptr_array_sort(kinds, compare_counts);
	g_ptr_array_set_size(kinds, (int)MIN(kinds->len, MAX_VISIT_KINDS));
	return kinds;
}

GPtrArray *
layout_warnings(const struct candidate *candidate)
{
	const struct outside_uses *outside =
	    instances_outside_uses(candidate->instances);
	const struct mt_site *transfer = outside->transfer,
			     *cast = outside->cast,
			     *copy = outside->partial_copy;
	GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);

	if (transfer != NULL)
		g_ptr_array_add(warnings,
		    g_strdup_printf(
			"its bytes pass through %s() at %s:%u, so a file format or a protocol may fix its layout",
			transfer->name, transfer->position->file,
			transfer->position->line));
	if (cast != NULL)
		g_ptr_array_add(warnings,
		    g_strdup_printf(
			"it is also accessed as %s at %s:%u, so a cast may rely on its layout",
			cast->type->name, cast->position->file,
			cast->position->line));
	if (copy != NULL)
		g_ptr_array_add(warnings,
		    g_strdup_printf(
			"some of its members are copied or cleared as one run of bytes at %s:%u, which may rely on their order",
			copy->position->file, copy->position->line));
	if (outside->is_mapped)
		g_ptr_array_add(warnings,
		    g_strdup(
			"it lies in a mapped file or in shared memory, so other programs may rely on its layout"));
	if (type_is_library(candidate->structure->type))
		g_ptr_array_add(warnings,
		    g_strdup(
			"a system header defines it, so a library's ABI may fix its layout"));
	if (candidate->structure->is_packed)
		g_ptr_array_add(warnings,
		    g_strdup(
			"it is packed, which often means that its layout is fixed from outside"));
	return warnings;
}

void
text_declaration(GString *out, const struct structure *structure,
    const struct arrangement *arrangement, const char *indent)
{
	const struct mt_type *type = structure->type;
	uint64_t natural = 1;

	g_string_append_printf(out, "%s%s ", indent,
	    *type->keyword != '\0' ? type->keyword : "struct");
	text_plain(out, type->name);
	g_string_append(out, " {\n");
	for (unsigned n = 0; n < structure->count; n++) {
		const struct structure_member *member =
		    &structure->members[arrangement->order[n]];
		bool is_known = *member->declaration != '\0';

		natural = MAX(natural, member->alignment);
		if (n < structure->implicit_count)
			continue;
		g_string_append_printf(
		    out, "%s\t%s", indent, is_known ? "" : "/* ");
		text_plain(out, is_known ? member->declaration : member->name);
		g_string_append(
		    out, is_known ? ";\n" : ", declared as before */\n");
	}
	g_string_append_printf(out, "%s}%s", indent,
	    structure->is_packed ? " __attribute__((packed))" : "");
	if (structure->alignment > natural)
		g_string_append_printf(out,
		    " __attribute__((aligned(%" PRIu64 ")))",
		    structure->alignment);
	g_string_append(out, ";\n");
}

static double
percent(uint64_t part, uint64_t whole)
{
	return whole != 0 ? 100.0 * (double)part / (double)whole : 0;
}

void
text_structure_heading(GString *out, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	const struct mt_type *type = advice->candidate.structure->type;
	struct mt_position definition = type_definition(type);

	g_string_append_printf(out, "%s %s",
	    *type->keyword != '\0' ? type->keyword : "struct", type->name);
	if (type->line != 0) {
		text_place(g_string_append(out, " ("), &definition);
		g_string_append_c(out, ')');
	}
	text_count(g_string_append(out, ": "), type->size);
	g_string_append_printf(out, " bytes, with %.1f%% of the L1 misses",
	    percent(advice->candidate.misses, all->misses));
}

/* Appends the first `max` names, and frees the list. */
static void
text_names(GString *out, GPtrArray *names, unsigned max)
{
	for (unsigned n = 0; n < MIN(names->len, max); n++)
		text_plain(
		    g_string_append(out, n > 0 ? ", " : ""), names->pdata[n]);
	if (names->len > max)
		g_string_append_printf(out, " and %u more", names->len - max);
	g_ptr_array_unref(names);
}

static void
text_together(GString *out, const struct candidate *candidate)
{
	g_autoptr(GPtrArray) kinds = commonest_visits(candidate);
	const uint64_t *by_home = candidate->visits_by_home;
	uint64_t visits =
	    by_home[IN_ARRAY] + by_home[IN_OWN_BLOCK] + by_home[IN_OTHER];

	while (kinds->len > 1 &&
	    percent(((struct visit_kind *)kinds->pdata[kinds->len - 1])->count,
		visits) < LEAST_PERCENT_SHOWN)
		g_ptr_array_set_size(kinds, (int)kinds->len - 1);
	for (unsigned n = 0; n < kinds->len; n++) {
		const struct visit_kind *kind = kinds->pdata[n];

		g_string_append_printf(out, "%s%6.1f%%  ",
		    n == 0 ?
			"Members used together, as a share of the visits to an instance:\n" :
			"",
		    percent(kind->count, visits));
		text_names(out, names_in_visit(candidate, kind), MAX_NAMES);
		g_string_append(out, n + 1 == kinds->len ? "\n\n" : "\n");
	}
}

/* "the run's L1 misses would go from 412,000 to 210,000 (-49.0%)". */
static void
text_prediction(
    GString *out, const struct layout_advice *all, const struct trial *trial)
{
	text_count(g_string_append(out, "the run's L1 misses would go from "),
	    all->misses);
	text_count(g_string_append(out, " to "), trial->misses);
	g_string_append_printf(out, " (%+.1f%%)",
	    percent(trial->misses, all->misses) - 100 * (all->misses != 0));
}

static void
text_order(GString *out, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	const struct structure *structure = advice->candidate.structure;
	const struct arrangement *arrangement = advice->order->arrangement;

	text_prediction(
	    g_string_append(out, "In this order, "), all, advice->order);
	if (arrangement->size != structure->size)
		g_string_append_printf(out,
		    ", and the size to %" PRIu64 " bytes", arrangement->size);
	text_declaration(
	    g_string_append(out, ":\n\n"), structure, arrangement, "    ");
	g_string_append(
	    out, "\nCheck initialisers that list members by position.\n");
	if (structure->implicit_count != 0)
		g_string_append(out,
		    "Keep its base classes and methods. Constructors initialise members in the new order.\n");
	else if (instances_outside_uses(advice->candidate.instances)
		     ->extends_first_member &&
	    arrangement->order[0] == 0)
		g_string_append(out,
		    "Its first member stays first, since code may cast between the two types.\n");
}

static void
text_other_changes(GString *out, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	const struct structure *structure = advice->candidate.structure;

	if (advice->split != NULL) {
		g_string_append(out,
		    "Split: with these cold members in a structure of their own, ");
		text_prediction(out, all, advice->split);
		text_names(g_string_append(out, ":\n    "),
		    names_in_order(structure, advice->split->arrangement, true),
		    UINT_MAX);
		g_string_append(out, "\n");
	}
	if (advice->align != NULL) {
		g_string_append_printf(out,
		    "Align: with instances aligned to %" PRIu64
		    " bytes and members in this order, ",
		    advice->align->alignment);
		text_prediction(out, all, advice->align);
		text_names(g_string_append(out, ":\n    "),
		    names_in_order(
			structure, advice->align->arrangement, false),
		    UINT_MAX);
		g_string_append(out, "\n");
	}
	if (advice->contended_accesses != 0) {
		text_count(g_string_append(out,
			       "Pad: false sharing between threads affects "),
		    advice->contended_accesses);
		g_string_append_printf(out,
		    " accesses ('mttrace sharing' shows them). Declare these _Alignas(%" PRIu64
		    "):\n    ",
		    all->line_size);
		text_names(out, contended_names(&advice->candidate), UINT_MAX);
		g_string_append(out, "\n");
	}
}

void
text_structure_advice(GString *out, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	g_autoptr(GPtrArray) warnings = layout_warnings(&advice->candidate);
	bool has_other = advice->split != NULL || advice->align != NULL ||
	    advice->contended_accesses != 0;

	text_together(out, &advice->candidate);
	if (advice->order != NULL)
		text_order(out, all, advice);
	else if (!advice->candidate.structure->is_understood)
		g_string_append(out,
		    "Its members do not account for its layout, as with a virtual base or an unnamed bit-field, so no order is advised.\n");
	else
		g_string_append_printf(out,
		    "%s: no order that was tried saves %.0f%% of the run's L1 misses.\n",
		    has_other ? "Keep its order" : "Nothing is worth changing",
		    100 * LEAST_GAIN);
	text_other_changes(out, all, advice);
	if (advice->order == NULL && !has_other)
		return;
	for (unsigned n = 0; n < warnings->len; n++) {
		text_plain(
		    g_string_append(out, "Warning: "), warnings->pdata[n]);
		g_string_append(out, ".\n");
	}
}
