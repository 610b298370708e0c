#include "hooks/gate.h"

#include <errno.h>
#include <link.h>
#include <sys/param.h>

#include "base/text.h"

enum { WARNINGS_MAX = 64, NOTE_ALIGNMENT = 4 };

THREAD_LOCAL volatile uintptr_t __mtcc_hook_gate;

bool
gate_close(int *saved_errno)
{
	if (__mtcc_hook_gate == GATE_SHUT)
		return false;
	__mtcc_hook_gate = GATE_SHUT;
	*saved_errno = errno;
	return true;
}

void
gate_open(int saved_errno)
{
	errno = saved_errno;
	__mtcc_hook_gate = (uintptr_t)&errno;
}

/* Names are kept as hashes, since a name may be unloaded with its library. */
static bool
is_first_mention(const char *name)
{
	static _Atomic uint64_t mentioned[WARNINGS_MAX];
	uint64_t hash = 1;

	for (; *name != '\0'; name++)
		hash = hash * 131 + *name;
	for (size_t i = 0; i < WARNINGS_MAX; i++) {
		uint64_t known = mentioned[i];

		if (known == 0 &&
		    atomic_compare_exchange_strong(&mentioned[i], &known, hash))
			return true;
		if (known == hash)
			break;
	}
	return false;
}

bool
hook_is_defined(const struct abi_hook *hook)
{
	if (hook->function == NULL && hook->name != NULL &&
	    is_first_mention(hook->name))
		print_warning("hook ", hook->name,
		    " is not defined, so it is skipped; link it with --mt-hooks, and in C++ declare it extern \"C\"");
	return hook->function != NULL;
}

EXPORT void
__mtcc_hook_call(const struct abi_hook *hook, const void *first,
    const void *second, size_t size)
{
	int saved_errno;

	if (!gate_close(&saved_errno))
		return;
	if (hook_is_defined(hook))
		((mtcc_access_hook *)hook->function)(first, second, size);
	gate_open(saved_errno);
}

static bool
notes_have_key(const char *at, const char *end, uint64_t key)
{
	while (at + sizeof(Elf64_Nhdr) <= end) {
		const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
		const char *name = at + sizeof(*note);
		const char *keys =
		    name + roundup(note->n_namesz, NOTE_ALIGNMENT);

		if ((at = keys + roundup(note->n_descsz, NOTE_ALIGNMENT)) > end)
			break;
		if (note->n_type != HOOK_NOTE_TYPE ||
		    note->n_namesz != sizeof(HOOK_NOTE_NAME) ||
		    __builtin_memcmp(
			name, HOOK_NOTE_NAME, sizeof(HOOK_NOTE_NAME)) != 0)
			continue;
		for (; keys < at; keys += sizeof(key))
			if (__builtin_memcmp(keys, &key, sizeof(key)) == 0)
				return true;
	}
	return false;
}

static int
module_has_key(struct dl_phdr_info *module, size_t size, void *key)
{
	(void)size;
	for (size_t i = 0; i < module->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->dlpi_phdr[i];
		const char *start =
		    (char *)(module->dlpi_addr + segment->p_vaddr);

		if (segment->p_type == PT_NOTE &&
		    notes_have_key(
			start, start + segment->p_memsz, *(uint64_t *)key))
			return true;
	}
	return false;
}

bool
pair_applies(struct abi_pair *pair)
{
	uint64_t key = __atomic_load_n(&pair->key, __ATOMIC_RELAXED);

	if (key != KEY_APPLIES && key != KEY_REDUNDANT) {
		key = dl_iterate_phdr(module_has_key, &key) ? KEY_REDUNDANT :
							      KEY_APPLIES;
		__atomic_store_n(&pair->key, key, __ATOMIC_RELAXED);
	}
	return key == KEY_APPLIES;
}

EXPORT const void *(mtcc_site_pc)(const struct mtcc_site *site);

const void *(mtcc_site_pc)(const struct mtcc_site *site)
{
	return site == NULL ? NULL : ((const struct abi_site *)site)->pc;
}
