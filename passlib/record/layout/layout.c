/* Walks a function in reverse postorder, dividing it into groups and nodes. */
#include "layout.h"

#include "calls.h"
#include "function.h"
#include "log.h"
#include "notes.h"

/* User addresses have no more, and the next write covers the rest. */
#define FRAME_BYTES 6

/* What the walk knows of a block before it gets there. */
struct start {
	struct node *node; /* If it goes on with a predecessor's group. */
	struct group *group;
	uint32_t run;
};

struct walk {
	struct pen pen;
	struct start *starts; /* By rank. */
	bool owes_stamp;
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
	g_ptr_array_unref(group->lives);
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
	    .lives = g_ptr_array_new(),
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

/* The head's own write stores the first tag. */
static void
begin_group(struct pen *pen, struct group *group)
{
	pen_write(pen, (struct write){WRITE_HEAD, .next = group});
	pen->node = add_node(group, NULL);
	give_tag(pen->node);
	if (group->checks)
		pen->run = 0;
}

static void
lead_to(struct node *node, enum plan_exit exit, struct group *group)
{
	node->exit = exit;
	node->target = group;
	if (!(group->flags & GROUP_RETURNS_TWICE))
		g_ptr_array_add(group->sources, node);
}

static void
split_group(struct walk *walk)
{
	struct pen *pen = &walk->pen;
	struct group *group = add_group(pen->layout, ORIGIN_PREVIOUS);

	group->checks = true;
	group->stamps = walk->owes_stamp;
	walk->owes_stamp = false;
	lead_to(pen->node, EXIT_GOTO, group);
	begin_group(pen, group);
}

static void
split_if_due(struct walk *walk)
{
	const struct pen *pen = &walk->pen;

	if (pen->open_fields == 0 &&
	    (walk->owes_stamp || pen->run + pen->node->size > RUN_MAX))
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
	bool is_landing = block_is_landing_pad(block);

	if (start->group == NULL) {
		start->group = add_group(walk->pen.layout,
		    is_landing ? ORIGIN_THREAD : ORIGIN_EDGES);
		start->group->flags = (is_landing ? GROUP_LANDING : 0) |
		    (block->is_named ? GROUP_NAMED : 0);
	}
	return start->group;
}

/* Ends the pen's node with a way to another block's group. */
static void
leave_by(struct walk *walk, struct pen pen, const struct edge *edge)
{
	struct start *start = start_of(walk, edge->to);
	struct group *group = group_of(walk, edge->to);
	uint32_t body_count = pen.node->steps->len;

	pen_cross(&pen, edge);
	pen.node->tail_count = pen.node->steps->len - body_count;
	lead_to(pen.node, EXIT_GOTO, group);
	pen_write(&pen, (struct write){WRITE_PASS, .next = group});
	start->run = MAX(start->run, pen.run + pen.node->size);
}

static void
go_on_in(struct walk *walk, const struct pen *pen, const struct block *block)
{
	*start_of(walk, block) = (struct start){pen->node, .run = pen->run};
}

static void
branch_to_child(struct walk *walk, const struct edge *edge)
{
	struct pen pen = walk->pen;

	pen.node = add_node(pen.node->group, pen.node);
	pen.before = ir_block_start(edge->to->ref);
	pen_cross(&pen, edge);
	give_tag(pen.node);
	pen_write(&pen, (struct write){WRITE_TAG, .size = pen.node->tag});
	go_on_in(walk, &pen, edge->to);
}

static void
walk_dynamic_exits(struct walk *walk, const struct block *block)
{
	struct node *node = walk->pen.node;

	node->exit = EXIT_DYNAMIC;
	FOR_EACH (struct edge, edge, block->exits) {
		struct pen pen = walk->pen;

		pen.node = add_node(node->group, node);
		leave_by(walk, pen, edge);
	}
}

static void
walk_exits(struct walk *walk, const struct block *block)
{
	struct pen *pen = &walk->pen;
	bool chooses =
	    block->exits->len > 1 || LLVMIsACallBrInst(block_terminator(block));

	if (chooses && block->exits->len > tags_left(pen->node->group))
		split_group(walk);
	FOR_EACH (struct edge, edge, block->exits) {
		if (block_starts_group(edge->to)) {
			leave_by(walk, *pen, edge);
		} else if (chooses) {
			branch_to_child(walk, edge);
		} else {
			pen_cross(pen, edge);
			go_on_in(walk, pen, edge->to);
		}
	}
}

/* `next` is the instruction that the call returns to. */
static void
walk_call(struct walk *walk, const struct note *note, LLVMValueRef next)
{
	struct pen *pen = &walk->pen;
	LLVMValueRef call = pen->before;

	pen_write(pen, (struct write){.kind = WRITE_YIELD});
	pen->node->exit = EXIT_CALL;
	pen->node->site = note->call_site;
	if (LLVMIsACallInst(call) && LLVMIsAUnreachableInst(next) &&
	    note_find(pen->layout->subject, next) == NULL) {
		pen->node = NULL;
		return;
	}
	struct group *group = add_group(pen->layout, ORIGIN_THREAD);

	group->flags = GROUP_AFTER_CALL |
	    (call_returns_twice(call) ? GROUP_RETURNS_TWICE : 0);
	group->checks = true;
	group->stamps = note->stamps;
	lead_to(pen->node, EXIT_CALL, group);
	pen->before = next;
	begin_group(pen, group);
	pen_define(pen, call);
}

static void
walk_invoke(
    struct walk *walk, const struct block *block, const struct note *note)
{
	const struct edge *edge = block->exits->pdata[0];

	walk_call(walk, note, ir_block_start(edge->to->ref));
	pen_event(&walk->pen, edge->site);
	go_on_in(walk, &walk->pen, edge->to);
	walk->pen.node = NULL;
}

static void
walk_leave(struct pen *pen, const struct note *note, enum plan_exit exit)
{
	pen_event(pen, note->tail_jump);
	pen_write(pen, (struct write){.kind = WRITE_LEAVE});
	pen->node->exit = exit;
	pen->node->site = note->exit_site;
	pen->node->call_site = note->call_site;
	pen->node = NULL;
}

static void
walk_actions(struct walk *walk, const struct note *note)
{
	for (unsigned i = 0; i < note->actions->len; i++) {
		const struct action *action =
		    &g_array_index(note->actions, struct action, i);

		walk->owes_stamp |= action->kind == ACTION_STAMP;
		split_if_due(walk);
		pen_act(&walk->pen, action);
	}
}

/* Clears the pen's node when the block has no more to lay out. */
static void
walk_instruction(struct walk *walk, const struct block *block)
{
	static const struct note none;
	struct pen *pen = &walk->pen;
	LLVMValueRef instruction = pen->before;
	LLVMValueRef next = LLVMGetNextInstruction(instruction);
	const struct note *note = note_find(pen->layout->subject, instruction);

	split_if_due(walk);
	if (note != NULL)
		walk_actions(walk, note);
	else
		note = &none;
	if (note->is_tail_call) {
		walk_leave(pen, note, EXIT_TAIL);
	} else if (note->exit_site != 0) {
		walk_leave(pen, note,
		    LLVMIsAResumeInst(instruction) ? EXIT_UNWIND : EXIT_RETURN);
	} else if (note->call_site != 0 && next == NULL) {
		walk_invoke(walk, block, note);
	} else if (note->call_site != 0) {
		walk_call(walk, note, next);
	} else if (next != NULL) {
		pen->before = next;
		pen_define(pen, instruction);
	} else {
		if (block->is_dynamic)
			walk_dynamic_exits(walk, block);
		else
			walk_exits(walk, block);
		pen->node = NULL;
	}
}

static void
begin_entry(struct walk *walk)
{
	struct pen *pen = &walk->pen;
	struct subject *subject = pen->layout->subject;
	struct group *group = add_group(pen->layout, ORIGIN_ENTRY);
	const struct plan_site *entry = plan_row(subject->plan, PLAN_SITES, 0);

	group->checks = true;
	pen->before = function_start(subject->function);
	begin_group(pen, group);
	pen->open_fields = entry->field_count;
	if (subject->locals->len > 0)
		pen_input(pen, pen->layout->frame, FRAME_BYTES, SLOT_FRAME);
	pen_event(pen, 0);
	for (LLVMValueRef argument = LLVMGetFirstParam(subject->function);
	    argument != NULL; argument = LLVMGetNextParam(argument)) {
		pen_define(pen, argument);
	}
}

static void
begin_block(struct walk *walk, const struct block *block)
{
	struct pen *pen = &walk->pen;
	const struct start *start = start_of(walk, block);

	pen->node = start->node;
	pen->run = start->run;
	pen->before = ir_block_start(block->ref);
	if (block->rank == 0) {
		begin_entry(walk);
	} else if (block_starts_group(block)) {
		struct group *group = group_of(walk, block);

		group->checks = block->is_loop_head || start->run > RUN_MAX ||
		    group->origin == ORIGIN_THREAD;
		begin_group(pen, group);
	}
	for (LLVMValueRef leading = LLVMGetFirstInstruction(block->ref);
	    leading != pen->before; leading = LLVMGetNextInstruction(leading))
		pen_define(pen, leading);
}

void
layout_build(struct layout *layout)
{
	GPtrArray *order = layout->subject->flow.order;
	g_autofree struct start *starts = g_new0(struct start, order->len);
	struct walk walk = {.pen.layout = layout, .starts = starts};

	layout->groups = g_ptr_array_new_with_free_func(group_free);
	layout->writes = g_array_new(false, false, sizeof(struct write));
	layout->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	FOR_EACH (struct block, block, order) {
		begin_block(&walk, block);
		while (walk.pen.node != NULL)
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
