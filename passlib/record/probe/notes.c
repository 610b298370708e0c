#include "record/probe/notes.h"
#include "record/plan/plan_writer.h"

/* With the other limits in layout.c, this keeps a group within ABI_SLACK. */
#define SITE_DATA_MAX 2048

void
note_free(void *data)
{
	struct note *note = data;

	g_array_unref(note->actions);
	g_free(note);
}

struct note *
note_find(const struct traced_function *traced, LLVMValueRef instruction)
{
	return g_hash_table_lookup(traced->notes, instruction);
}

struct note *
note_at(struct traced_function *traced, LLVMValueRef instruction)
{
	struct note *note = note_find(traced, instruction);

	if (note == NULL) {
		note = g_new(struct note, 1);
		*note = (struct note){
		    .actions = g_array_new(false, false, sizeof(struct action)),
		    .tail_jump = PLAN_NONE,
		};
		g_hash_table_insert(traced->notes, instruction, note);
	}
	return note;
}

void
note_action(
    struct traced_function *traced, LLVMValueRef before, struct action action)
{
	g_array_append_val(note_at(traced, before)->actions, action);
}

void
note_stamp(struct traced_function *traced, LLVMValueRef before, enum stamp why)
{
	note_action(traced, before,
	    (struct action){.kind = ACTION_STAMP, .stamp = why});
}

uint32_t
note_event(struct traced_function *traced, LLVMValueRef before,
    const struct plan_site *row, LLVMValueRef a, LLVMValueRef b)
{
	uint32_t site = plan_add(traced->plan, PLAN_SITES, row);

	note_action(traced, before,
	    (struct action){
		.kind = ACTION_EVENT,
		.op = OP_EVENT,
		.site = site,
		.uses = {{.value = a}, {.value = b}},
	    });
	return site;
}

static enum mt_class
class_of(LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMIntegerTypeKind:
		return MT_INTEGER;
	case LLVMPointerTypeKind:
		return MT_POINTER;
	case LLVMHalfTypeKind:
	case LLVMFloatTypeKind:
	case LLVMDoubleTypeKind:
	case LLVMX86_FP80TypeKind:
	case LLVMFP128TypeKind:
		return MT_FLOAT;
	default:
		return MT_OTHER;
	}
}

static uint64_t
data_size(struct ir *ir, LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);

	if (!LLVMTypeIsSized(type) || kind == LLVMScalableVectorTypeKind ||
	    kind == LLVMX86_AMXTypeKind || kind == LLVMTargetExtTypeKind)
		return 0;
	return LLVMStoreSizeOfType(ir->layout, type);
}

static struct plan_field
describe_field(
    struct traced_function *traced, enum plan_role role, LLVMTypeRef type)
{
	LLVMTypeRef element = type;
	char *name = LLVMPrintTypeToString(type);

	if (LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
	    LLVMSizeOfTypeInBits(traced->ir->layout, LLVMGetElementType(type)) %
		    8 ==
		0)
		element = LLVMGetElementType(type);
	struct plan_field field = {
	    .role = role,
	    .size = MIN(data_size(traced->ir, type), UINT32_MAX),
	    .type = plan_string(traced->plan, name),
	    .element_class = class_of(element),
	    .element_size = MIN(data_size(traced->ir, element), UINT32_MAX),
	};

	LLVMDisposeMessage(name);
	return field;
}

static void
add_field(struct traced_function *traced, LLVMValueRef before, uint32_t site,
    struct plan_field field, struct action action)
{
	struct plan_site *row = plan_row(traced->plan, PLAN_SITES, site);
	uint64_t total = field.size;

	if (row->field_count == 0)
		row->first_field = plan_count(traced->plan, PLAN_FIELDS);
	for (uint32_t i = 0; i < row->field_count && total <= SITE_DATA_MAX;
	    i++)
		total += 1 +
		    ((struct plan_field *)plan_row(
			 traced->plan, PLAN_FIELDS, row->first_field + i))
			->size;
	if (total > SITE_DATA_MAX)
		field.size = field.element_size = 0;
	row->field_count++;
	action.field = plan_add(traced->plan, PLAN_FIELDS, &field);
	note_action(traced, before, action);
}

void
note_field(struct traced_function *traced, LLVMValueRef before, uint32_t site,
    enum plan_role role, LLVMValueRef value)
{
	struct plan_field field =
	    describe_field(traced, role, LLVMTypeOf(value));

	field.source = role == ROLE_POINTEE ? FIELD_LOADED : FIELD_LOGGED;
	add_field(traced, before, site, field,
	    (struct action){.kind = ACTION_VALUE, .value = value});
}

void
note_access_value(struct traced_function *traced, LLVMValueRef before,
    uint32_t site, LLVMValueRef access, LLVMValueRef value)
{
	add_field(traced, before, site,
	    describe_field(traced, ROLE_RESULT, LLVMTypeOf(value)),
	    (struct action){.kind = ACTION_VALUE,
		.site = site,
		.value = value,
		.access = access});
}

void
note_pointee(struct traced_function *traced, LLVMValueRef before, uint32_t site,
    LLVMValueRef pointer, LLVMTypeRef type)
{
	traced->has_peeks = true;
	add_field(traced, before, site,
	    describe_field(traced, ROLE_POINTEE, type),
	    (struct action){.kind = ACTION_PEEK, .value = pointer});
}

void
note_ticks(struct traced_function *traced, LLVMValueRef before, uint32_t site)
{
	add_field(traced, before, site,
	    describe_field(traced, ROLE_TICKS, traced->ir->i64),
	    (struct action){.kind = ACTION_TICKS});
}
