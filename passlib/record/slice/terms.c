#include "record/slice/terms.h"
#include "record/function/symbols.h"

static const struct sum zero, one = {.offset = 1};

static struct sum
add_term(struct terms *terms, struct term term)
{
	unsigned bits = term.value == NULL ? 0 : bits_of(term.value);

	term.bits = bits == 0 ? 64 : bits;
	term.used_bits = term.kind == TERM_STEP ?
	    MIN(step_bits(&term), term.bits) :
	    term.bits;
	g_ptr_array_add(terms->all, g_memdup2(&term, sizeof(term)));
	return (struct sum){.term = terms->all->pdata[terms->all->len - 1]};
}

static struct sum
add_opaque(struct terms *terms, LLVMValueRef value)
{
	bool has_place = !LLVMIsAConstant(value) && !LLVMIsACallBrInst(value);

	return add_term(terms,
	    (struct term){
		has_place ? TERM_OPAQUE : TERM_UNPLACED, .value = value});
}

static struct sum
add_step(struct terms *terms, LLVMValueRef value, enum plan_op op,
    unsigned from_bits, const struct sum operands[static 3])
{
	if (LLVMIsAConstant(value))
		return add_opaque(terms, value);
	return add_term(terms,
	    (struct term){TERM_STEP, value, .op = op, .from_bits = from_bits,
		.operands = {operands[0], operands[1], operands[2]}});
}

static struct sum
operand_sum(struct terms *terms, LLVMValueRef value, unsigned n)
{
	return terms_sum(terms, LLVMGetOperand(value, n));
}

/*
 * Returns a + b * c. Adding a constant to a 64-bit value needs no step, since a
 * sum has an offset.
 */
static struct sum
add_linear(struct terms *terms, LLVMValueRef value, struct sum a, struct sum b,
    struct sum c)
{
	if (bits_of(value) == 64 && sum_is_number(b) && sum_is_number(c)) {
		a.offset += b.offset * c.offset;
		return a;
	}
	return add_step(terms, value, OP_LINEAR, 64, (struct sum[]){a, b, c});
}

/* Adds one variable index to an address. */
static struct sum
add_index(struct terms *terms, struct sum base, struct term *earlier,
    LLVMValueRef index, uint64_t stride)
{
	if (LLVMIsASExtInst(index))
		index = LLVMGetOperand(index, 0);
	return add_term(terms,
	    (struct term){TERM_STEP, .earlier = earlier, .op = OP_LINEAR,
		.from_bits = bits_of(index),
		.operands = {
		    base, terms_sum(terms, index), {.offset = stride}}});
}

static struct sum
address_sum(struct terms *terms, LLVMValueRef address)
{
	LLVMTargetDataRef layout = terms->traced->ir->layout;
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
	struct sum sum = operand_sum(terms, address, 0);
	struct term *last = NULL;
	uint64_t offset = 0;

	for (int i = 1; i < LLVMGetNumOperands(address); i++) {
		LLVMValueRef index = LLVMGetOperand(address, i);

		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			unsigned member = LLVMConstIntGetZExtValue(index);

			offset += LLVMOffsetOfElement(layout, type, member);
			type = LLVMStructGetTypeAtIndex(type, member);
			continue;
		}
		type = i > 1 ? LLVMGetElementType(type) : type;
		uint64_t stride = LLVMABISizeOfType(layout, type);

		if (LLVMIsAConstantInt(index))
			offset += stride * LLVMConstIntGetSExtValue(index);
		else if (LLVMIsAConstant(address))
			return add_opaque(terms, address);
		else
			last =
			    (sum = add_index(terms, sum, last, index, stride))
				.term;
	}
	if (last == NULL) {
		sum.offset += offset;
		return sum;
	}
	last->operands[0].offset += offset;
	last->used_bits = 64;
	last->value = address;
	return sum;
}

static struct sum
comparison_sum(struct terms *terms, LLVMValueRef comparison)
{
	static const struct {
		enum plan_op op;
		bool swaps;
	} ways[] = {
	    [LLVMIntEQ] = {OP_EQ, false},
	    [LLVMIntNE] = {OP_NE, false},
	    [LLVMIntUGT] = {OP_ULT, true},
	    [LLVMIntUGE] = {OP_ULE, true},
	    [LLVMIntULT] = {OP_ULT, false},
	    [LLVMIntULE] = {OP_ULE, false},
	    [LLVMIntSGT] = {OP_SLT, true},
	    [LLVMIntSGE] = {OP_SLE, true},
	    [LLVMIntSLT] = {OP_SLT, false},
	    [LLVMIntSLE] = {OP_SLE, false},
	};
	LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
	bool swaps = ways[predicate].swaps;

	return add_step(terms, comparison, ways[predicate].op,
	    bits_of(LLVMGetOperand(comparison, 0)),
	    (struct sum[]){operand_sum(terms, comparison, swaps),
		operand_sum(terms, comparison, !swaps), zero});
}

/* The step that takes the same operands, or OP_INPUT if there is none. */
static enum plan_op
matching_op(LLVMValueRef value, LLVMOpcode opcode)
{
	static const uint8_t ops[] = {[LLVMShl] = OP_SHL,
	    [LLVMLShr] = OP_LSHR,
	    [LLVMAShr] = OP_ASHR,
	    [LLVMAnd] = OP_AND,
	    [LLVMOr] = OP_OR,
	    [LLVMXor] = OP_XOR,
	    [LLVMUDiv] = OP_UDIV,
	    [LLVMSDiv] = OP_SDIV,
	    [LLVMURem] = OP_UREM,
	    [LLVMSRem] = OP_SREM,
	    [LLVMSelect] = OP_SELECT};
	static const char *const intrinsics[] = {
	    "llvm.umin.", "llvm.umax.", "llvm.smin.", "llvm.smax."};

	for (size_t i = 0; opcode == LLVMCall && i < G_N_ELEMENTS(intrinsics);
	    i++)
		if (g_str_has_prefix(ir_callee_name(value), intrinsics[i]))
			return OP_UMIN + i;
	return opcode < G_N_ELEMENTS(ops) ? ops[opcode] : OP_INPUT;
}

static struct sum
matching_sum(struct terms *terms, LLVMValueRef value, LLVMOpcode opcode)
{
	enum plan_op op = matching_op(value, opcode);

	/*
	 * With values, a shift by a variable count is logged, because the
	 * result of shifting past the width depends on the processor.
	 */
	if (op == OP_INPUT ||
	    (op >= OP_SHL && op <= OP_ASHR &&
		terms->traced->known_loads != NULL &&
		!LLVMIsAConstant(LLVMGetOperand(value, 1))))
		return add_opaque(terms, value);
	return add_step(terms, value, op, bits_of(value),
	    (struct sum[]){operand_sum(terms, value, 0),
		operand_sum(terms, value, 1),
		op == OP_SELECT ? operand_sum(terms, value, 2) : zero});
}

static struct sum
cast_sum(struct terms *terms, LLVMValueRef cast, bool is_signed)
{
	unsigned from_bits = bits_of(LLVMGetOperand(cast, 0));
	struct sum from = operand_sum(terms, cast, 0);

	if (!is_signed && from_bits <= bits_of(cast))
		return from;
	return add_step(
	    terms, cast, OP_LINEAR, from_bits, (struct sum[]){zero, from, one});
}

static bool
operands_fit(LLVMValueRef value)
{
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (bits_of(LLVMGetOperand(value, i)) == 0)
			return false;
	return true;
}

static struct sum
operation_sum(struct terms *terms, LLVMValueRef value, LLVMOpcode opcode)
{
	if (bits_of(value) == 0 || !operands_fit(value))
		return add_opaque(terms, value);
	switch (opcode) {
	case LLVMAdd:
	case LLVMSub:
		return add_linear(terms, value, operand_sum(terms, value, 0),
		    operand_sum(terms, value, 1),
		    (struct sum){.offset = opcode == LLVMAdd ? 1 : -1});
	case LLVMMul:
		return add_linear(terms, value, zero,
		    operand_sum(terms, value, 0), operand_sum(terms, value, 1));
	case LLVMGetElementPtr:
		return address_sum(terms, value);
	case LLVMICmp:
		return comparison_sum(terms, value);
	case LLVMTrunc:
	case LLVMZExt:
	case LLVMSExt:
	case LLVMPtrToInt:
	case LLVMIntToPtr:
	case LLVMBitCast:
		return cast_sum(terms, value, opcode == LLVMSExt);
	default:
		return matching_sum(terms, value, opcode);
	}
}

static struct sum
phi_sum(struct terms *terms, LLVMValueRef phi)
{
	const struct block *block =
	    cfg_block(&terms->traced->cfg, LLVMGetInstructionParent(phi));

	/* The reader does not follow the edge into a landing pad. */
	if (bits_of(phi) == 0 || ir_is_landing_pad(block->ref))
		return add_opaque(terms, phi);
	return add_term(terms, (struct term){TERM_PHI, .value = phi});
}

/* A load copies the slot, which a later store may change. */
static struct sum
known_load_sum(struct terms *terms, LLVMValueRef load)
{
	LLVMValueRef local = LLVMGetOperand(load, 0);
	struct term *variable = terms_variable(terms, local);

	if (variable == NULL) {
		variable =
		    add_term(terms, (struct term){TERM_VARIABLE, .value = load})
			.term;
		variable->value = local;
		g_hash_table_insert(terms->variables, local, variable);
	}
	return add_step(terms, load, OP_LINEAR, 64,
	    (struct sum[]){{.term = variable}, zero, zero});
}

static struct sum
find_sum(struct terms *terms, LLVMValueRef value)
{
	GHashTable *known_loads = terms->traced->known_loads;
	uint64_t number;

	if (known_loads != NULL && g_hash_table_contains(known_loads, value))
		return known_load_sum(terms, value);
	if (symbol_is_known(terms->traced, value))
		return (struct sum){.symbol = value};
	if (constant_bits(value, &number))
		return (struct sum){.offset = number};
	if (LLVMIsUndef(value))
		return zero;
	if (LLVMIsAConstantExpr(value))
		return operation_sum(terms, value, LLVMGetConstOpcode(value));
	if (LLVMIsAPHINode(value))
		return phi_sum(terms, value);
	if (LLVMIsAInstruction(value))
		return operation_sum(
		    terms, value, LLVMGetInstructionOpcode(value));
	return add_opaque(terms, value);
}

struct sum
terms_sum(struct terms *terms, LLVMValueRef value)
{
	if (value == NULL)
		return zero;
	const struct sum *known = g_hash_table_lookup(terms->sums, value);

	if (known != NULL)
		return *known;
	struct sum sum = find_sum(terms, value);
	struct cfg *cfg = &terms->traced->cfg;

	if (sum.term != NULL && sum.term->value == value) {
		const struct block *block = LLVMIsAInstruction(value) ?
		    cfg_block(cfg, LLVMGetInstructionParent(value)) :
		    cfg->order->pdata[0];

		for (struct term *part = sum.term; part != NULL;
		    part = part->earlier)
			part->block = block;
	}
	g_hash_table_insert(terms->sums, value, g_memdup2(&sum, sizeof(sum)));
	return sum;
}

static void
term_free(void *data)
{
	struct term *term = data;

	g_slist_free(term->places);
	g_free(term);
}

/* Visiting definitions before their uses keeps the recursion shallow. */
void
terms_init(struct terms *terms, struct traced_function *traced)
{
	*terms =
	    (struct terms){traced, g_ptr_array_new_with_free_func(term_free),
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
		g_hash_table_new(NULL, NULL)};
	FOR_EACH (struct block, block, traced->cfg.order)
		FOR_INSTRUCTIONS (instruction, block->ref)
			if (bits_of(instruction) != 0)
				terms_sum(terms, instruction);
}

void
terms_dispose(struct terms *terms)
{
	g_hash_table_destroy(terms->sums);
	g_hash_table_destroy(terms->variables);
	g_ptr_array_unref(terms->all);
}

struct term *
terms_variable(const struct terms *terms, LLVMValueRef local)
{
	return g_hash_table_lookup(terms->variables, local);
}

struct term *
terms_defined_by(const struct terms *terms, LLVMValueRef value)
{
	const struct sum *sum = g_hash_table_lookup(terms->sums, value);

	return sum != NULL && sum->term != NULL && sum->term->value == value ?
	    sum->term :
	    NULL;
}

unsigned
term_operand_count(const struct term *term)
{
	if (term->kind == TERM_PHI)
		return term->block->entries->len;
	return term->kind == TERM_STEP ? G_N_ELEMENTS(term->operands) : 0;
}

struct sum
term_operand(struct terms *terms, const struct term *term, unsigned n)
{
	if (term->kind == TERM_STEP)
		return term->operands[n];
	return terms_sum(
	    terms, edge_incoming(term->block->entries->pdata[n], term->value));
}
