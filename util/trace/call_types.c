#include "util/trace/call_types.h"

#include "util/base/file.h"
#include "util/data/record.h"
#include "util/system/tracefs.h"

#include <seccomp.h>
#include <sys/utsname.h>

enum { LARGEST_FORMAT = 1 << 20 };

void call_types__deinit(struct call_types *types)
{
	vector__for_each (type, &types->all)
		free(*type);
	vector__deinit(&types->all);
	id_map__deinit(&types->index_by_number);
	free(types->tracefs);
}

static uint64_t key_of(int32_t number, uint32_t flags)
{
	return (uint64_t)(flags & CALL_KIND) << 32 | (uint32_t)number;
}

static bool is_of_this_architecture(const struct call_types *types)
{
	struct utsname own;

	return !types->arch || (!uname(&own) && strcmp(own.machine, types->arch) == 0);
}

char *call_types__name_of(const struct call_types *types, int32_t number, uint32_t flags)
{
	const char *name = types->arch ?: "";
	uint32_t arch = !*name			    ? seccomp_arch_native()
			: text__after(name, "armv") ? SCMP_ARCH_ARM
			: text__has_word("i386 i486 i586 i686", name)
				? SCMP_ARCH_X86
				: seccomp_arch_resolve_name(name);

	if (flags & CALL_IS_NARROW)
		arch = arch == SCMP_ARCH_X86_64	   ? SCMP_ARCH_X86
		       : arch == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM
						   : arch;
	return (arch && number >= 0 ? seccomp_syscall_resolve_num_arch(arch, number) : NULL)
		       ?: xstrdup("");
}

uint8_t call_name__traits(const char *name)
{
	return text__has_word("exit exit_group", name)		 ? CALL_NEVER_RETURNS
	       : text__has_word("clone clone3 fork vfork", name) ? CALL_FORKS
	       : text__has_word("execve execveat", name)	 ? CALL_RUNS_PROGRAM
								 : 0;
}

static struct call_type *add_type(struct call_types *types, int32_t number, uint32_t flags,
				  const char *name)
{
	const struct call_type type = {
		names__add(types->names, name),
		number,
		flags & CALL_KIND,
		types->all.count,
		.traits = flags & CALL_IS_FUNCTION ? 0 : call_name__traits(name),
		.returns_address = text__has_word("mmap mmap2 mremap brk shmat", name)
	};

	id_map__set(&types->index_by_number, key_of(number, flags), type.index);
	vector__push(&types->all, xmemdup(&type, sizeof(type)));
	return *vector__last(&types->all);
}

static void add_parameter(struct call_types *types, struct call_type *type, const char *declared,
			  const char *name)
{
	if (type->parameter_count == CALL_ARGUMENTS)
		return;

	struct parameter *parameter = &type->parameters[type->parameter_count++];

	*parameter = (struct parameter){ names__add(types->names, name),
					 names__add(types->names, declared) };
	parameter__classify(parameter, type->name->raw, is_of_this_architecture(types));
}

/* The kernel knows a few calls by other names. */
static bool read_format(struct call_types *types, const char *name, struct output *text)
{
	static const char *const spellings[][2] = { { "", "" }, { "new", "" }, { "", "64" } };

	if (!types->tracefs)
		error__delete(tracefs__find(&types->tracefs));
	types->tracefs = types->tracefs ?: xstrdup("");
	for (size_t i = 0; *types->tracefs && i < ARRAY_SIZE(spellings); i++) {
		AUTO_FREE char *path =
			xasprintf("%s/events/syscalls/sys_enter_%s%s%s/format", types->tracefs,
				  spellings[i][0], strcmp(name, "umount2") ? name : "umount",
				  spellings[i][1]);
		OWNED(error) error = file__read(path, LARGEST_FORMAT, text);

		if (!error)
			return true;
	}
	return false;
}

/* Each is a line such as "field:const char * filename; offset:24; ...". */
static void read_parameters(struct call_types *types, struct call_type *type)
{
	SCRATCH(text);

	if (!read_format(types, type->name->raw, &text)) {
		for (char name[] = "arg0"; name[3] < '0' + CALL_ARGUMENTS; name[3]++)
			add_parameter(types, type, "void *", name);
		return;
	}
	output__string(&text);
	for (char *field = text.data; (field = strstr(field, "field:"));) {
		char *end = strchrnul(field, ';'), *space = memrchr(field, ' ', end - field);

		if (!*end || !space)
			return;
		*end = *space = '\0';
		if (!text__after(space + 1, "common_") && !text__after(space + 1, "__"))
			add_parameter(types, type, field + strlen("field:"), space + 1);
		field = end + 1;
	}
}

const struct call_type *call_types__get(struct call_types *types, int32_t number, uint32_t flags)
{
	const uint32_t index = id_map__get(&types->index_by_number, key_of(number, flags));

	if (LIKELY(index != ID_NONE))
		return types->all.items[index];

	AUTO_FREE char *known =
		flags & CALL_IS_FUNCTION ? xstrdup("") : call_types__name_of(types, number, flags);
	AUTO_FREE char *name =
		*known ? STEAL(known)
		       : xasprintf("%s_%d", flags & CALL_IS_FUNCTION ? "function" : "syscall",
				   number);
	struct call_type *type = add_type(types, number, flags, name);

	if (!(flags & CALL_IS_FUNCTION))
		read_parameters(types, type);
	return type;
}

void call_types__add_function(struct call_types *types, int32_t number, const char *name)
{
	add_type(types, number, CALL_IS_FUNCTION, name);
}

static void append_name(struct output *out, const struct name *name)
{
	output__bytes(out, name->raw, MIN(name->raw_length, (uint32_t)LONGEST_CALL_TEXT));
	output__char(out, '\0');
}

void call_type__append_record(const struct call_type *type, struct output *records)
{
	SCRATCH(payload);

	output__bytes(&payload, &(struct private_call_type){ type->number, type->flags },
		      sizeof(struct private_call_type));
	append_name(&payload, type->name);
	for (uint32_t i = 0; i < type->parameter_count; i++) {
		append_name(&payload, type->parameters[i].type);
		append_name(&payload, type->parameters[i].name);
	}
	private_record__append(records, PRIVATE_CALL_TYPE, 0, payload.data, payload.length);
}

bool call_types__add_record(struct call_types *types, struct cursor payload)
{
	const int32_t number = (int32_t)cursor__u32(&payload);
	const uint32_t flags = cursor__u32(&payload);
	const char *name = cursor__string(&payload);

	if (payload.overrun)
		return false;

	struct call_type *type = add_type(types, number, flags, name);

	while (cursor__left(&payload)) {
		const char *declared = cursor__string(&payload);

		add_parameter(types, type, declared, cursor__string(&payload));
	}
	return !payload.overrun;
}
