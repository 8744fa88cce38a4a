#include "python/module.h"

#include "util/data/event_name.h"
#include "util/event/open.h"

/* The keywords of evsel(), and the members of perf_event_attr that they set. */
/* clang-format off */
#define ATTR_MEMBERS(X)                                                                            \
	X(type) X(config) X(sample_freq) X(sample_period) X(sample_type) X(read_format)            \
	X(disabled) X(inherit) X(pinned) X(exclusive) X(exclude_user) X(exclude_kernel)            \
	X(exclude_hv) X(exclude_idle) X(mmap) X(context_switch) X(comm) X(freq) X(inherit_stat)    \
	X(enable_on_exec) X(task) X(watermark) X(precise_ip) X(mmap_data) X(sample_id_all)         \
	X(wakeup_events) X(bp_type) X(bp_addr) X(bp_len)
#define SETTER(member)                                                                             \
	static bool set_##member(struct perf_event_attr *attr, uint64_t value)                     \
	{ attr->member = value; return attr->member == value; }
#define ROW(member) { #member, set_##member },

ATTR_MEMBERS(SETTER)

static const struct member {
	const char *name;
	bool (*set)(struct perf_event_attr *attr, uint64_t value); /* false if it does not fit */
} members[] = { ATTR_MEMBERS(ROW) };
/* clang-format on */

static bool set_member(struct perf_event_attr *attr, PyObject *name, PyObject *number)
{
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (PyUnicode_CompareWithASCIIString(name, members[i].name) != 0)
			continue;

		const uint64_t value = PyLong_AsUnsignedLongLong(number);

		if (!PyErr_Occurred() && !members[i].set(attr, value))
			PyErr_Format(PyExc_ValueError, "%S is too large for %U", number, name);
		return !PyErr_Occurred();
	}
	PyErr_Format(PyExc_TypeError, "evsel() has no keyword %R", name);
	return false;
}

static PyObject *make_evsel(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_TID,
					.sample_id_all = 1 };
	PyObject *name = NULL, *number = NULL;

	if (!PyArg_ParseTuple(arguments, "|IK", &attr.type, &attr.config))
		return NULL;
	for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &name, &number);) {
		if (!set_member(&attr, name, number))
			return NULL;
	}
	/* So that the records of several events can be told apart in one ring. */
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER;

	struct evsel_object *evsel = (struct evsel_object *)object__new(type);
	AUTO_FREE char *event_name = event_name__from_attr(&attr);

	if (evsel)
		evlist__add(&evsel->list, evsel__new(&attr, event_name));
	return (PyObject *)evsel;
}

static void free_evsel(struct evsel_object *evsel)
{
	evlist__deinit(&evsel->list);
	object__free(&evsel->base);
}

struct error *evsel_object__open(struct evsel_object *evsel, PyObject *cpus, PyObject *threads)
{
	const struct thread_map_object *chosen = (const struct thread_map_object *)threads;
	const struct log silence = {};
	struct cpu_map online = {};

	if (evlist__descriptor_count(&evsel->list))
		return NULL;
	TRY(cpu_map__online(&online));
	return evlist__open(
		&evsel->list,
		&(struct open_options){
			.cpus = cpus ? &((const struct cpu_map_object *)cpus)->cpus : &online,
			.threads = chosen && !chosen->is_all ? &chosen->threads : NULL,
			.log = &silence });
}

static PyObject *open_evsel(PyObject *self, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "cpus", "threads", "inherit", NULL };
	struct evsel_object *evsel = (struct evsel_object *)self;
	struct perf_event_attr *attr = &evsel->list.events.items[0]->attr;
	PyObject *cpus = NULL, *threads = NULL;
	int inherits = attr->inherit;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O!O!$p", names,
					 module_types.cpu_map, &cpus, module_types.thread_map,
					 &threads, &inherits))
		return NULL;
	attr->inherit = inherits;
	return raise_error(evsel_object__open(evsel, cpus, threads)) ? NULL : Py_BuildValue("");
}

static PyMethodDef methods[] = {
	{ "open", (PyCFunction)(void (*)(void))open_evsel, METH_VARARGS | METH_KEYWORDS,
	  "Opens the event for some threads on some CPUs." },
	{},
};

PyType_Spec evsel_spec = {
	"perf.evsel",
	sizeof(struct evsel_object),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots =
		(PyType_Slot[]){
			{ Py_tp_doc, "An event. The keywords are members of perf_event_attr." },
			{ Py_tp_new, make_evsel },
			{ Py_tp_dealloc, free_evsel },
			{ Py_tp_methods, methods },
			{},
		},
};
