#include "native/exits.h"

#include <string.h>
#include <sys/param.h>

#include "log.h"
#include "native/frames.h"
#include "native/inner.h"
#include "native/restarts.h"
#include "plan/calls.h"

#define NEXT_TAG at_offset(GROUP, 0)

void
compile_checks(struct native *native, struct section *code, label stop)
{
	const struct code_cache *cache = native->cache;

	x86_arithmetic(code, CMP, WIDE, GROUP, in_register(LIMIT));
	x86_jump(code, IF_ABOVE, stop);
	if (cache->is_tally || cache->wanted == 0)
		return;
	x86_arithmetic(code, CMP, WIDE, OUT, in_register(FULL));
	x86_jump(code, IF_NOT_BELOW, stop);
}

static label
make_stop(struct native *native, label routine, const void *where)
{
	label start = native->cold.at;

	x86_set(&native->cold, RDX, (uintptr_t)where);
	x86_jump(&native->cold, ALWAYS, routine);
	return start;
}

/* Returns code that goes back to `retry` after a stamp, and else to `stop`. */
static label
make_stamp_or_stop(struct native *native, label retry, label stop)
{
	label start = native->cold.at;

	x86_call(&native->cold, native->routines.skip_stamp);
	x86_jump(&native->cold, IF_CARRY, retry);
	x86_jump(&native->cold, ALWAYS, stop);
	return start;
}

/* Leaves in RAX how far the next tag is past `first`. */
static void
test_tag(struct section *code, uint32_t first, uint32_t count, label otherwise)
{
	x86_op(code, LOAD_BYTE, RAX, NEXT_TAG);
	x86_with_constant(code, SUB, NARROW, in_register(RAX), first);
	x86_with_constant(code, CMP, NARROW, in_register(RAX), count);
	x86_jump(code, IF_NOT_BELOW, otherwise);
}

void
compile_route(struct native *native, struct route *route)
{
	struct native_route *made = &route->native;
	struct section *code = &native->warm;
	label miss;

	if (made->dispatch != 0)
		return;
	made->dispatch = code->at;
	if (route_number(route) == 0) {
		miss = made->stop = native->routines.stop_at_entry;
		output_link(native, native->functions,
		    route->image->id - native->cache->trace->first_id,
		    made->dispatch);
	} else {
		made->stop =
		    make_stop(native, native->routines.stop_at_route, route);
		miss = native->cold.at;
		restart_compile(native, &native->cold, route, made->dispatch);
		make_stamp_or_stop(native, made->dispatch, made->stop);
		compile_checks(native, code, made->stop);
	}
	made->table = output_table(native, route->tag_count, made->stop);
	test_tag(code, route->first_tag, route->tag_count, miss);
	x86_unary(code, JUMP_TO, NARROW, at_index(DATA, RAX, 3, made->table));
}

static bool
expect(struct native *native, const struct path *likely, label otherwise)
{
	if (likely == NULL) {
		x86_jump(&native->hot, ALWAYS, otherwise);
		return false;
	}
	x86_compare_byte(&native->hot, NEXT_TAG, likely->node->tag);
	x86_jump(&native->hot, IF_NOT_EQUAL, otherwise);
	return true;
}

/* If the function is entered next, leaves the index of its path in RAX. */
static void
test_callee(struct native *native, struct route *entry, label otherwise)
{
	struct section *code = &native->hot;

	x86_op(code, LOAD, RAX, NEXT_TAG);
	x86_with_constant(code, SUB, NARROW, in_register(RAX),
	    (int32_t)(entry->image->id << LOG_NAME_SHIFT | TAG_ENTRY));
	x86_with_constant(
	    code, CMP, NARROW, in_register(RAX), entry->tag_count);
	x86_jump(code, IF_NOT_BELOW, otherwise);
}

/* Calls the path of `entry` that RAX chooses, or if that is NULL, any. */
static void
make_call(struct native *native, struct section *code, const struct path *path,
    const struct route *entry)
{
	int64_t frame_size =
	    (int64_t)(path->route->image->function->slot_count *
		sizeof(uint64_t));

	x86_store_constant(
	    code, NARROW, at_offset(SLOTS, 0), path->native.number);
	x86_with_constant(code, ADD, WIDE, in_register(SLOTS), frame_size);
	if ((native->cache->wanted & MT_WANT_STACK) != 0)
		x86_set(code, CALLER, path_call(path)->index);
	if (entry != NULL)
		x86_unary(code, CALL_TO, NARROW,
		    at_index(DATA, RAX, 3, entry->native.table));
	else
		x86_call(code, native->routines.call_any);
	x86_with_constant(code, SUB, WIDE, in_register(SLOTS), frame_size);
}

static bool
wants_external(const struct native *native, const struct path *path)
{
	return (native->cache->wanted & MT_WANT(MT_EXTERNAL)) != 0 &&
	    !call_is_internal(path_call(path));
}

/* Sets the carry if the byte is the tag of a group that is not an entry. */
static void
test_for_node(struct section *code, struct operand tag)
{
	x86_op(code, LOAD_BYTE, RAX, tag);
	x86_with_constant(code, SUB, NARROW, in_register(RAX), TAG_NODE);
	x86_with_constant(
	    code, CMP, NARROW, in_register(RAX), TAG_ENTRY - TAG_NODE);
}

/*
 * Decides the plain cases of whether a call is external, and falls through. It
 * leaves the rest to stream_add_external(), by way of `stop`.
 */
static void
decide_external(struct native *native, struct section *code,
    const struct path *path, label stop)
{
	label is_traced = 0, is_node;

	if (*path_call(path)->about.name == '\0') {
		x86_op(code, LOAD_BYTE, RAX, NEXT_TAG);
		x86_with_constant(
		    code, SUB, NARROW, in_register(RAX), TAG_ENTRY);
		x86_with_constant(code, CMP, NARROW, in_register(RAX),
		    TAG_RESTART - TAG_ENTRY);
		is_traced = x86_jump_ahead(code, IF_BELOW);
	}
	/* The tag that decides comes after any timestamp. */
	x86_op(
	    code, LEA | WIDE, RCX, at_offset(GROUP, sizeof(struct log_stamp)));
	x86_compare_byte(code, NEXT_TAG, TAG_STAMP);
	x86_op(code, (CMOV + IF_NOT_EQUAL) | WIDE, RCX, in_register(GROUP));
	test_for_node(code, at_offset(RCX, 0));
	is_node = x86_jump_ahead(code, IF_BELOW);
	x86_compare_byte(code, at_offset(RCX, 0), TAG_RECORD);
	x86_jump(code, IF_NOT_EQUAL, stop);
	x86_land(code, is_node);
	compile_external(native, code, path);
	if (is_traced != 0)
		x86_land(code, is_traced);
}

/*
 * Until a group of this frame comes next, the call is still in progress: an
 * untraced callee may call back any number of times, or log a record. Returns
 * the code for that, which goes back to `retry` after each.
 */
static label
continue_call(struct native *native, const struct path *path, label retry)
{
	label stop = make_stop(native, native->routines.stop_in_call, path);
	struct section *code = &native->warm;
	label start = code->at, is_record = native->cold.at;

	restart_compile_entry(native, &native->cold, retry);
	if (path->next != NULL)
		restart_compile(native, &native->cold, path->next,
		    path->next->native.dispatch);
	inner_compile(native, &native->cold, path, retry, stop);
	test_for_node(code, NEXT_TAG);
	x86_jump(code, IF_BELOW,
	    path->next != NULL ? path->next->native.dispatch : stop);
	x86_with_constant(
	    code, CMP, NARROW, in_register(RAX), TAG_RESTART - TAG_NODE);
	x86_jump(code, IF_NOT_BELOW, is_record);
	make_call(native, code, path, NULL);
	x86_jump(code, ALWAYS, retry);
	return start;
}

static bool
compile_call(struct native *native, struct path *path,
    const struct path *likely, label stop)
{
	struct section *hot = &native->hot;
	bool announces = wants_external(native, path);

	if (path->callee != NULL) {
		test_callee(native, path->callee, native->warm.at);
		if (announces &&
		    is_callback(
			path_call(path), path->callee->image->function)) {
			x86_push(hot, RAX);
			compile_external(native, hot, path);
			x86_pop(hot, RAX);
		}
		make_call(native, hot, path, path->callee);
	} else if (announces) {
		x86_jump(hot, ALWAYS, native->warm.at);
	}
	if (announces) {
		decide_external(native, &native->warm, path, stop);
		x86_jump(&native->warm, ALWAYS, hot->at);
	}
	return expect(native, likely, continue_call(native, path, hot->at));
}

/* Returns the code for a tail call of untraced code that has logged records. */
static label
continue_tail_call(struct native *native, const struct path *path, label stop)
{
	label stop_in_call =
	    make_stop(native, native->routines.stop_in_call, path);
	struct section *code = &native->cold;
	label start = code->at, retry, is_over;

	if (wants_external(native, path))
		decide_external(native, code, path, stop);
	retry = code->at;
	test_for_node(code, NEXT_TAG);
	is_over = x86_jump_ahead(code, IF_BELOW);
	inner_compile(native, code, path, retry, stop_in_call);
	x86_land(code, is_over);
	compile_checks(native, code, stop_in_call);
	compile_tail_return(native, code, path, true);
	x86_byte(code, RETURN);
	return start;
}

/* The frame stays under the callee that its call names, and else it leaves. */
static void
compile_tail(struct native *native, struct path *path, label stop)
{
	const char *name = path_call(path)->about.name;
	bool nests = path->callee != NULL &&
	    strcmp(name, path->callee->image->function->symbol) == 0;
	struct section *hot = &native->hot,
		       *other = nests ? &native->warm : hot;

	if (nests) {
		test_callee(native, path->callee, other->at);
		x86_with_constant(
		    hot, CMP, NARROW, STATE(tail_calls), TAIL_CALLS_MAX);
		x86_jump(hot, IF_NOT_BELOW, stop);
		x86_unary(hot, INCREMENT, NARROW, STATE(tail_calls));
		make_call(native, hot, path, path->callee);
		x86_unary(hot, DECREMENT, NARROW, STATE(tail_calls));
		compile_tail_return(native, hot, path, false);
		x86_byte(hot, RETURN);
	}
	compile_checks(native, other, stop);
	test_tag(other, TAG_NODE,
	    (*name == '\0' ? TAG_RESTART : TAG_ENTRY) - TAG_NODE,
	    continue_tail_call(native, path, stop));
	if (wants_external(native, path)) {
		label is_traced;

		test_for_node(other, NEXT_TAG);
		is_traced = x86_jump_ahead(other, IF_NOT_BELOW);
		compile_external(native, other, path);
		x86_land(other, is_traced);
	}
	compile_tail_return(native, other, path, true);
	x86_byte(other, RETURN);
}

/* Returns how many groups there are from the first that a way leads to. */
static uint32_t
span_of_ways(const struct path *path, uint32_t *first)
{
	uint32_t last = 0;

	*first = UINT32_MAX;
	for (uint32_t i = 0; path->ways != NULL && i <= path->way_mask; i++)
		if (path->ways[i].group != 0) {
			*first = MIN(*first, path->ways[i].group);
			last = MAX(last, path->ways[i].group);
		}
	return last != 0 ? last - *first + 1 : 0;
}

size_t
exit_table_size(const struct path *path)
{
	uint32_t first;

	return span_of_ways(path, &first) * sizeof(void *);
}

static void
compile_dynamic(struct native *native, struct path *path, label stop)
{
	struct native_path *made = &path->native;
	uint32_t count = span_of_ways(path, &made->first_way);
	struct section *code = &native->hot;
	label miss = make_stamp_or_stop(native, code->at, stop);

	made->ways = output_table(native, count, stop);
	compile_checks(native, code, stop);
	test_tag(code, TAG_NODE, TAG_ENTRY - TAG_NODE, miss);
	x86_op(code, LOAD, RAX, NEXT_TAG);
	x86_shift(code, SHR, RAX, LOG_NAME_SHIFT);
	x86_with_constant(
	    code, SUB, NARROW, in_register(RAX), (int32_t)made->first_way);
	x86_with_constant(code, CMP, NARROW, in_register(RAX), count);
	x86_jump(code, IF_NOT_BELOW, stop);
	x86_unary(code, JUMP_TO, NARROW, at_index(DATA, RAX, 3, made->ways));
}

static bool
compile_stopping_exit(
    struct native *native, struct path *path, const struct path *likely)
{
	label stop = make_stop(native, native->routines.stop_at_exit, path);

	if (path->node->exit == EXIT_CALL)
		return compile_call(native, path, likely, stop);
	if (path->node->exit == EXIT_TAIL)
		compile_tail(native, path, stop);
	else if (path->node->exit == EXIT_DYNAMIC)
		compile_dynamic(native, path, stop);
	else
		x86_jump(&native->hot, ALWAYS, stop);
	return false;
}

bool
compile_exit(
    struct native *native, struct path *path, const struct path *likely)
{
	enum plan_exit exit = path->node->exit;

	if (path->next != NULL)
		compile_route(native, path->next);
	if (path->callee != NULL)
		compile_route(native, path->callee);
	if (exit == EXIT_RETURN)
		compile_return(native, path);
	if (exit == EXIT_TAIL)
		compile_tail_call(native, path);
	if (path->size != 0)
		x86_with_constant(
		    &native->hot, ADD, WIDE, in_register(GROUP), path->size);
	if (exit == EXIT_GOTO)
		return expect(native, likely, path->next->native.dispatch);
	if (exit != EXIT_RETURN)
		return compile_stopping_exit(native, path, likely);
	x86_byte(&native->hot, RETURN);
	return false;
}
