#include "util/probe/kernel_values.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>

struct kernel_source {
	struct value_source source;
	const char *function;
	bool is_at_entry;
	struct btf *btf; /* NULL until it is needed */
};

static struct kernel_source *kernel_of(struct value_source *source)
{
	return CONTAINER_OF(source, struct kernel_source, source);
}

static struct value_type type_of(const struct btf *btf, uint32_t declared)
{
	const int id = btf__resolve_type(btf, declared);
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, id) : NULL;
	struct value_type found = { id, TYPE_OTHER, type ? MAX(btf__resolve_size(btf, id), 0) : 0 };

	if (type && btf_is_int(type))
		found.kind = btf_int_encoding(type) & BTF_INT_SIGNED ? TYPE_SIGNED : TYPE_UNSIGNED;
	else if (type)
		found.kind = btf_is_ptr(type)	      ? TYPE_POINTER
			     : btf_is_array(type)     ? TYPE_ARRAY
			     : btf_is_composite(type) ? TYPE_RECORD
						      : TYPE_OTHER;
	return found;
}

static const struct btf_type *find_prototype(struct kernel_source *kernel)
{
	libbpf_set_print(NULL);
	kernel->btf = kernel->btf ?: btf__load_vmlinux_btf();

	const int id =
		kernel->btf && kernel->is_at_entry
			? btf__find_by_name_kind(kernel->btf, kernel->function, BTF_KIND_FUNC)
			: 0;

	return id > 0 ? btf__type_by_id(kernel->btf, btf__type_by_id(kernel->btf, id)->type) : NULL;
}

static void list_parameters(struct value_source *source, struct text_list *names)
{
	const struct btf_type *prototype = find_prototype(kernel_of(source));

	for (int i = 0; prototype && i < btf_vlen(prototype); i++)
		vector__push(names,
			     xstrdup(btf__name_by_offset(kernel_of(source)->btf,
							 btf_params(prototype)[i].name_off)));
}

static struct error *find_variable(struct value_source *source, const char *name,
				   struct value *value)
{
	struct kernel_source *kernel = kernel_of(source);
	const struct btf_type *prototype = find_prototype(kernel);

	if (!prototype)
		return error__hint(
			error__new("the kernel's BTF has no parameters for this place in '%s'",
				   kernel->function),
			"name a register, or $arg1");
	for (int i = 0; i < btf_vlen(prototype); i++) {
		const struct btf_param *parameter = &btf_params(prototype)[i];

		value->type = type_of(kernel->btf, parameter->type);
		/* It may take two registers, and so move those after it. */
		if (value->type.size > sizeof(uint64_t))
			break;
		if (strcmp(btf__name_by_offset(kernel->btf, parameter->name_off), name) == 0) {
			value->base = xasprintf("$arg%d", i + 1);
			return NULL;
		}
	}
	return error__new("'%s' has no parameter '%s' that can be fetched", kernel->function, name);
}

static struct value_type find_element(struct value_source *source, struct value_type outer)
{
	const struct btf *btf = kernel_of(source)->btf;
	const struct btf_type *type = btf__type_by_id(btf, outer.id);

	return type_of(btf, btf_is_ptr(type) ? type->type : btf_array(type)->type);
}

static bool find_member(struct value_source *source, struct value_type *type, const char *name,
			int64_t *offset)
{
	const struct btf *btf = kernel_of(source)->btf;
	const struct btf_type *record = btf__type_by_id(btf, type->id);

	for (int i = 0; i < btf_vlen(record); i++) {
		const char *own = btf__name_by_offset(btf, btf_members(record)[i].name_off);
		struct value_type inner = type_of(btf, btf_members(record)[i].type);

		if (*own ? strcmp(own, name) != 0
			 : inner.kind != TYPE_RECORD || !find_member(source, &inner, name, offset))
			continue;
		*type = inner;
		*offset += btf_member_bit_offset(record, i) / 8;
		return !btf_member_bitfield_size(record, i);
	}
	return false;
}

struct error *kernel_values__print(const char *function, const struct probe_definition *definition,
				   struct output *out)
{
	struct kernel_source kernel = { { find_variable, list_parameters, find_element,
					  find_member },
					function,
					!definition->offset };
	struct error *error = values__print(&kernel.source, definition, out);

	btf__free(kernel.btf);
	return error;
}
