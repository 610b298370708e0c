#include "record/function/cfg.h"
#include "plan.h"

#define LOOP_ROUNDS 8.0
#define RARE_WEIGHT 0.001
#define FREQUENCY_MIN 1e-4
#define FREQUENCY_MAX 1e9

/* Loop depths only guide estimates, so the search is bounded for each block. */
#define LOOP_SEARCH_EFFORT 64

static void
block_free(void *data)
{
	struct block *block = data;

	g_ptr_array_unref(block->exits);
	g_ptr_array_unref(block->entries);
	g_free(block);
}

struct block *
cfg_add_block(struct cfg *cfg, LLVMBasicBlockRef ref, uint32_t number)
{
	struct block *block = g_new(struct block, 1);

	*block = (struct block){
	    .ref = ref,
	    .number = number,
	    .exits = g_ptr_array_new_with_free_func(g_free),
	    .entries = g_ptr_array_new(),
	};
	g_ptr_array_add(cfg->blocks, block);
	g_hash_table_insert(cfg->by_ref, ref, block);
	return block;
}

struct edge *
block_add_exit(struct block *from, struct block *to)
{
	struct edge *edge = g_new(struct edge, 1);

	*edge = (struct edge){.from = from, .to = to, .site = PLAN_NONE};
	g_ptr_array_add(from->exits, edge);
	return edge;
}

static void
find_exits(struct cfg *cfg, struct block *block)
{
	LLVMValueRef terminator = block_terminator(block);

	for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
		struct block *to =
		    cfg_block(cfg, LLVMGetSuccessor(terminator, i));
		GPtrArray *entries = to->entries;

		if (entries->len == 0 ||
		    ((struct edge *)entries->pdata[entries->len - 1])->from !=
			block)
			g_ptr_array_add(entries, block_add_exit(block, to));
	}
}

void
cfg_init(struct cfg *cfg, LLVMValueRef function)
{
	*cfg = (struct cfg){
	    .blocks = g_ptr_array_new_with_free_func(block_free),
	    .order = g_ptr_array_new(),
	    .by_ref = g_hash_table_new(NULL, NULL),
	};
	FOR_BLOCKS (ref, function)
		cfg_add_block(cfg, ref, cfg->blocks->len);
	FOR_EACH (struct block, block, cfg->blocks)
		find_exits(cfg, block);
	cfg_update(cfg);
}

void
cfg_dispose(struct cfg *cfg)
{
	g_hash_table_destroy(cfg->by_ref);
	g_ptr_array_unref(cfg->order);
	g_ptr_array_unref(cfg->blocks);
}

struct block *
cfg_block(const struct cfg *cfg, LLVMBasicBlockRef ref)
{
	return g_hash_table_lookup(cfg->by_ref, ref);
}

LLVMValueRef
block_terminator(const struct block *block)
{
	return LLVMGetBasicBlockTerminator(block->ref);
}

bool
block_is_reachable(const struct block *block)
{
	return block->rank != PLAN_NONE;
}

LLVMValueRef
edge_incoming(const struct edge *edge, LLVMValueRef phi)
{
	unsigned count = LLVMCountIncoming(phi), i = edge->phi_index % count;

	while (LLVMGetIncomingBlock(phi, i) != edge->from->ref)
		i = (i + 1) % count;
	return LLVMGetIncomingValue(phi, i);
}

/* The search has a stack of its own, because a function may be very long. */
static void
sort_blocks(struct cfg *cfg)
{
	struct visit {
		struct block *block;
		unsigned next_exit;
	};
	g_autofree struct visit *stack = g_new(struct visit, cfg->blocks->len);
	g_autoptr(GPtrArray) finished = g_ptr_array_new();
	size_t depth = 0;

	stack[depth++] = (struct visit){cfg->blocks->pdata[0], 0};
	stack[0].block->rank = 0;
	while (depth > 0) {
		struct visit *top = &stack[depth - 1];

		if (top->next_exit == top->block->exits->len) {
			g_ptr_array_add(finished, stack[--depth].block);
			continue;
		}
		struct edge *edge = top->block->exits->pdata[top->next_exit++];

		if (!block_is_reachable(edge->to)) {
			edge->to->rank = 0;
			stack[depth++] = (struct visit){edge->to, 0};
		}
	}
	g_ptr_array_set_size(cfg->order, 0);
	for (unsigned i = finished->len; i-- > 0;) {
		((struct block *)finished->pdata[i])->rank = cfg->order->len;
		g_ptr_array_add(cfg->order, finished->pdata[i]);
	}
}

static void
link_entries(struct cfg *cfg)
{
	FOR_EACH (struct block, block, cfg->order) {
		FOR_EACH (struct edge, edge, block->exits) {
			g_ptr_array_add(edge->to->entries, edge);
			edge->is_retreating = edge->to->rank <= block->rank;
			edge->to->is_loop_head |= edge->is_retreating;
		}
	}
}

static void
find_phi_indices(struct cfg *cfg, struct block *block, uint32_t *by_rank)
{
	LLVMValueRef phi = LLVMIsAPHINode(LLVMGetFirstInstruction(block->ref));

	if (phi == NULL)
		return;
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		struct block *from =
		    cfg_block(cfg, LLVMGetIncomingBlock(phi, i));

		if (block_is_reachable(from))
			by_rank[from->rank] = i;
	}
	FOR_EACH (struct edge, edge, block->entries)
		edge->phi_index = by_rank[edge->from->rank];
}

/* Adds one to the loop depth of each block in a loop, and returns how many. */
static size_t
deepen_loop(struct block *head, struct block **last_head)
{
	g_autoptr(GPtrArray) body = g_ptr_array_new();

	g_ptr_array_add(body, head);
	last_head[head->rank] = head;
	for (unsigned i = 0; i < body->len; i++) {
		struct block *block = body->pdata[i];

		if (block->loop_depth++ == 0)
			block->outermost_head = head;
		FOR_EACH (struct edge, edge, block->entries) {
			uint32_t rank = edge->from->rank;

			if (rank > head->rank && last_head[rank] != head) {
				last_head[rank] = head;
				g_ptr_array_add(body, edge->from);
			}
		}
	}
	return body->len;
}

static double
edge_weight(const struct edge *edge)
{
	if (LLVMIsAUnreachableInst(block_terminator(edge->to)) ||
	    ir_is_landing_pad(edge->to->ref))
		return RARE_WEIGHT;
	return edge->to->loop_depth < edge->from->loop_depth ?
	    1 / (LOOP_ROUNDS - 1) :
	    1;
}

static void
estimate_block(struct block *block)
{
	double frequency = block->rank == 0, total = 0;

	FOR_EACH (struct edge, edge, block->entries)
		frequency += edge->is_retreating ? 0 : edge->frequency;
	frequency *= block->is_loop_head ? LOOP_ROUNDS : 1;
	block->frequency = CLAMP(frequency, FREQUENCY_MIN, FREQUENCY_MAX);
	FOR_EACH (struct edge, edge, block->exits)
		total += edge->frequency = edge_weight(edge);
	FOR_EACH (struct edge, edge, block->exits)
		edge->frequency *= block->frequency / total;
}

void
cfg_update(struct cfg *cfg)
{
	FOR_EACH (struct block, block, cfg->blocks) {
		g_ptr_array_set_size(block->entries, 0);
		block->rank = PLAN_NONE;
		block->loop_depth = 0;
		block->outermost_head = NULL;
		block->is_loop_head = false;
	}
	sort_blocks(cfg);
	link_entries(cfg);
	size_t count = cfg->order->len, effort = 0;
	g_autofree struct block **last_head = g_new0(struct block *, count);
	g_autofree uint32_t *phi_indices = g_new0(uint32_t, count);

	FOR_EACH (struct block, block, cfg->order) {
		find_phi_indices(cfg, block, phi_indices);
		if (block->is_loop_head && effort < LOOP_SEARCH_EFFORT * count)
			effort += deepen_loop(block, last_head);
	}
	FOR_EACH (struct block, block, cfg->order)
		estimate_block(block);
}
