#include "debug/expression/collections.h"

#include "debug/expression/templates.h"

/* No red-black tree that fits in memory is deeper. */
#define TREE_DEPTH_MAX 96

/* Where a node has its links. The ABI of libstdc++ fixes these. */
enum { NEXT_OFFSET = 0, LEFT_OFFSET = 16, RIGHT_OFFSET = 24 };

static const struct collection templates[] = {
    {"std::map", COLLECTION_TREE, .is_map = true},
    {"std::multimap", COLLECTION_TREE, .is_map = true},
    {"std::set", .kind = COLLECTION_TREE},
    {"std::multiset", .kind = COLLECTION_TREE},
    {"std::unordered_map", COLLECTION_HASH, .is_map = true},
    {"std::unordered_multimap", COLLECTION_HASH, .is_map = true},
    {"std::unordered_set", .kind = COLLECTION_HASH},
    {"std::unordered_multiset", .kind = COLLECTION_HASH},
    {"std::__cxx11::list", .kind = COLLECTION_LIST},
    {"std::deque", .kind = COLLECTION_DEQUE},
};

/* The members that have the length, and that point to the first node. */
static const struct {
	const char *length, *start;
} members[] = {
    [COLLECTION_TREE] = {"_M_t._M_impl._M_node_count",
	"_M_t._M_impl._M_header._M_parent"},
    [COLLECTION_HASH] = {"_M_h._M_element_count",
	"_M_h._M_before_begin._M_nxt"},
    [COLLECTION_LIST] = {"_M_impl._M_node._M_size", "_M_impl._M_node._M_next"},
};

/* A pointer that has been read, and the worst certainty on the way to it. */
struct link {
	uint64_t address;
	enum certainty certainty;
};

/* `ending` is what follows the element's type among the node's arguments. */
static bool
find_storage(struct target *target, const char *template, const char *element,
    const char *ending, uint64_t *offset)
{
	g_autofree char *name = g_strconcat(template, "<", element, ending,
	    *ending == '\0' && g_str_has_suffix(element, ">") ? " >" : ">",
	    NULL);
	struct value storage = value_at(
	    target, symbols_find_type(target->symbols, NULL, name, false), 0);

	if (!value_member(target, &storage, "_M_storage", &storage))
		return false;
	*offset = storage.address;
	return true;
}

/* Finds the elements' type, and where a node has one, from the type's name. */
static bool
find_element(struct target *target, const char *name, struct collection *found)
{
	static const char hash_node[] = "std::__detail::_Hash_node";

	if ((found->element = template_argument_type(target->symbols, name)) ==
	    NULL)
		return false;
	if (found->kind == COLLECTION_HASH)
		return find_storage(target, hash_node, name, ", false",
			   &found->offset) ||
		    find_storage(
			target, hash_node, name, ", true", &found->offset);
	return find_storage(target,
	    found->kind == COLLECTION_TREE ? "std::_Rb_tree_node" :
					     "std::_List_node",
	    name, "", &found->offset);
}

#define READ(path, result) \
	number_member_at(target, value, path, result, &found->certainty)

static bool
find_nodes(
    struct target *target, const struct value *value, struct collection *found)
{
	g_autofree char *allocator =
	    template_argument(type_resolve(value->type)->name, LAST_ARGUMENT);
	g_autofree char *element = template_argument(allocator, 0);

	return READ(members[found->kind].length, &found->length) &&
	    READ(members[found->kind].start, &found->start) &&
	    (find_element(target, element, found) || found->length == 0 ||
		found->certainty > BYTE_LAST_SEEN);
}

static bool
find_blocks(
    struct target *target, const struct value *value, struct collection *found)
{
	uint64_t first, block, block_end, last, last_block, last_slot, size;
	struct value pointer;

	if (!value_member_at(
		target, value, "_M_impl._M_start._M_cur", &pointer) ||
	    (size = type_size(type_target(pointer.type))) == 0 ||
	    !READ("_M_impl._M_start._M_cur", &first) ||
	    !READ("_M_impl._M_start._M_first", &block) ||
	    !READ("_M_impl._M_start._M_last", &block_end) ||
	    !READ("_M_impl._M_start._M_node", &found->start) ||
	    !READ("_M_impl._M_finish._M_cur", &last) ||
	    !READ("_M_impl._M_finish._M_first", &last_block) ||
	    !READ("_M_impl._M_finish._M_node", &last_slot))
		return false;
	found->element = type_target(pointer.type);
	found->block_size = MAX(block_end - block, size);
	found->offset = first - block;
	found->length =
	    ((last_slot - found->start) / sizeof(uint64_t) * found->block_size +
		(last - last_block) - found->offset) /
	    size;
	return true;
}

bool
collection_of(
    struct target *target, const struct value *value, struct collection *found)
{
	for (size_t i = 0; i < G_N_ELEMENTS(templates); i++) {
		if (!type_instantiates(value->type, templates[i].template))
			continue;
		*found = templates[i];
		found->time = value->is_in_memory ? value->time : target->time;
		return found->kind == COLLECTION_DEQUE ?
		    find_blocks(target, value, found) :
		    find_nodes(target, value, found);
	}
	return false;
}

static struct value
value_in_node(const struct collection *collection, struct link node,
    const struct declaration *type, uint64_t offset)
{
	return (struct value){type, node.certainty, .is_in_memory = true,
	    .address = node.address + offset, .time = collection->time};
}

static struct link
follow(struct target *target, const struct collection *collection,
    struct link node, uint64_t offset)
{
	struct value pointer =
	    value_in_node(collection, node, type_pointer_to(NULL), offset);
	struct number address = value_number(target, &pointer);

	return (struct link){address.integer, address.certainty};
}

/* Returns false if the link leads nowhere that is known. */
static bool
add_element(GArray *elements, const struct collection *collection,
    struct link node, uint64_t offset)
{
	struct value element =
	    value_in_node(collection, node, collection->element, offset);

	if (node.address == 0 || node.certainty > BYTE_LAST_SEEN)
		return false;
	g_array_append_val(elements, element);
	return true;
}

static void
add_tree(struct target *target, const struct collection *tree, GArray *elements,
    uint64_t count)
{
	struct link path[TREE_DEPTH_MAX], node = {tree->start, tree->certainty};
	size_t depth = 0;

	while (elements->len < count && node.certainty <= BYTE_LAST_SEEN) {
		if (node.address != 0 && depth < TREE_DEPTH_MAX) {
			path[depth++] = node;
			node = follow(target, tree, node, LEFT_OFFSET);
		} else if (node.address == 0 && depth > 0) {
			add_element(
			    elements, tree, path[--depth], tree->offset);
			node = follow(target, tree, path[depth], RIGHT_OFFSET);
		} else {
			return;
		}
	}
}

static void
add_chain(struct target *target, const struct collection *chain,
    GArray *elements, uint64_t count)
{
	struct link node = {chain->start, chain->certainty};

	while (elements->len < count &&
	    add_element(elements, chain, node, chain->offset))
		node = follow(target, chain, node, NEXT_OFFSET);
}

static void
add_blocks(struct target *target, const struct collection *deque,
    GArray *elements, uint64_t count)
{
	struct link slots = {deque->start, deque->certainty};

	for (uint64_t at = deque->offset; elements->len < count;
	    at += type_size(deque->element)) {
		struct link block = follow(target, deque, slots,
		    at / deque->block_size * sizeof(uint64_t));

		if (!add_element(
			elements, deque, block, at % deque->block_size))
			return;
	}
}

/* Links that are out of date may go round in a circle. */
static GArray *
cut_at_repeat(GArray *elements)
{
	g_autoptr(GHashTable) seen =
	    g_hash_table_new(g_int64_hash, g_int64_equal);
	unsigned kept = 0;

	while (kept < elements->len &&
	    g_hash_table_add(
		seen, &g_array_index(elements, struct value, kept).address))
		kept++;
	return g_array_set_size(elements, kept);
}

GArray *
collection_elements(
    struct target *target, const struct collection *collection, uint64_t count)
{
	GArray *elements = g_array_new(false, false, sizeof(struct value));

	count = MIN(count, collection->length);
	if (collection->kind == COLLECTION_TREE)
		add_tree(target, collection, elements, count);
	else if (collection->kind == COLLECTION_DEQUE)
		add_blocks(target, collection, elements, count);
	else
		add_chain(target, collection, elements, count);
	return cut_at_repeat(elements);
}

/* An iterator's first template argument is the type of its elements. */
static bool
unwrap_node(
    struct target *target, struct value *iterator, enum collection_kind kind)
{
	g_autofree char *name =
	    template_argument(type_resolve(iterator->type)->name, 0);
	struct collection found = {.kind = kind};

	if (!find_element(target, name, &found) ||
	    !number_member_at(target, iterator,
		kind == COLLECTION_HASH ? "_M_cur" : "_M_node", &found.start,
		&found.certainty))
		return false;
	*iterator = value_of_integer(type_pointer_to(found.element),
	    found.start != 0 ? found.start + found.offset : 0);
	iterator->certainty = found.certainty;
	return true;
}

bool
iterator_unwrap(struct target *target, struct value *value)
{
	static const struct collection iterators[] = {
	    {"std::_Rb_tree_iterator", .kind = COLLECTION_TREE},
	    {"std::_Rb_tree_const_iterator", .kind = COLLECTION_TREE},
	    {"std::__detail::_Node_iterator", .kind = COLLECTION_HASH},
	    {"std::__detail::_Node_const_iterator", .kind = COLLECTION_HASH},
	    {"std::_List_iterator", .kind = COLLECTION_LIST},
	    {"std::_List_const_iterator", .kind = COLLECTION_LIST},
	};

	if (type_instantiates(value->type, "__gnu_cxx::__normal_iterator"))
		return value_member(target, value, "_M_current", value);
	if (type_instantiates(value->type, "std::_Deque_iterator"))
		return value_member(target, value, "_M_cur", value);
	for (size_t i = 0; i < G_N_ELEMENTS(iterators); i++)
		if (type_instantiates(value->type, iterators[i].template))
			return unwrap_node(target, value, iterators[i].kind);
	return false;
}
