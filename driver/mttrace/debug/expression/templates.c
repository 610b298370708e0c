#include "debug/expression/templates.h"

#include <string.h>

#define POINTER_LEVELS_MAX 16

bool
type_instantiates(const struct declaration *type, const char *template)
{
	const char *name = type_is_record(type) ? type_resolve(type)->name : "";

	return g_str_has_prefix(name, template) &&
	    name[strlen(template)] == '<' && g_str_has_suffix(name, ">");
}

char *
template_argument(const char *instance, int n)
{
	const char *start = strchr(instance, '<');
	int depth = 0;

	for (const char *at = start; at != NULL && *at != '\0'; at++) {
		depth +=
		    (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (depth != 0 && (*at != ',' || depth != 1))
			continue;
		if (n == 0 || (n == LAST_ARGUMENT && depth == 0))
			return g_strstrip(g_strndup(start + 1, at - start - 1));
		n -= n > 0;
		start = at;
	}
	return g_strdup("");
}

const struct declaration *
template_argument_type(const struct symbols *symbols, const char *text)
{
	g_autofree char *name = g_strdup(
	    text + (g_str_has_prefix(text, "const ") ? strlen("const ") : 0));
	unsigned pointers = 0;

	for (; pointers < POINTER_LEVELS_MAX && g_str_has_suffix(name, "*");
	    pointers++) {
		name[strlen(name) - 1] = '\0';
		g_strchomp(name);
	}
	const struct declaration *type =
	    symbols_find_type(symbols, NULL, name, false);

	if (type == NULL && strcmp(name, "void") != 0)
		return NULL;
	while (pointers-- > 0)
		type = type_pointer_to(type);
	return type;
}

bool
value_member_at(struct target *target, const struct value *record,
    const char *path, struct value *member)
{
	g_auto(GStrv) names = g_strsplit(path, ".", -1);
	struct value value = *record;

	for (char **name = names; *name != NULL; name++)
		if (!value_member(target, &value, *name, &value))
			return false;
	*member = value;
	return true;
}

bool
number_member_at(struct target *target, const struct value *record,
    const char *path, uint64_t *result, enum certainty *certainty)
{
	struct value member;

	if (!value_member_at(target, record, path, &member) ||
	    !type_is_number(member.type))
		return false;
	struct number number = value_number(target, &member);

	*certainty = MAX(*certainty, number.certainty);
	*result = number.integer;
	return true;
}
