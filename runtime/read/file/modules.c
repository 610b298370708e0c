#include "file/modules.h"

#include <stdio.h>
#include <string.h>

/*
 * The recorder may describe a module again when another of its units first
 * runs. Only so many of the latest modules are searched for such a repeat.
 */
enum { REPEATS_SEARCHED = 256 };

static const char *
hexadecimal(struct pool *pool, const uint8_t *bytes, size_t size)
{
	char *text = pool_array(pool, size + 1, 2);

	for (size_t i = 0; i < size; i++)
		snprintf(text + 2 * i, 3, "%02x", bytes[i]);
	return text;
}

static bool
is_repeat(const struct trace *trace, const struct mt_module *module)
{
	size_t count = trace->modules.count;

	for (size_t n = 1; n <= count && n <= REPEATS_SEARCHED; n++) {
		const struct mt_module *other = trace->modules.items[count - n];

		if (other->start == module->start &&
		    strcmp(other->path, module->path) == 0 &&
		    strcmp(other->build_id, module->build_id) == 0)
			return true;
	}
	return false;
}

bool
trace_add_module(struct trace *trace, const uint8_t *body, size_t size)
{
	struct mt_module *module = POOL_NEW(&trace->pool, struct mt_module, 1);
	struct chunk_module head;

	if (size < sizeof(head))
		return false;
	memcpy(&head, body, sizeof(head));
	body += sizeof(head);
	size -= sizeof(head);
	if (head.build_id_size >= size)
		return false;
	*module =
	    (struct mt_module){.path = pool_string(&trace->pool,
				   (const char *)body + head.build_id_size,
				   size - head.build_id_size),
		.build_id = hexadecimal(&trace->pool, body, head.build_id_size),
		.start = head.start,
		.end = head.end,
		.load_address = head.load_address};
	if (!is_repeat(trace, module))
		VECTOR_PUSH(&trace->modules, module);
	trace->about.modules = trace->modules.items;
	trace->about.module_count = trace->modules.count;
	return true;
}

/* If libraries took each other's place, the address could be in any of them. */
const struct mt_module *
mt_module_at(const struct mt_process *process, uint64_t address)
{
	const struct mt_module *found = NULL;

	for (size_t i = 0; i < process->module_count; i++) {
		const struct mt_module *module = process->modules[i];

		if (address < module->start || address >= module->end)
			continue;
		if (found != NULL)
			return NULL;
		found = module;
	}
	return found;
}
