#include "state/call_paths.h"

#include <string.h>

#include "input/session.h"
#include "input/site_groups.h"
#include "input/source_paths.h"
#include "state/field_paths.h"
#include "state/maps/keyed_records.h"

/* No allocator has more frames of wrappers than this. */
#define WRAPPERS_MAX 16

/* By the outer path and the line's position_key(). */
struct path_record {
	struct record_key key;
	struct call_path path;
};

/* By a path and a site: the path that the site's calls extend it to. */
struct step_record {
	struct record_key key;
	struct call_path *path;
	bool is_known;
};

struct site_memo {
	void *last_step;
	bool is_counted;
	/* Its inlined positions and itself, up to the first in a library. */
	uint8_t own_levels, levels;
	bool is_in_allocator; /* Its function matched an `allocator` rule. */
};

/* The path of the calls that led to a frame. */
struct frame_path {
	struct call_path *path;
	bool is_known;
};

struct call_paths {
	const struct mt_program *program;
	struct keyed_records *paths, *steps;
	struct site_memo *by_site;
	size_t frame_offset;
};

struct call_paths *
call_paths_new(const struct mt_program *program, struct stacks *stacks)
{
	struct call_paths *paths = g_new(struct call_paths, 1);

	*paths = (struct call_paths){program,
	    records_new(sizeof(struct path_record)),
	    records_new(sizeof(struct step_record)),
	    g_new0(struct site_memo, site_capacity(program)),
	    stacks_reserve(stacks, sizeof(struct frame_path))};
	return paths;
}

void
call_paths_free(struct call_paths *paths)
{
	records_free(paths->paths);
	records_free(paths->steps);
	g_free(paths->by_site);
	g_free(paths);
}

static struct frame_path *
frame_path(const struct call_paths *paths, const struct stack *stack, size_t n)
{
	return frame_data(stack, n, paths->frame_offset);
}

void
call_paths_enter(const struct call_paths *paths, const struct stack *stack)
{
	frame_path(paths, stack, stack->depth - 1)->is_known = false;
}

/* A call from a function that is already on the path takes that one's place. */
static struct call_path *
add_call(struct call_paths *paths, struct call_path *outer,
    const struct mt_position *at)
{
	const char *function = position_key(at, GROUP_BY_FUNCTION);
	struct path_record *record;

	for (const struct call_path *each = outer; each != NULL;
	    each = each->outer)
		if (each->function == function)
			outer = each->outer;
	record = records_find(paths->paths,
	    (struct record_key){outer, position_key(at, GROUP_BY_LINE), NULL});
	if (record->path.position == NULL)
		record->path =
		    (struct call_path){outer, at, .function = function};
	return &record->path;
}

static struct call_path *
add_calls(struct call_paths *paths, struct call_path *outer,
    const struct mt_position *at)
{
	if (at->inlined_at != NULL)
		outer = add_calls(paths, outer, at->inlined_at);
	return position_is_library(at) ? outer : add_call(paths, outer, at);
}

static struct call_path *
add_site(struct call_paths *paths, struct call_path *outer, uint32_t site)
{
	const struct mt_site *about = paths->program->sites[site];
	struct step_record *step;

	if (site == 0)
		return outer;
	step = records_find_near(paths->steps,
	    (struct record_key){outer, about, NULL},
	    &paths->by_site[site].last_step);
	if (!step->is_known)
		step->path = add_calls(paths, outer, about->position);
	step->is_known = true;
	return step->path;
}

struct call_path *
call_path_to(struct call_paths *paths, const struct stack *stack, uint32_t site)
{
	size_t depth = stack != NULL ? stack->depth : 0, known = depth;
	struct call_path *path;

	while (known > 0 && !frame_path(paths, stack, known - 1)->is_known)
		known--;
	path = known > 0 ? frame_path(paths, stack, known - 1)->path : NULL;
	for (; known < depth; known++) {
		path = add_site(paths, path, stack->frames[known].caller);
		*frame_path(paths, stack, known) =
		    (struct frame_path){path, true};
	}
	path = add_site(paths, path, site);
	if (path == NULL && site != 0)
		return add_call(
		    paths, NULL, paths->program->sites[site]->position);
	return path;
}

static const struct site_memo *
count_levels(struct call_paths *paths, uint32_t site)
{
	struct site_memo *memo = &paths->by_site[site];
	const struct mt_site *about = paths->program->sites[site];

	if (memo->is_counted)
		return memo;
	for (const struct mt_position *at = about->position;
	    at != NULL && memo->levels < UINT8_MAX; at = at->inlined_at) {
		memo->own_levels += memo->own_levels == memo->levels &&
		    !position_is_library(at);
		memo->levels++;
	}
	memo->is_in_allocator = about->family == MT_POOL &&
	    strcmp(about->name, about->position->symbol) == 0;
	memo->is_counted = true;
	return memo;
}

/* The call that entered a frame, or 0 if untraced code came between. */
static uint32_t
direct_caller(const struct mt_program *program, const struct frame *frame)
{
	const char *callee = program->sites[frame->caller]->name;
	const struct mt_function *owner = program->sites[frame->site]->owner;

	return *callee == '\0' || strcmp(callee, owner->symbol) == 0 ?
	    frame->caller :
	    0;
}

unsigned
call_path_wrappers(
    struct call_paths *paths, const struct stack *stack, uint32_t site)
{
	const struct mt_site *const *sites = paths->program->sites;
	struct mt_source source = sites[site]->sources[0];
	size_t depth = stack != NULL ? stack->depth : 0;
	unsigned wrappers = 0;

	if (site == 0)
		return 0;
	unsigned least = count_levels(paths, site)->is_in_allocator;

	for (int n = 0; n < WRAPPERS_MAX; n++) {
		const struct site_memo *memo = count_levels(paths, site);

		if (memo->own_levels < memo->levels || source.parameter == 0 ||
		    source.parameter > MT_SOURCES || depth == 0 ||
		    (site = direct_caller(
			 paths->program, &stack->frames[depth - 1])) == 0) {
			wrappers += MIN(source.inlined_calls, memo->own_levels);
			break;
		}
		depth--;
		wrappers += memo->levels;
		source = sites[site]->sources[source.parameter - 1];
	}
	return MAX(wrappers, least);
}

const struct mt_type *
call_path_type(const struct call_paths *paths, const struct stack *stack,
    uint32_t site, bool *is_array)
{
	size_t depth = stack != NULL ? stack->depth : 0;
	const struct mt_type *type = NULL;

	*is_array = false;
	for (int n = 0; site != 0 && n < WRAPPERS_MAX; n++) {
		const struct mt_site *about = paths->program->sites[site];

		/* A factory may return a pointer to a base class. */
		if (about->result_type != NULL && about->result_type != type &&
		    (type == NULL ||
			!type_encloses(type, 0, about->result_type))) {
			type = about->result_type;
			*is_array = (about->effects & MT_ARRAY) != 0;
		}
		if (!(about->effects & MT_RETURNED) || depth == 0)
			break;
		site = direct_caller(paths->program, &stack->frames[--depth]);
	}
	return type;
}
