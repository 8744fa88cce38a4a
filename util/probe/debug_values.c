#include "util/probe/debug_values.h"

#include "util/base/id_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <inttypes.h>

enum { DEEPEST_MEMBER = 16 };

struct debug_source {
	struct value_source source;
	const struct program *program;
	Dwarf *dwarf; /* or NULL */
	Dwarf_CFI *frames;
	VECTOR(Dwarf_Die) types; /* by the id of a value_type */
	/* The place in hand, and the scopes around it from the innermost on. */
	uint64_t address;
	Dwarf_Die *scopes;
	int scope_count;
};

static struct debug_source *debug_of(struct value_source *source)
{
	return CONTAINER_OF(source, struct debug_source, source);
}

static bool find_unit(const struct debug_source *debug, uint64_t address, Dwarf_Die *unit)
{
	for (Dwarf_CU *next = NULL;
	     debug->dwarf && !dwarf_get_units(debug->dwarf, next, &next, NULL, NULL, unit, NULL);) {
		if (dwarf_haspc(unit, address) > 0)
			return true;
	}
	return false;
}

/* Returns the innermost function there, inlined or not; or NULL. */
static Dwarf_Die *go_to(struct debug_source *debug, uint64_t address)
{
	Dwarf_Die unit, *around = NULL;

	free(STEAL(debug->scopes));
	debug->address = address;
	debug->scope_count = 0;
	/* The first list goes on from an inlined call to where its function was written. */
	if (find_unit(debug, address, &unit) && dwarf_getscopes(&unit, address, &around) > 0)
		debug->scope_count = dwarf_getscopes_die(around, &debug->scopes);
	free(around);
	for (int i = 0; i < debug->scope_count; i++) {
		if (dwarf_tag(&debug->scopes[i]) == DW_TAG_subprogram ||
		    dwarf_tag(&debug->scopes[i]) == DW_TAG_inlined_subroutine)
			return &debug->scopes[i];
	}
	return NULL;
}

static uint64_t number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
	return number;
}

/* That which an entry has. */
static struct value_type type_of(struct debug_source *debug, Dwarf_Die *entry)
{
	struct value_type found = { debug->types.count };
	Dwarf_Attribute attribute;
	Dwarf_Die type;
	Dwarf_Word size = 0;

	if (!dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type) ||
	    dwarf_peel_type(&type, &type))
		return found;
	vector__push(&debug->types, type);
	dwarf_aggregate_size(&type, &size);
	found.size = size;
	switch (dwarf_tag(&type)) {
	case DW_TAG_base_type:
		size = number_of(&type, DW_AT_encoding);
		found.kind = size == DW_ATE_signed || size == DW_ATE_signed_char ? TYPE_SIGNED
			     : size == DW_ATE_float				 ? TYPE_OTHER
										 : TYPE_UNSIGNED;
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
		found.kind = TYPE_POINTER;
		break;
	case DW_TAG_array_type:
		found.kind = TYPE_ARRAY;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		found.kind = TYPE_RECORD;
		break;
	}
	return found;
}

static struct value_type find_element(struct value_source *source, struct value_type outer)
{
	Dwarf_Die entry = debug_of(source)->types.items[outer.id];

	return type_of(debug_of(source), &entry);
}

static bool find_nested(struct debug_source *debug, struct value_type *type, const char *name,
			int64_t *offset, int depth)
{
	Dwarf_Die member = debug->types.items[type->id];

	for (int end = dwarf_child(&member, &member); !end && depth < DEEPEST_MEMBER;
	     end = dwarf_siblingof(&member, &member)) {
		const char *own = dwarf_diename(&member);
		struct value_type inner = dwarf_tag(&member) == DW_TAG_member ||
							  dwarf_tag(&member) == DW_TAG_inheritance
						  ? type_of(debug, &member)
						  : (struct value_type){};

		if (own ? dwarf_tag(&member) != DW_TAG_member || strcmp(own, name) != 0
			: inner.kind != TYPE_RECORD ||
				    !find_nested(debug, &inner, name, offset, depth + 1))
			continue;
		*type = inner;
		*offset += (int64_t)number_of(&member, DW_AT_data_member_location);
		return !dwarf_hasattr(&member, DW_AT_bit_size);
	}
	return false;
}

static bool find_member(struct value_source *source, struct value_type *type, const char *name,
			int64_t *offset)
{
	return find_nested(debug_of(source), type, name, offset, 0);
}

/* The operation, if the location there has just one. */
static const Dwarf_Op *location_of(const struct debug_source *debug, Dwarf_Die *die,
				   unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations = NULL;
	size_t count = 0;

	return dwarf_attr_integrate(die, name, &attribute) &&
			       dwarf_getlocation_addr(&attribute, debug->address, &operations,
						      &count, 1) == 1 &&
			       count == 1
		       ? operations
		       : NULL;
}

static bool locate(struct debug_source *debug, const Dwarf_Op *operation, struct value *value);

static bool locate_frame(struct debug_source *debug, struct value *value)
{
	Dwarf_CFI *tables[] = { debug->frames, dwarf_getcfi(debug->dwarf) };
	const Dwarf_Op *base = NULL;

	for (int i = 0; i < debug->scope_count && !base; i++)
		base = location_of(debug, &debug->scopes[i], DW_AT_frame_base);
	if (!base || base->atom != DW_OP_call_frame_cfa)
		return base && base->atom != DW_OP_fbreg && locate(debug, base, value);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		AUTO_FREE Dwarf_Frame *frame = NULL;
		Dwarf_Op *rule = NULL;
		size_t count = 0;

		if (tables[i] && !dwarf_cfi_addrframe(tables[i], debug->address, &frame) &&
		    !dwarf_frame_cfa(frame, &rule, &count) && count == 1)
			return rule->atom != DW_OP_fbreg && locate(debug, rule, value);
	}
	return false;
}

static bool locate(struct debug_source *debug, const Dwarf_Op *operation, struct value *value)
{
	const uint8_t atom = operation->atom;
	const bool is_register = atom >= DW_OP_reg0 && atom <= DW_OP_reg31,
		   is_based = atom >= DW_OP_breg0 && atom <= DW_OP_breg31;
	const char *name = probe_register__name(is_register ? (uint64_t)(atom - DW_OP_reg0)
						: is_based  ? (uint64_t)(atom - DW_OP_breg0)
						: atom == DW_OP_bregx ? operation->number
								      : UINT64_MAX);
	uint64_t code = 0;

	if (name)
		value->base = xstrdup(name);
	/* The kernel takes an address as if the whole file were mapped as its code is. */
	else if (atom == DW_OP_addr &&
		 elf_file__offset_of(debug->program->file, debug->address, &code))
		value->base = xasprintf("\\%" PRIu64,
					(uint64_t)operation->number - debug->address + code);
	else if (atom != DW_OP_fbreg || !locate_frame(debug, value))
		return false;
	value->is_in_memory = !is_register;
	value->offset += (int64_t)(atom == DW_OP_bregx		     ? operation->number2
				   : is_based || atom == DW_OP_fbreg ? operation->number
								     : 0);
	return true;
}

static struct error *find_variable(struct value_source *source, const char *name,
				   struct value *value)
{
	struct debug_source *debug = debug_of(source);
	Dwarf_Die variable;

	if (debug->scope_count <= 0)
		return error__hint(
			error__new("'%s' has no debug information there", debug->program->path),
			"build it with -g, install its debug package, or name a register, as in "
			"%s=%s",
			name, probe_register__name(5) ?: "%r");
	for (int i = 0; i < debug->scope_count; i++) {
		for (int end = dwarf_child(&debug->scopes[i], &variable); !end;
		     end = dwarf_siblingof(&variable, &variable)) {
			const int tag = dwarf_tag(&variable);

			if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
			    strcmp(dwarf_diename(&variable) ?: "", name) != 0 ||
			    dwarf_hasattr(&variable, DW_AT_declaration))
				continue;

			const Dwarf_Op *operation = location_of(debug, &variable, DW_AT_location);

			value->type = type_of(debug, &variable);
			return operation && locate(debug, operation, value)
				       ? NULL
				       : error__new("'%s' is optimized out there, or in a place "
						    "that a probe cannot read",
						    name);
		}
	}
	return error__new("there is no variable '%s' there", name);
}

static void list_parameters(struct value_source *source, struct text_list *names)
{
	Dwarf_Die *function = go_to(debug_of(source), debug_of(source)->address), entry;

	for (int end = function ? dwarf_child(function, &entry) : 1; !end;
	     end = dwarf_siblingof(&entry, &entry)) {
		if (dwarf_tag(&entry) == DW_TAG_formal_parameter && dwarf_diename(&entry))
			vector__push(names, xstrdup(dwarf_diename(&entry)));
	}
}

struct debug_source *debug_source__new(const struct program *program)
{
	const struct debug_source debug = {
		{ find_variable, list_parameters, find_element, find_member },
		program,
		dwarf_begin_elf((program->debug ?: program->file)->elf, DWARF_C_READ, NULL),
		dwarf_getcfi_elf(program->file->elf)
	};

	return xmemdup(&debug, sizeof(debug));
}

void debug_source__delete(struct debug_source *debug)
{
	if (!debug)
		return;
	free(debug->scopes);
	vector__deinit(&debug->types);
	dwarf_cfi_end(debug->frames);
	dwarf_end(debug->dwarf);
	free(debug);
}

struct error *debug_source__print_values(struct debug_source *debug, uint64_t address,
					 const struct probe_definition *definition,
					 struct output *out)
{
	if (definition->arguments.count)
		go_to(debug, address);
	return values__print(&debug->source, definition, out);
}

static bool path_ends_with(const char *path, const char *end)
{
	const size_t rest = path ? strlen(path) - strlen(end) : 0;

	return path && text__ends_with(path, end) &&
	       (!rest || path[rest - 1] == '/' || *end == '/');
}

bool debug_source__is_in_file(struct debug_source *debug, uint64_t address, const char *file)
{
	Dwarf_Die *function = go_to(debug, address);

	return function && path_ends_with(dwarf_decl_file(function), file);
}

uint64_t debug_source__skip_prologue(struct debug_source *debug, uint64_t address)
{
	Dwarf_Die *function = go_to(debug, address), entry;
	AUTO_FREE Dwarf_Addr *ends = NULL;

	for (int end = function && dwarf_tag(function) == DW_TAG_subprogram
			       ? dwarf_child(function, &entry)
			       : 1;
	     !end; end = dwarf_siblingof(&entry, &entry)) {
		const Dwarf_Op *place = dwarf_tag(&entry) == DW_TAG_formal_parameter
						? location_of(debug, &entry, DW_AT_location)
						: NULL;

		if (place && place->atom == DW_OP_fbreg && (int64_t)place->number < 0)
			return dwarf_entry_breakpoints(function, &ends) > 0 ? ends[0] : address;
	}
	return address;
}

/* The first statement of the line, in each copy of its function. */
static void find_in_unit(struct debug_source *debug, Dwarf_Die *unit, const char *file,
			 uint64_t wanted, struct program_symbols *places)
{
	CLEANUP(id_map__deinit) struct id_map functions = {};
	Dwarf_Lines *lines = NULL;
	size_t count = 0;

	dwarf_getsrclines(unit, &lines, &count);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		Dwarf_Addr address = 0;
		bool is_statement = false, is_end = false;
		int number = 0;

		if (dwarf_lineno(line, &number) || (uint64_t)number != wanted ||
		    dwarf_linebeginstatement(line, &is_statement) || !is_statement ||
		    dwarf_lineendsequence(line, &is_end) || is_end ||
		    !path_ends_with(dwarf_linesrc(line, NULL, NULL), file) ||
		    dwarf_lineaddr(line, &address))
			continue;

		Dwarf_Die *function = go_to(debug, address);

		if (!function || id_map__get(&functions, dwarf_dieoffset(function)) != ID_NONE)
			continue;
		id_map__set(&functions, dwarf_dieoffset(function), true);
		vector__push(places, (struct program_symbol){
					     xstrdup(dwarf_diename(function) ?: "line"), address });
	}
}

struct error *debug_source__find_line(struct debug_source *debug,
				      const struct probe_definition *definition,
				      struct program_symbols *places)
{
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};
	const char *file = definition->file;
	int first_line = 0;
	Dwarf_Die unit;

	if (!debug->dwarf)
		return error__hint(error__new("'%s' has no debug information, and so no lines",
					      debug->program->path),
				   "build it with -g, or install its debug package");
	if (definition->function) {
		TRY(program__require_functions(debug->program, definition->function, &functions));
		go_to(debug, functions.items[0].address);
		for (int i = 0; i < debug->scope_count; i++) {
			if (dwarf_tag(&debug->scopes[i]) == DW_TAG_subprogram &&
			    !dwarf_decl_line(&debug->scopes[i], &first_line))
				file = dwarf_decl_file(&debug->scopes[i]);
		}
	}
	for (Dwarf_CU *next = NULL;
	     file && !dwarf_get_units(debug->dwarf, next, &next, NULL, NULL, &unit, NULL);)
		find_in_unit(debug, &unit, file, first_line + definition->line, places);
	return places->count
		       ? NULL
		       : error__new("no statement begins at line %" PRIu64 " of '%s'",
				    first_line + definition->line, file ?: definition->function);
}

struct inlined_search {
	const char *name;
	struct program_symbols *places;
};

static int add_instance(Dwarf_Die *instance, void *argument)
{
	const struct inlined_search *search = argument;
	Dwarf_Addr address = 0, base = 0, end = 0;

	if (!dwarf_entrypc(instance, &address) ||
	    dwarf_ranges(instance, 0, &base, &address, &end) > 0)
		vector__push(search->places,
			     (struct program_symbol){ xstrdup(search->name), address });
	return DWARF_CB_OK;
}

static int add_instances(Dwarf_Die *function, void *argument)
{
	if (strcmp(dwarf_diename(function) ?: "",
		   ((const struct inlined_search *)argument)->name) == 0 &&
	    dwarf_func_inline(function))
		dwarf_func_inline_instances(function, add_instance, argument);
	return DWARF_CB_OK;
}

void debug_source__find_inlined(struct debug_source *debug, const char *function,
				struct program_symbols *places)
{
	Dwarf_Die unit;

	for (Dwarf_CU *next = NULL;
	     debug->dwarf && !dwarf_get_units(debug->dwarf, next, &next, NULL, NULL, &unit, NULL);)
		dwarf_getfuncs(&unit, add_instances, &(struct inlined_search){ function, places },
			       0);
}
