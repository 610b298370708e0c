#include "record/layout/layout.h"
#include "ir/function.h"
#include "log.h"
#include "record/function/calls.h"
#include "record/layout/branches.h"
#include "record/layout/steps.h"

/*
 * A stack address has 48 bits. It is stored as eight bytes, and the next write
 * overlaps the last two.
 */
#define FRAME_BYTES 6

/* Code checks the limit about this often, in bytes. */
#define RUN_MAX 1024

/* What is known about a block before the walk reaches it. */
struct start {
	struct node *node; /* Set if it continues a predecessor's group. */
	struct group *group;
	uint32_t run;
	GSList *deferred; /* Terms that have this block for a place. */
};

struct walk {
	struct insert_point at;
	struct start *starts; /* By rank. */
	enum stamp due_stamp;
};

static void
node_free(void *data)
{
	struct node *node = data;

	g_array_unref(node->steps);
	g_free(node);
}

static void
group_free(void *data)
{
	struct group *group = data;

	g_ptr_array_unref(group->nodes);
	g_ptr_array_unref(group->sources);
	g_ptr_array_unref(group->live_terms);
	g_clear_pointer(&group->incoming, g_hash_table_destroy);
	g_free(group);
}

static struct group *
add_group(struct layout *layout, enum origin origin)
{
	struct group *group = g_new(struct group, 1);

	*group = (struct group){
	    .index = layout->groups->len,
	    .origin = origin,
	    .nodes = g_ptr_array_new_with_free_func(node_free),
	    .sources = g_ptr_array_new(),
	    .live_terms = g_ptr_array_new(),
	};
	g_ptr_array_add(layout->groups, group);
	return group;
}

static struct node *
add_node(struct group *group, struct node *parent)
{
	struct node *node = g_new(struct node, 1);

	*node = (struct node){
	    .group = group,
	    .parent = parent,
	    .index = group->nodes->len,
	    .size = parent != NULL ? parent->size : 1,
	    .steps = g_array_new(false, false, sizeof(struct step)),
	    .site = PLAN_NONE,
	};
	if (parent == NULL &&
	    (group->origin == ORIGIN_ENTRY || (group->flags & GROUP_NAMED)))
		node->size = LOG_NAMED_SIZE;
	g_ptr_array_add(group->nodes, node);
	return node;
}

static unsigned
tags_left(const struct group *group)
{
	return (group->origin == ORIGIN_ENTRY ? TAG_RESTART - TAG_ENTRY :
						TAG_ENTRY - TAG_NODE) -
	    group->tag_count;
}

static void
give_tag(struct node *node)
{
	struct group *group = node->group;

	node->tag = (group->origin == ORIGIN_ENTRY ? TAG_ENTRY : TAG_NODE) +
	    group->tag_count++;
	node->settled_count = node->steps->len;
}

/* WRITE_HEAD stores the first tag, so no WRITE_TAG is needed. */
static void
begin_group(struct insert_point *at, struct group *group)
{
	steps_write(at, (struct write){WRITE_HEAD, .next = group});
	at->node = add_node(group, NULL);
	give_tag(at->node);
	if (group->checks)
		at->run = 0;
}

static void
set_exit(struct node *node, enum plan_exit exit, struct group *group)
{
	node->exit = exit;
	node->target = group;
	if (!(group->flags & GROUP_RETURNS_TWICE))
		g_ptr_array_add(group->sources, node);
}

static void
split_group(struct walk *walk)
{
	struct insert_point *at = &walk->at;
	struct group *group = add_group(at->layout, ORIGIN_PREVIOUS);

	group->checks = true;
	group->stamp = walk->due_stamp;
	walk->due_stamp = STAMP_NONE;
	set_exit(at->node, EXIT_GOTO, group);
	begin_group(at, group);
}

static void
split_if_due(struct walk *walk)
{
	const struct insert_point *at = &walk->at;

	if (at->open_fields == 0 &&
	    (walk->due_stamp != STAMP_NONE ||
		at->run + at->node->size > RUN_MAX))
		split_group(walk);
}

static struct start *
start_of(const struct walk *walk, const struct block *block)
{
	return &walk->starts[block->rank];
}

static struct group *
group_of(struct walk *walk, const struct block *block)
{
	struct start *start = start_of(walk, block);
	bool is_landing = ir_is_landing_pad(block->ref);

	if (start->group == NULL) {
		start->group = add_group(
		    walk->at.layout, is_landing ? ORIGIN_THREAD : ORIGIN_EDGES);
		start->group->flags = (is_landing ? GROUP_LANDING : 0) |
		    (block->is_named ? GROUP_NAMED : 0);
	}
	return start->group;
}

/* Ends the current node with a jump to another block's group. */
static void
end_group_at(struct walk *walk, struct insert_point at, const struct edge *edge)
{
	struct start *start = start_of(walk, edge->to);
	struct group *group = group_of(walk, edge->to);
	uint32_t body_count = at.node->steps->len;

	steps_cross_edge(&at, edge);
	at.node->tail_count = at.node->steps->len - body_count;
	set_exit(at.node, EXIT_GOTO, group);
	steps_write(&at, (struct write){WRITE_JUMP, .next = group});
	start->run = MAX(start->run, at.run + at.node->size);
}

static void
continue_group_in(
    struct walk *walk, const struct insert_point *at, const struct block *block)
{
	start_of(walk, block)->node = at->node;
	start_of(walk, block)->run = at->run;
}

static void
branch_to_child(struct walk *walk, const struct edge *edge)
{
	struct insert_point at = walk->at;

	at.node = add_node(at.node->group, at.node);
	at.before = ir_block_start(edge->to->ref);
	steps_cross_edge(&at, edge);
	give_tag(at.node);
	steps_write(&at, (struct write){WRITE_TAG, .size = at.node->tag});
	continue_group_in(walk, &at, edge->to);
}

static void
walk_dynamic_exits(struct walk *walk, const struct block *block)
{
	struct node *node = walk->at.node;

	node->exit = EXIT_DYNAMIC;
	FOR_EACH (struct edge, edge, block->exits) {
		struct insert_point at = walk->at;

		at.node = add_node(node->group, node);
		end_group_at(walk, at, edge);
	}
}

static void
walk_exits(struct walk *walk, const struct block *block)
{
	struct insert_point *at = &walk->at;
	bool chooses =
	    block->exits->len > 1 || LLVMIsACallBrInst(block_terminator(block));

	if (chooses && block->exits->len > tags_left(at->node->group))
		split_group(walk);
	FOR_EACH (struct edge, edge, block->exits) {
		if (block_starts_group(edge->to)) {
			end_group_at(walk, *at, edge);
		} else if (chooses) {
			branch_to_child(walk, edge);
		} else {
			steps_cross_edge(at, edge);
			continue_group_in(walk, at, edge->to);
		}
	}
}

/* `next` is the instruction that the call returns to. */
static void
walk_call(struct walk *walk, const struct note *note, LLVMValueRef next)
{
	struct insert_point *at = &walk->at;
	LLVMValueRef call = at->before;

	steps_write(at, (struct write){.kind = WRITE_CALL});
	at->node->exit = EXIT_CALL;
	at->node->site = note->call_site;
	if (LLVMIsACallInst(call) && LLVMIsAUnreachableInst(next) &&
	    note_find(at->layout->traced, next) == NULL) {
		at->node = NULL;
		return;
	}
	struct group *group = add_group(at->layout, ORIGIN_THREAD);

	group->flags = GROUP_AFTER_CALL |
	    (call_returns_twice(call) ? GROUP_RETURNS_TWICE : 0);
	group->checks = true;
	group->stamp = note->stamp;
	set_exit(at->node, EXIT_CALL, group);
	at->before = next;
	begin_group(at, group);
	steps_define(at, call);
}

static void
walk_invoke(
    struct walk *walk, const struct block *block, const struct note *note)
{
	const struct edge *edge = block->exits->pdata[0];

	walk_call(walk, note, ir_block_start(edge->to->ref));
	steps_event(&walk->at, edge->site);
	continue_group_in(walk, &walk->at, edge->to);
	walk->at.node = NULL;
}

static void
walk_leave(
    struct insert_point *at, const struct note *note, enum plan_exit exit)
{
	steps_event(at, note->tail_jump);
	steps_write(at, (struct write){.kind = WRITE_LEAVE});
	at->node->exit = exit;
	at->node->site = note->exit_site;
	at->node->call_site = note->call_site;
	at->node = NULL;
}

static void
walk_actions(struct walk *walk, const struct note *note)
{
	for (unsigned i = 0; i < note->actions->len; i++) {
		const struct action *action =
		    &g_array_index(note->actions, struct action, i);

		walk->due_stamp = MAX(walk->due_stamp, action->stamp);
		split_if_due(walk);
		steps_act(&walk->at, action);
	}
}

static bool
may_trap(LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

	return (opcode == LLVMSDiv || opcode == LLVMUDiv ||
		   opcode == LLVMSRem || opcode == LLVMURem) &&
	    !LLVMIsAConstant(LLVMGetOperand(instruction, 1));
}

/*
 * After a crash, a logged zero looks like a value that was never written. A new
 * tag takes no bytes, and shows that all the steps before it have run.
 */
static void
settle_steps(struct insert_point *at)
{
	if (tags_left(at->node->group) == 0 || at->open_fields != 0)
		return;
	at->node = add_node(at->node->group, at->node);
	give_tag(at->node);
	steps_write(at, (struct write){WRITE_TAG, .size = at->node->tag});
}

/* Sets the insert point's node to NULL at the end of the block. */
static void
walk_instruction(struct walk *walk, const struct block *block)
{
	static const struct note none;
	struct insert_point *at = &walk->at;
	LLVMValueRef instruction = at->before;
	LLVMValueRef next = LLVMGetNextInstruction(instruction);
	const struct note *note = note_find(at->layout->traced, instruction);

	split_if_due(walk);
	if (note != NULL)
		walk_actions(walk, note);
	else
		note = &none;
	if (may_trap(instruction))
		settle_steps(at);
	if (note->is_tail_call) {
		walk_leave(at, note, EXIT_TAIL);
	} else if (note->exit_site != 0) {
		walk_leave(at, note,
		    LLVMIsAResumeInst(instruction) ? EXIT_UNWIND : EXIT_RETURN);
	} else if (note->call_site != 0 && next == NULL) {
		walk_invoke(walk, block, note);
	} else if (note->call_site != 0) {
		walk_call(walk, note, next);
	} else if (next != NULL) {
		at->before = next;
		steps_define(at, instruction);
	} else {
		if (block->is_dynamic)
			walk_dynamic_exits(walk, block);
		else
			walk_exits(walk, block);
		at->node = NULL;
	}
}

static void
begin_entry(struct walk *walk)
{
	struct insert_point *at = &walk->at;
	struct traced_function *traced = at->layout->traced;
	struct group *group = add_group(at->layout, ORIGIN_ENTRY);
	const struct plan_site *entry = plan_row(traced->plan, PLAN_SITES, 0);

	group->checks = true;
	at->before = function_start(traced->function);
	begin_group(at, group);
	at->open_fields = entry->field_count;
	if (traced->locals->len > 0)
		steps_input(at, at->layout->frame, FRAME_BYTES, SLOT_FRAME);
	steps_event(at, 0);
	for (LLVMValueRef argument = LLVMGetFirstParam(traced->function);
	    argument != NULL; argument = LLVMGetNextParam(argument)) {
		steps_define(at, argument);
	}
}

static void
begin_block(struct walk *walk, const struct block *block)
{
	struct insert_point *at = &walk->at;
	const struct start *start = start_of(walk, block);

	at->node = start->node;
	at->run = start->run;
	at->before = ir_block_start(block->ref);
	if (block->rank == 0) {
		begin_entry(walk);
	} else if (block_starts_group(block)) {
		struct group *group = group_of(walk, block);

		group->checks = block->is_loop_head || start->run > RUN_MAX ||
		    group->origin == ORIGIN_THREAD;
		begin_group(at, group);
	}
	for (LLVMValueRef leading = LLVMGetFirstInstruction(block->ref);
	    leading != at->before; leading = LLVMGetNextInstruction(leading))
		steps_define(at, leading);
	for (GSList *term = start->deferred; term != NULL; term = term->next) {
		split_if_due(walk);
		steps_provide(at, term->data);
	}
	g_slist_free(start->deferred);
}

/* Each list has a step's operands before the step. */
static void
list_deferred(struct walk *walk, const GPtrArray *terms)
{
	for (unsigned i = terms->len; i-- > 0;) {
		struct term *term = terms->pdata[i];

		for (GSList *place = term->places;
		    place != NULL && term->choice != CHOICE_UNUSED;
		    place = place->next) {
			struct start *start = start_of(walk, place->data);

			start->deferred =
			    g_slist_prepend(start->deferred, term);
		}
	}
}

void
layout_build(struct layout *layout)
{
	GPtrArray *order = layout->traced->cfg.order;
	g_autofree struct start *starts = g_new0(struct start, order->len);
	struct walk walk = {.at.layout = layout, .starts = starts};

	layout->groups = g_ptr_array_new_with_free_func(group_free);
	layout->writes = g_array_new(false, false, sizeof(struct write));
	layout->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	list_deferred(&walk, layout->terms->all);
	FOR_EACH (struct block, block, order) {
		begin_block(&walk, block);
		while (walk.at.node != NULL)
			walk_instruction(&walk, block);
	}
}

void
layout_clear(struct layout *layout)
{
	g_clear_pointer(&layout->groups, g_ptr_array_unref);
	g_clear_pointer(&layout->writes, g_array_unref);
	g_clear_pointer(&layout->places, g_hash_table_destroy);
}
