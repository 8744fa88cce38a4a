#include "util/symbol/elf/elf_exports.h"

enum { MOST_SYMBOLS = 1 << 22 };

/* The last chain of the hash table ends with the last symbol. */
static uint64_t count_by_gnu_hash(const struct elf_file *file, uint64_t address)
{
	struct {
		uint32_t buckets, first_symbol, bloom_words, shift;
	} head;
	uint32_t last = 0;

	if (!elf_file__read_at(file, address, &head, sizeof(head)))
		return 0;
	address += sizeof(head) + head.bloom_words * sizeof(uint64_t);

	AUTO_FREE uint32_t *buckets = elf_file__copy(file, address, head.buckets * sizeof(last));

	for (uint32_t i = 0; buckets && i < head.buckets; i++)
		last = MAX(last, buckets[i]);
	if (last < head.first_symbol)
		return 0;
	address += ((uint64_t)head.buckets - head.first_symbol) * sizeof(last);
	for (uint32_t hash = 0; last < MOST_SYMBOLS && !(hash & 1); last++) {
		if (!elf_file__read_at(file, address + last * sizeof(hash), &hash, sizeof(hash)))
			return 0;
	}
	return last;
}

static uint64_t count_symbols(const struct elf_file *file)
{
	const uint64_t gnu_hash = elf_file__dynamic_value(file, DT_GNU_HASH);
	uint32_t head[2]; /* the numbers of buckets and of symbols */

	if (gnu_hash)
		return count_by_gnu_hash(file, gnu_hash);

	const uint64_t hash = elf_file__dynamic_value(file, DT_HASH);

	return hash && elf_file__read_at(file, hash, head, sizeof(head)) ? head[1] : 0;
}

void elf_exports__init(struct elf_exports *exports, const struct elf_file *file)
{
	const uint64_t count = count_symbols(file);
	const uint64_t names_size = count ? elf_file__dynamic_value(file, DT_STRSZ) : 0;

	*exports = (struct elf_exports){};
	if (!names_size)
		return;
	exports->names = elf_file__copy(file, elf_file__dynamic_value(file, DT_STRTAB), names_size);

	Elf64_Sym *all = elf_file__copy(file, elf_file__dynamic_value(file, DT_SYMTAB),
					count * sizeof(*all));

	exports->symbols.items = all;
	for (uint64_t i = 0; all && exports->names && i < count; i++) {
		if (all[i].st_shndx != SHN_UNDEF && all[i].st_name < names_size)
			all[exports->symbols.count++] = all[i];
	}
}

void elf_exports__deinit(struct elf_exports *exports)
{
	vector__deinit(&exports->symbols);
	free(exports->names);
}

const Elf64_Sym *elf_exports__find(const struct elf_exports *exports, const char *name)
{
	vector__for_each (symbol, &exports->symbols) {
		if (strcmp(elf_exports__name(exports, symbol), name) == 0)
			return symbol;
	}
	return NULL;
}

uint64_t elf_exports__address(const struct elf_exports *exports, const char *name)
{
	const Elf64_Sym *symbol = elf_exports__find(exports, name);

	return symbol ? symbol->st_value : 0;
}
