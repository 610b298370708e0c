#include "analysis/history/global_lookup.h"

#include <stdlib.h>
#include <string.h>

/* Some bytes of a variable. */
struct part {
	uint64_t address, size;
	const struct mt_type *type;
};

static bool
enter_member(struct part *part, const char *name, size_t length)
{
	const struct mt_type *type = part->type;

	for (size_t i = 0; type != NULL && i < type->member_count; i++) {
		const struct mt_member *member = &type->members[i];
		struct part inner = {
		    part->address + member->offset, member->size, member->type};

		if (*member->name == '\0' ? enter_member(&inner, name, length) :
					    strlen(member->name) == length &&
			    strncmp(member->name, name, length) == 0) {
			*part = inner;
			return true;
		}
	}
	return false;
}

static bool
enter_element(struct part *part, uint64_t index)
{
	const struct mt_type *type = part->type;

	if (type == NULL || type->stride == 0 ||
	    index >= part->size / type->stride)
		return false;
	*part = (struct part){
	    part->address + index * type->stride, type->stride, type->element};
	return true;
}

/* `path` is any number of `.member` and `[index]`. */
static bool
enter_path(struct part *part, const char *path)
{
	while (*path == '.' || *path == '[') {
		size_t length = strcspn(path + 1, ".[");
		char *end;

		if (*path == '.' ?
			!enter_member(part, path + 1, length) :
			!enter_element(part, strtoull(path + 1, &end, 0)) ||
			    end == path + 1 || end != path + length ||
			    *end != ']')
			return false;
		path += 1 + length;
	}
	return *path == '\0' && part->size != 0;
}

/* Drops a namespace, a class, or the function around a static. */
static const char *
inner_name(const char *name)
{
	name += strcspn(name, ".:");
	return *name == '\0' ? NULL : name + strspn(name, ".:");
}

static void
add_matches(GArray *ranges, const struct mt_process *process,
    const char *expression, bool whole_name)
{
	for (size_t i = 0; i < process->global_count; i++) {
		const struct mt_global *global = &process->globals[i];
		const char *name = global->variable.name;

		for (; name != NULL;
		    name = whole_name ? NULL : inner_name(name)) {
			struct part part = {global->address,
			    global->variable.size, global->variable.type};

			if (g_str_has_prefix(expression, name) &&
			    enter_path(&part, expression + strlen(name))) {
				struct address_range range = {
				    part.address, part.address + part.size - 1};

				g_array_append_val(ranges, range);
				break;
			}
		}
	}
}

GArray *
globals_named(const struct mt_process *process, const char *expression)
{
	GArray *ranges =
	    g_array_new(false, false, sizeof(struct address_range));

	add_matches(ranges, process, expression, true);
	if (ranges->len == 0)
		add_matches(ranges, process, expression, false);
	return ranges;
}
