#include "debug/engine/places.h"

#include <inttypes.h>

#include "debug/timeline/objects.h"

/* A pointer to a local is seldom passed further down than this. */
#define FRAMES_SEARCHED 64

/*
 * Appends the variable and the way into it, if that leads to the whole range.
 */
static const struct declaration *
describe_part(GString *out, const char *name, const struct declaration *type,
    uint64_t offset, uint64_t size)
{
	g_autoptr(GString) path = g_string_new(name);
	const struct declaration *part = offset < type_size(type) ?
	    type_find_part(type, offset, size, path) :
	    NULL;

	if (part != NULL)
		g_string_append(out, path->str);
	return part;
}

static const struct declaration *
describe_in_frame(
    GString *out, struct frame_target *target, struct memory_range range)
{
	for (int is_argument = 0; is_argument < 2; is_argument++) {
		g_autoptr(GPtrArray) variables =
		    scope_variables(target->frame.scope, is_argument);

		for (unsigned i = 0; i < variables->len; i++) {
			const struct declaration *variable =
						     variables->pdata[i],
						 *type;
			struct value value =
			    value_of_variable(&target->target, variable);

			if (value.is_in_memory &&
			    (type = describe_part(out, variable->name,
				 value.type, range.address - value.address,
				 range.size)) != NULL)
				return type;
		}
	}
	return NULL;
}

/* A local of another thread is looked for in that thread's stack. */
static const struct declaration *
describe_local(GString *out, struct timeline *timeline, uint64_t time,
    struct memory_range range)
{
	g_autoptr(GArray) frames =
	    g_array_new(false, false, sizeof(struct source_frame));
	struct lifetime object = object_at(timeline, time, range.address);
	const struct declaration *type = NULL;
	struct occurrence seen = timeline_at(timeline, time);

	if (object.start != 0) {
		struct occurrence entry = timeline_at(timeline, object.start);

		if (entry.step.kind == MT_ENTER &&
		    entry.frame.stream != seen.frame.stream)
			frame_find_earlier(timeline, &entry.frame, time,
			    step_is_of_kind, MT_STATEMENT, &seen);
	}
	frames_append(frames, timeline, (struct instant){seen.time, false});
	for (unsigned i = 0;
	    i < MIN(frames->len, FRAMES_SEARCHED) && type == NULL; i++) {
		struct frame_target target =
		    frame_target(timeline, frame_in(frames, i), time);

		type = describe_in_frame(out, &target, range);
	}
	return type;
}

/* The access was compiled as one to a member of a structure. */
static const struct declaration *
describe_member(GString *out, struct debugger *debugger,
    const struct occurrence *access, struct memory_range range)
{
	const struct mt_site *site = debugger_site(debugger, access->step.site);
	const struct declaration *record = site->type == NULL ?
	    NULL :
	    symbols_find_type(debugger->symbols,
		debugger->symbols->sites[access->step.site].declaration,
		site->type->name, false);
	uint64_t base = access->step.address - site->type_offset;
	g_autoptr(GString) path = g_string_new(NULL);
	const struct declaration *type = type_is_record(record) ?
	    describe_part(path, "", record, range.address - base, range.size) :
	    NULL;

	if (type == NULL || *path->str != '.')
		return NULL;
	type_write(g_string_append(out, "(("), type_pointer_to(record), "");
	g_string_append_printf(out, ")0x%" PRIx64 ")->%s", base, path->str + 1);
	return type;
}

static const struct declaration *
plain_type(enum mt_class class, uint64_t size)
{
	if (class == MT_FLOAT && (size == 4 || size == 8))
		return type_basic(size == 4 ? TYPE_FLOAT : TYPE_DOUBLE);
	if (size == 8)
		return class == MT_POINTER ? type_pointer_to(NULL) :
					     type_basic(TYPE_LONG);
	if (size == 4 || size == 2)
		return type_basic(size == 4 ? TYPE_INT : TYPE_SHORT);
	return size == 1 ? type_basic(TYPE_CHAR) :
			   type_array_of(type_basic(TYPE_CHAR), size);
}

const struct declaration *
place_describe(GString *out, struct debugger *debugger,
    const struct occurrence *access, struct memory_range range,
    const struct declaration *likely)
{
	const struct declaration *global =
	    symbols_at(debugger->symbols, range.address);
	const struct declaration *type = global != NULL ?
	    describe_part(out, global->name, global->type,
		range.address - global->value, range.size) :
	    describe_local(out, debugger->timeline, access->time, range);

	if (type == NULL)
		type = describe_member(out, debugger, access, range);
	if (type != NULL)
		return type;
	type = likely != NULL && type_size(likely) == range.size ?
	    likely :
	    plain_type(access->step.value_class, range.size);
	type_write(g_string_append(out, "*("), type_pointer_to(type), "");
	g_string_append_printf(out, ")0x%" PRIx64, range.address);
	return type;
}
