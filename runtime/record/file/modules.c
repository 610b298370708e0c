#include "file/modules.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>

#include "base/host.h"
#include "base/text.h"
#include "file/output.h"

enum { BUILD_ID_MAX = 64 };

struct description {
	struct chunk_module head;
	char tail[BUILD_ID_MAX + PATH_MAX];
};

static uint64_t last_written;

static void
find_build_id(struct description *to, const char *at, const Elf64_Phdr *notes)
{
	const char *end = at + notes->p_filesz;
	size_t alignment = notes->p_align == 8 ? 8 : 4;

	while (at + sizeof(Elf64_Nhdr) <= end) {
		const Elf64_Nhdr *note = (const void *)at;
		const char *body =
		    at + roundup(sizeof(*note) + note->n_namesz, alignment);

		at = body + roundup((size_t)note->n_descsz, alignment);
		if (at <= end && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_descsz <= BUILD_ID_MAX &&
		    text_equals((const char *)(note + 1), ELF_NOTE_GNU)) {
			to->head.build_id_size = note->n_descsz;
			memcpy(to->tail, body, note->n_descsz);
		}
	}
}

static void
read_segments(struct description *to, const struct module *module)
{
	to->head = (struct chunk_module){
	    .start = UINT64_MAX, .load_address = module->load_address};
	for (size_t i = 0; i < module->segment_count; i++) {
		const Elf64_Phdr *segment = &module->segments[i];
		uint64_t start = module->load_address + segment->p_vaddr;

		if (segment->p_type == PT_NOTE)
			find_build_id(to, (const char *)start, segment);
		if (segment->p_type != PT_LOAD)
			continue;
		to->head.start = MIN(to->head.start, start);
		to->head.end = MAX(to->head.end, start + segment->p_memsz);
	}
}

/* Returns the path's size, with its NUL. */
static size_t
write_path(char *to, const char *path)
{
	long size;
	struct text text;

	if (*path == '\0') {
		size = SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", to,
		    PATH_MAX - 1);
		if (size > 0) {
			to[size] = '\0';
			return size + 1;
		}
		path = host_launch().path != NULL ? host_launch().path : "";
	}
	size = *path == '/' ? 0 : SYSCALL(SYS_getcwd, to, PATH_MAX - 1);
	if ((size = MAX(size, 0)) != 0)
		to[size - 1] = '/';
	text = text_in(to + size, PATH_MAX - size);
	text_add(&text, text_after(path, "./") != NULL ? path + 2 : path);
	return text.at - to + 1;
}

void
modules_describe(const void *address)
{
	struct description description;
	struct module module;
	uint64_t hash;
	size_t size;

	if (!host_find_module(address, &module))
		return;
	read_segments(&description, &module);
	size = sizeof(description.head) + description.head.build_id_size;
	size += write_path((char *)&description + size, module.path);
	if ((hash = XXH3_64bits(&description, size)) != last_written)
		output_describe(CHUNK_MODULE, 0, &description, size);
	last_written = hash;
}

void
modules_forget(void)
{
	last_written = 0;
}
