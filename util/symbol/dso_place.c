/* Which dso a mapping holds: the part of the table that makes its entries. */
#include "util/symbol/dso.h"

#include "util/symbol/jit/jit.h"
#include "util/symbol/kernel/kernel.h"
#include "util/symbol/placement.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { PAGE_BITS = 12 };

/* By upstream's 'inject --jit', after the recording. Its mapping has a made-up generation. */
static bool was_injected(const char *path)
{
	return text__after(basename(path), "jitted-");
}

/* A path says little: two containers may each have a /srv/app. Our recorder knows better. */
static const struct recorded_build_id *listed_as(struct recorded_boot *boot, enum dso_kind kind,
						 const char *name)
{
	const char *version = boot->recording->version;

	if (kind == DSO_FILE && !was_injected(name) &&
	    (boot->identities.files.count || (version && strstr(version, "perf-ng"))))
		return NULL;
	return listed_build_ids__find(&boot->listed, boot->recording, name);
}

void dso_table__complete_build_id(struct dso_table *table, struct dso_entry *entry)
{
	struct dso *dso = &entry->dso;

	if (dso->build_id.size || entry->key.variant || dso->kind == DSO_MEMORY)
		return;

	const struct file_identity *identity = dso_entry__identity(entry);
	const struct embedded_names *embedded = dso_table__embedded(table, dso);
	const struct recorded_build_id *listed =
		listed_as(entry->boot, dso->kind,
			  (dso->kind == DSO_MODULE ? dso->short_name : dso->path)->raw);

	if (identity)
		dso->build_id = build_id__restore(&identity->build_id);
	else if (embedded)
		dso->build_id = embedded->latest.build_id;
	else if (listed)
		dso->build_id = listed->id;
}

static void name_kernel_part(struct dso_table *table, struct dso *dso)
{
	const struct recorded_build_id *listed = listed_as(table->boot, dso->kind, dso->path->raw);
	const char *path = dso->kind == DSO_KERNEL ? table->options->vmlinux : NULL;

	if (listed)
		dso->build_id = listed->id;
	if (!path && listed && listed->path[0] != '[')
		path = listed->path;
	if (path)
		dso->path = names__add(table->names, path);
	if (path && dso->kind == DSO_KERNEL)
		dso->short_name = names__add(table->names, "[kernel.vmlinux]");
}

static struct dso_entry *find_entry(struct dso_table *table, const struct dso_key *key,
				    const char *path)
{
	const struct intern_key bytes = dso_table__key(table, key, path);
	const uint32_t id = intern_table__find(&table->keys, bytes.bytes, bytes.size);

	return id == ID_NONE ? NULL : table->entries.items[id];
}

/* Call right after find_entry() has found nothing. */
static struct dso_entry *add_entry(struct dso_table *table, const struct dso_key *key,
				   const char *path)
{
	struct dso_entry *entry = xcalloc(1, sizeof(*entry));

	entry->key = *key;
	entry->boot = table->boot;
	entry->dso = (struct dso){
		.id = intern_table__add(&table->keys, table->key_buffer.data,
					table->key_buffer.length),
		.kind = key->kind,
		.path = names__add(table->names, path),
		.short_name = names__add(table->names, basename(path)),
		.build_id = build_id__restore(&key->file.build_id),
	};
	vector__push(&table->entries, entry);
	return entry;
}

/* Its embedded symbols know one JIT for each pid, and one file for each build-id. */
static bool is_first_format(const struct dso_table *table)
{
	return table->boot->recording->format_version == 1;
}

static struct dso_entry *latest_jit(const struct dso_table *table, int32_t pid)
{
	const uint32_t id = id_map__get(&table->jit_by_pid, (uint32_t)pid);

	return id == ID_NONE ? NULL : table->entries.items[id];
}

bool dso_table__has_jit(const struct dso_table *table, int32_t pid)
{
	return latest_jit(table, pid);
}

void dso_table__note_new_life(struct dso_table *table, int32_t pid, uint64_t time)
{
	const struct dso_entry *entry = is_first_format(table) ? NULL : latest_jit(table, pid);

	if (entry)
		jit__life(entry->jit)->until = MAX(time, 1U);
}

static struct dso_entry *add_jit(struct dso_table *table, struct jit_life life)
{
	const struct dso_key key = { .kind = DSO_JIT, .variant = life.pid, .modified = life.from };
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", life.pid);
	struct dso_entry *entry = find_entry(table, &key, path);

	if (!entry) {
		entry = add_entry(table, &key, path);
		entry->dso.short_name = names__format(table->names, "[JIT] tid %d", life.pid);

		const struct embedded_names *embedded = dso_table__embedded(table, &entry->dso);

		life.boot = table->boot;
		life.recorded = recording__modified(table->boot->recording);
		entry->jit = jit__new(table, entry, life, embedded ? &embedded->latest : NULL);
	}
	id_map__set(&table->jit_by_pid, (uint32_t)life.pid, entry->dso.id);
	return entry;
}

static struct dso_entry *jit_entry(struct dso_table *table, const struct mmap_record *mmap)
{
	struct dso_entry *entry = latest_jit(table, mmap->pid);

	if (!entry)
		return add_jit(table, (struct jit_life){ mmap->pid, 0, mmap->time });

	struct jit_life *life = jit__life(entry->jit);
	const struct jit_identity *before =
		identities__jit(&table->boot->identities, mmap->pid, life->last_mapping);
	const struct jit_identity *now =
		identities__jit(&table->boot->identities, mmap->pid, mmap->time);

	/* The recorder may have seen a fork that it had no reason to write. */
	if (!life->until && before && before->since >= life->from && now && now > before)
		life->until = now->since;
	if (!life->until) {
		life->last_mapping = MAX(life->last_mapping, mmap->time);
		return entry;
	}
	life->is_superseded = true;
	return add_jit(table, (struct jit_life){ mmap->pid, life->until, mmap->time });
}

static struct dso_key key_of_file(struct dso_table *table, const struct mmap_record *mmap)
{
	struct dso_key key = { .kind = DSO_FILE, .file = file_key__of(mmap) };

	if (mmap->build_id.size)
		return key;

	const struct file_identity *identity =
		identities__file(&table->boot->identities, &key.file, mmap->time);

	if (identity && identity->build_id.size) {
		key.file = (struct file_key){ .build_id = identity->build_id };
		return key;
	}
	const struct recorded_build_id *listed = listed_as(table->boot, DSO_FILE, mmap->path);

	if (listed) {
		key.file = (struct file_key){ .build_id = build_id__store(&listed->id) };
		return key;
	}
	key.modified = identity ? identity->modified : 0;
	key.variant = identity ? (int32_t)identity->digest : 0;

	/* A mapping that was read from /proc has no generation, yet it is the same file. */
	key.file.generation = 0;

	const struct dso_entry *first = find_entry(table, &key, mmap->path);

	if (first && first->mapped.generation && first->mapped.generation != mmap->inode_generation)
		key.file.generation = mmap->inode_generation;
	return key;
}

/* patchelf, for one, moves the code within a file and keeps its build-id. */
static bool has_moved_code(const struct dso_entry *entry, const struct mmap_record *mmap)
{
	return entry->key.file.build_id.size && mmap->protection & PROT_EXEC &&
	       mmap->length == entry->code_length && mmap->file_offset != entry->code_offset;
}

static struct dso_key key_of(struct dso_table *table, const struct mmap_record *mmap,
			     enum dso_kind kind)
{
	if (kind == DSO_FILE)
		return key_of_file(table, mmap);
	return (struct dso_key){ .kind = kind,
				 .variant = kind == DSO_VDSO && mmap->start <= UINT32_MAX &&
					    sizeof(void *) > 4 };
}

static bool has_longer_code(const struct dso_entry *entry, const struct mmap_record *mmap)
{
	return mmap->protection & PROT_EXEC && mmap->length > entry->code_length;
}

bool dso_table__knows(struct dso_table *table, const struct mmap_record *mmap)
{
	const enum dso_kind kind = mmap_record__kind(mmap);

	if (kind == DSO_JIT || kind == DSO_KERNEL || kind == DSO_MODULE ||
	    mmap_record__is_jitdump(mmap))
		return false;

	const struct dso_key key = key_of(table, mmap, kind);
	const struct dso_entry *entry = find_entry(table, &key, mmap->path);

	return entry && !has_moved_code(entry, mmap) && !has_longer_code(entry, mmap);
}

static struct dso_entry *mapped_entry(struct dso_table *table, const struct mmap_record *mmap,
				      enum dso_kind kind)
{
	struct dso_key key = key_of(table, mmap, kind);
	AUTO_FREE char *module = kind == DSO_MODULE ? module_short_name(mmap->path) : NULL;
	const char *path = kind == DSO_KERNEL ? KERNEL_DSO_NAME : module ?: mmap->path;
	struct dso_entry *entry = find_entry(table, &key, path);

	if (entry && has_moved_code(entry, mmap) && !is_first_format(table)) {
		key.variant = (int32_t)(mmap->file_offset >> PAGE_BITS) + 1;
		entry = find_entry(table, &key, path);
	}
	if (entry)
		return entry;
	entry = add_entry(table, &key, path);
	entry->mapped = file_key__of(mmap);
	entry->mapped.generation = was_injected(path) ? 0 : entry->mapped.generation;
	entry->mapped_time = mmap->time;
	entry->mapped_start = mmap->start;

	const struct file_identity *identity = dso_entry__identity(entry);

	if (identity && identity->size)
		entry->identity = xmemdup(identity, sizeof(*identity));
	if (kind == DSO_KERNEL || kind == DSO_MODULE)
		name_kernel_part(table, &entry->dso);
	if (mmap->build_id.size)
		entry->dso.build_id = mmap->build_id;
	dso_table__complete_build_id(table, entry);
	return entry;
}

static void note_need(struct identities *identities, const struct mmap_record *mmap)
{
	const struct file_key key = file_key__of(mmap);

	identities->now = MAX(identities->now, mmap->time);
	identities__need_file(identities, &key);
}

struct dso_placement dso_table__place(struct dso_table *table, const struct mmap_record *mmap)
{
	const enum dso_kind kind = mmap_record__kind(mmap);
	struct dso_placement placement = mmap_record__place(mmap, kind);

	/* A recorder that may not see kernel addresses puts every module at 0. */
	if (kind == DSO_MODULE && !mmap->start)
		return (struct dso_placement){};

	struct dso_entry *entry =
		kind == DSO_JIT ? jit_entry(table, mmap) : mapped_entry(table, mmap, kind);

	if (kind == DSO_KERNEL)
		kernel__see_mapping(table->boot->kernel, mmap);
	if (kind == DSO_FILE && mmap_record__is_jitdump(mmap))
		jit__set_dump_path(jit_entry(table, mmap)->jit, mmap->path);
	if (table->options->is_swept)
		note_need(&table->boot->identities, mmap);
	if (has_longer_code(entry, mmap)) {
		entry->code_start = mmap->start;
		entry->code_length = mmap->length;
		entry->code_offset = mmap->file_offset;
	}
	placement.dso = &entry->dso;
	return placement;
}

struct dso_placement dso_table__place_ksymbol(struct dso_table *table,
					      const struct ksymbol_record *ksymbol)
{
	const struct dso_key key = { .kind = DSO_KERNEL_CODE, .variant = (int32_t)ksymbol->length };
	struct dso_entry *entry = find_entry(table, &key, ksymbol->name);

	if (!entry) {
		entry = add_entry(table, &key, ksymbol->name);
		symbol_table__add(&entry->symbols, 0, ksymbol->length, entry->dso.path->raw,
				  SYMBOL_GLOBAL);
		symbol_table__seal(&entry->symbols);
	}
	return (struct dso_placement){
		.dso = &entry->dso,
		.start = ksymbol->start,
		.end = ksymbol->start + MIN(ksymbol->length, UINT64_MAX - ksymbol->start),
		.bias = ksymbol->start,
	};
}

struct dso_placement dso_table__place_function(struct dso_table *table,
					       const struct private_function *function,
					       const char *name, const char *path)
{
	const struct dso_key key = { .kind = DSO_SOURCE };
	struct dso_entry *entry = find_entry(table, &key, path) ?: add_entry(table, &key, path);
	AUTO_FREE char *identity = xasprintf("%" PRIu32 " %s", function->first_line, name);
	const uint64_t number = intern_table__add(&entry->functions, identity, strlen(identity));

	if (number == entry->function_symbols.all.count)
		range_map__add(&entry->function_symbols, number * FUNCTION_LINES, FUNCTION_LINES,
			       name, strlen(name))
			->name = names__add(table->names, name);
	return (struct dso_placement){ &entry->dso, function->address,
				       function->address + FUNCTION_LINES,
				       function->address - number * FUNCTION_LINES };
}
