#include <string.h>

#include "rules/kinds.h"
#include "trace_kinds.h"

/* Only while a list is read: no set of kinds has this bit. */
#define KIND_NONE (1u << 31)

#define KIND_ROW(word, bit, implied) {word, (bit) | (implied)},

static const struct kind {
	const char *name;
	unsigned bits; /* Its own, and those that it implies. */
} known_kinds[] = {TRACE_KIND_OPTIONS(KIND_ROW){"none", KIND_NONE}};

static bool
add_kind(const char *name, unsigned *kinds, GString *error)
{
	g_autofree char *shown = g_strescape(name, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(known_kinds); i++) {
		if (strcmp(name, known_kinds[i].name) == 0) {
			*kinds |= known_kinds[i].bits;
			return true;
		}
	}
	if (*name == '\0')
		g_string_assign(error, "a kind is missing; choose from");
	else
		g_string_printf(error, "unknown kind '%s'; choose from", shown);
	for (size_t i = 0; i < G_N_ELEMENTS(known_kinds); i++)
		g_string_append_printf(
		    error, "%s %s", i == 0 ? "" : ",", known_kinds[i].name);
	return false;
}

static const char *
find_conflict(unsigned kinds)
{
	if ((kinds & MT_TRACE_COUNTS) != 0 && kinds != MT_TRACE_COUNTS)
		return "'counts' stands alone: it cannot join other kinds";
	if ((kinds & KIND_NONE) != 0 && (kinds & ~(KIND_NONE | MT_TRACE_PC)))
		return "'none' stands alone, or as 'none,pc'";
	return NULL;
}

bool
kinds_parse(const char *list, unsigned *kinds, GString *error)
{
	g_auto(GStrv) names = g_strsplit(*list == '\0' ? "," : list, ",", -1);
	unsigned chosen = *list == '+' ? *kinds : 0;
	const char *conflict;

	for (char **name = names; *name != NULL; name++)
		if (!add_kind(*name + (**name == '+'), &chosen, error))
			return false;
	if ((conflict = find_conflict(chosen)) != NULL) {
		g_string_assign(error, conflict);
		return false;
	}
	/* Without `none`, whoever asks for `pc` alone wants it in a trace. */
	if (chosen == MT_TRACE_PC && *list != '+')
		chosen |= MT_TRACE_MEM;
	*kinds = chosen & ~KIND_NONE;
	return true;
}
