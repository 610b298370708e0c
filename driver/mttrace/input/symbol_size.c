#include "input/symbol_size.h"

#include <elf.h>
#include <glib.h>
#include <string.h>

/* Returns NULL unless the bytes lie in the file, and are aligned. */
static const void *
bytes_at(GMappedFile *file, uint64_t offset, uint64_t size, size_t alignment)
{
	size_t length = g_mapped_file_get_length(file);

	if (offset > length || size > length - offset ||
	    offset % alignment != 0)
		return NULL;
	return g_mapped_file_get_contents(file) + offset;
}

static uint64_t
size_in_table(GMappedFile *file, const Elf64_Shdr *table,
    const Elf64_Shdr *strings, const char *name, uint64_t value)
{
	const Elf64_Sym *symbols = bytes_at(
	    file, table->sh_offset, table->sh_size, _Alignof(Elf64_Sym));
	size_t length = strlen(name) + 1;

	for (size_t n = 0;
	    symbols != NULL && n < table->sh_size / sizeof(*symbols); n++) {
		const Elf64_Sym *symbol = &symbols[n];
		const char *text = bytes_at(
		    file, strings->sh_offset + symbol->st_name, length, 1);

		if (symbol->st_value == value && text != NULL &&
		    ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
		    memcmp(text, name, length) == 0)
			return symbol->st_size;
	}
	return 0;
}

static uint64_t
size_in_file(GMappedFile *file, const char *name, uint64_t value)
{
	const Elf64_Ehdr *header = bytes_at(file, 0, sizeof(*header), 1);
	const Elf64_Shdr *sections;
	uint64_t size = 0;

	if (header == NULL || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64)
		return 0;
	sections = bytes_at(file, header->e_shoff,
	    header->e_shnum * sizeof(*sections), _Alignof(Elf64_Shdr));
	for (size_t n = 0; sections != NULL && size == 0 && n < header->e_shnum;
	    n++) {
		const Elf64_Shdr *table = &sections[n];

		if ((table->sh_type == SHT_SYMTAB ||
			table->sh_type == SHT_DYNSYM) &&
		    table->sh_link < header->e_shnum)
			size = size_in_table(file, table,
			    &sections[table->sh_link], name, value);
	}
	return size;
}

uint64_t
symbol_size(const struct mt_process *process, const struct mt_global *global)
{
	uint64_t size = 0;

	for (size_t n = 0; size == 0 && n < process->module_count; n++) {
		const struct mt_module *module = process->modules[n];

		if (!g_file_test(module->path, G_FILE_TEST_IS_REGULAR))
			continue;
		g_autoptr(GMappedFile) file =
		    g_mapped_file_new(module->path, false, NULL);

		if (file != NULL)
			size = size_in_file(file, global->variable.name,
			    global->address - module->load_address);
	}
	return size;
}
