#include <string.h>

#include "record/function/calls.h"
#include "record/probe/notes.h"
#include "record/slice/variables.h"

/*
 * Locals beyond this many get no slot, and their values are logged like those
 * of other memory.
 */
#define VARIABLES_MAX 1024
#define WORD_BITS 64

struct variable_set {
	uint64_t words[VARIABLES_MAX / WORD_BITS];
};

struct search {
	struct traced_function *traced;
	GHashTable *numbers; /* Maps each variable to its number, plus one. */
	bool has_array;
	struct variable_set *unknown_at_end; /* By a block's rank. */
};

static bool
fits_slot(const struct ir *ir, LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);

	return type == ir->ptr || type == ir->i8 || type == ir->i16 ||
	    type == ir->i32 || type == ir->i64 || kind == LLVMFloatTypeKind ||
	    kind == LLVMDoubleTypeKind;
}

static bool
is_access(LLVMValueRef instruction)
{
	return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
}

static LLVMValueRef
pointer_of(LLVMValueRef access)
{
	return LLVMGetOperand(access, LLVMIsAStoreInst(access) != NULL);
}

static LLVMValueRef
value_of(LLVMValueRef access)
{
	return LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
}

static bool
is_variable(const struct ir *ir, LLVMValueRef local)
{
	LLVMTypeRef type = LLVMGetAllocatedType(local);

	if (!fits_slot(ir, type))
		return false;
	FOR_USES (use, local) {
		LLVMValueRef user = LLVMGetUser(use);

		if (!is_access(user) || value_of(user) == local ||
		    LLVMTypeOf(value_of(user)) != type ||
		    LLVMGetVolatile(user) || ir_is_atomic(user))
			return false;
	}
	return true;
}

static bool
contains_array(LLVMTypeRef type)
{
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
		return LLVMGetTypeKind(type) == LLVMArrayTypeKind;
	for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
		if (contains_array(LLVMStructGetTypeAtIndex(type, i)))
			return true;
	return false;
}

static void
list_variables(struct search *search)
{
	struct traced_function *traced = search->traced;

	FOR_EACH (struct LLVMOpaqueValue, local, traced->locals) {
		unsigned count = g_hash_table_size(search->numbers);

		if (count < VARIABLES_MAX && is_variable(traced->ir, local))
			g_hash_table_insert(search->numbers, local,
			    GUINT_TO_POINTER(count + 1));
	}
	FOR_BLOCKS (block, traced->function)
		FOR_INSTRUCTIONS (local, block)
			search->has_array |= LLVMIsAAllocaInst(local) &&
			    (!ir_is_fixed_alloca(local) ||
				contains_array(LLVMGetAllocatedType(local)));
}

static bool
points_into_frame(LLVMValueRef value)
{
	while (LLVMIsAGetElementPtrInst(value))
		value = LLVMGetOperand(value, 0);
	return LLVMIsAAllocaInst(value);
}

/*
 * A write past the end of a local changes its neighbours, and the trace must
 * then show what was really loaded. Any pointer may lead into a local array.
 */
static bool
may_overrun(const struct search *search, LLVMValueRef instruction)
{
	if (ir_is_own(search->traced->ir, instruction))
		return false;
	if (LLVMIsAStoreInst(instruction))
		return search->has_array &&
		    !LLVMIsAAllocaInst(pointer_of(instruction));
	if (!ir_is_call(instruction) || call_is_hint(instruction))
		return false;
	for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
		if (points_into_frame(LLVMGetOperand(instruction, i)))
			return true;
	return search->has_array;
}

/*
 * After a crash, only logged data shows how far the code got. So a value that
 * leads to a division, which may trap, is always logged.
 */
static bool
feeds_division(LLVMValueRef value)
{
	FOR_USES (use, value) {
		LLVMValueRef user = LLVMGetUser(use);
		LLVMOpcode opcode = LLVMGetInstructionOpcode(user);

		if (opcode == LLVMSDiv || opcode == LLVMUDiv ||
			    opcode == LLVMSRem || opcode == LLVMURem ?
			!LLVMIsAConstant(LLVMGetOperand(user, 1)) :
			LLVMIsACastInst(user) && feeds_division(user))
			return true;
	}
	return false;
}

/* The note that logs an access's value, or NULL if none does. */
static struct note *
note_of_value(
    const struct traced_function *traced, LLVMValueRef access, unsigned *index)
{
	struct note *note = note_find(traced,
	    LLVMIsAStoreInst(access) ? access : LLVMGetNextInstruction(access));

	for (*index = 0; note != NULL && *index < note->actions->len;
	    ++*index) {
		const struct action *action =
		    &g_array_index(note->actions, struct action, *index);

		if (action->kind == ACTION_VALUE && action->access == access)
			return note;
	}
	return NULL;
}

static struct action
take_event(struct traced_function *traced, LLVMValueRef access, uint32_t site,
    unsigned *index)
{
	GArray *actions = note_find(traced, access)->actions;
	struct action *all = (struct action *)actions->data, event;

	for (*index = 0;
	    all[*index].kind != ACTION_EVENT || all[*index].site != site;)
		++*index;
	event = all[*index];
	g_array_remove_index(actions, *index);
	return event;
}

/*
 * Makes the value an operand of the event. An access to a variable cannot
 * fault, so its event follows it, when memory and the slot agree.
 */
static void
compute_value(
    struct traced_function *traced, LLVMValueRef access, bool is_variable)
{
	unsigned index;
	struct note *note = note_of_value(traced, access, &index);

	if (note == NULL)
		return;
	struct action field =
	    g_array_index(note->actions, struct action, index);

	g_array_remove_index(note->actions, index);
	((struct plan_field *)plan_row(traced->plan, PLAN_FIELDS, field.field))
	    ->source = FIELD_COMPUTED;
	struct action event = take_event(traced, access, field.site, &index);

	event.uses[2].value = field.value;
	if (!is_variable) {
		g_array_insert_val(note->actions, index, event);
		return;
	}
	if (!g_hash_table_contains(traced->known_loads, access))
		event.variable = pointer_of(access);
	g_array_prepend_val(
	    note_at(traced, LLVMGetNextInstruction(access))->actions, event);
}

/* With `rewrites`, `unknown` is final, and the notes are changed to use it. */
static void
visit_access(struct search *search, LLVMValueRef access,
    struct variable_set *unknown, bool rewrites)
{
	struct traced_function *traced = search->traced;
	unsigned index,
	    number = GPOINTER_TO_UINT(
		g_hash_table_lookup(search->numbers, pointer_of(access)));
	bool is_store = LLVMIsAStoreInst(access) != NULL;

	if (number-- == 0) {
		if (rewrites && is_store && !ir_is_atomic(access) &&
		    fits_slot(traced->ir, LLVMTypeOf(value_of(access))))
			compute_value(traced, access, false);
		return;
	}
	uint64_t *word = &unknown->words[number / WORD_BITS];
	uint64_t bit = (uint64_t)1 << number % WORD_BITS;

	if (note_of_value(traced, access, &index) == NULL ||
	    (!is_store && feeds_division(access))) {
		*word |= is_store ? bit : 0;
		return;
	}
	if (rewrites && !is_store && !(*word & bit))
		g_hash_table_add(traced->known_loads, access);
	if (rewrites)
		compute_value(traced, access, true);
	*word &= ~bit;
}

/* Returns whether more is now unknown at the block's end. */
static bool
visit_block(struct search *search, const struct block *block, bool rewrites)
{
	struct variable_set unknown,
	    *end = &search->unknown_at_end[block->rank];

	memset(&unknown, block->rank == 0 ? 0xff : 0, sizeof(unknown));
	FOR_EACH (struct edge, edge, block->entries)
		for (size_t i = 0; i < G_N_ELEMENTS(unknown.words); i++)
			unknown.words[i] |=
			    search->unknown_at_end[edge->from->rank].words[i];
	FOR_INSTRUCTIONS (instruction, block->ref) {
		if (is_access(instruction))
			visit_access(search, instruction, &unknown, rewrites);
		if (may_overrun(search, instruction))
			memset(&unknown, 0xff, sizeof(unknown));
	}
	bool has_changed = memcmp(end, &unknown, sizeof(unknown)) != 0;

	*end = unknown;
	return has_changed;
}

void
variables_find(struct traced_function *traced)
{
	if (!(traced->kinds & MT_TRACE_VALUE) ||
	    !ir_has_attribute(traced->function, "optnone"))
		return;
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autofree struct variable_set *sets =
	    g_new0(struct variable_set, traced->cfg.order->len);
	struct search search = {traced, numbers, .unknown_at_end = sets};

	traced->known_loads = g_hash_table_new(NULL, NULL);
	list_variables(&search);
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		FOR_EACH (struct block, block, traced->cfg.order)
			has_changed |= visit_block(&search, block, false);
	}
	FOR_EACH (struct block, block, traced->cfg.order)
		visit_block(&search, block, true);
}
