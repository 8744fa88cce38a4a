#include "python/module.h"

struct module_types module_types;

/* clang-format off */
#define CONSTANT(name) { #name, PERF_##name }
static const struct constant {
	const char *name;
	long value;
} constants[] = {
	CONSTANT(TYPE_HARDWARE), CONSTANT(TYPE_SOFTWARE), CONSTANT(TYPE_TRACEPOINT),
	CONSTANT(TYPE_HW_CACHE), CONSTANT(TYPE_RAW), CONSTANT(TYPE_BREAKPOINT),

	CONSTANT(COUNT_HW_CPU_CYCLES), CONSTANT(COUNT_HW_INSTRUCTIONS),
	CONSTANT(COUNT_HW_CACHE_REFERENCES), CONSTANT(COUNT_HW_CACHE_MISSES),
	CONSTANT(COUNT_HW_BRANCH_INSTRUCTIONS), CONSTANT(COUNT_HW_BRANCH_MISSES),
	CONSTANT(COUNT_HW_BUS_CYCLES), CONSTANT(COUNT_HW_STALLED_CYCLES_FRONTEND),
	CONSTANT(COUNT_HW_STALLED_CYCLES_BACKEND),

	CONSTANT(COUNT_HW_CACHE_L1D), CONSTANT(COUNT_HW_CACHE_L1I), CONSTANT(COUNT_HW_CACHE_LL),
	CONSTANT(COUNT_HW_CACHE_DTLB), CONSTANT(COUNT_HW_CACHE_ITLB), CONSTANT(COUNT_HW_CACHE_BPU),
	CONSTANT(COUNT_HW_CACHE_OP_READ), CONSTANT(COUNT_HW_CACHE_OP_WRITE),
	CONSTANT(COUNT_HW_CACHE_OP_PREFETCH), CONSTANT(COUNT_HW_CACHE_RESULT_ACCESS),
	CONSTANT(COUNT_HW_CACHE_RESULT_MISS),

	CONSTANT(COUNT_SW_CPU_CLOCK), CONSTANT(COUNT_SW_TASK_CLOCK), CONSTANT(COUNT_SW_PAGE_FAULTS),
	CONSTANT(COUNT_SW_CONTEXT_SWITCHES), CONSTANT(COUNT_SW_CPU_MIGRATIONS),
	CONSTANT(COUNT_SW_PAGE_FAULTS_MIN), CONSTANT(COUNT_SW_PAGE_FAULTS_MAJ),
	CONSTANT(COUNT_SW_ALIGNMENT_FAULTS), CONSTANT(COUNT_SW_EMULATION_FAULTS),
	CONSTANT(COUNT_SW_DUMMY),

	CONSTANT(SAMPLE_IP), CONSTANT(SAMPLE_TID), CONSTANT(SAMPLE_TIME), CONSTANT(SAMPLE_ADDR),
	CONSTANT(SAMPLE_READ), CONSTANT(SAMPLE_CALLCHAIN), CONSTANT(SAMPLE_ID), CONSTANT(SAMPLE_CPU),
	CONSTANT(SAMPLE_PERIOD), CONSTANT(SAMPLE_STREAM_ID), CONSTANT(SAMPLE_RAW),

	CONSTANT(FORMAT_TOTAL_TIME_ENABLED), CONSTANT(FORMAT_TOTAL_TIME_RUNNING),
	CONSTANT(FORMAT_ID), CONSTANT(FORMAT_GROUP),

	CONSTANT(RECORD_MMAP), CONSTANT(RECORD_LOST), CONSTANT(RECORD_COMM), CONSTANT(RECORD_EXIT),
	CONSTANT(RECORD_THROTTLE), CONSTANT(RECORD_UNTHROTTLE), CONSTANT(RECORD_FORK),
	CONSTANT(RECORD_READ), CONSTANT(RECORD_SAMPLE), CONSTANT(RECORD_MMAP2), CONSTANT(RECORD_AUX),
	CONSTANT(RECORD_ITRACE_START), CONSTANT(RECORD_LOST_SAMPLES), CONSTANT(RECORD_SWITCH),
	CONSTANT(RECORD_SWITCH_CPU_WIDE), CONSTANT(RECORD_MISC_SWITCH_OUT),
};
/* clang-format on */

bool raise_error(struct error *error)
{
	if (!error)
		return false;

	PyObject *message = PyUnicode_FromFormat("%s%s%s", error->message, error->hint ? "; " : "",
						 error->hint ?: "");
	PyObject *arguments = error->code ? Py_BuildValue("iN", error->code, message) : message;

	if (arguments)
		PyErr_SetObject(error->code ? PyExc_OSError : PyExc_ValueError, arguments);
	Py_XDECREF(arguments);
	error__delete(error);
	return true;
}

PyObject *object__new(PyTypeObject *type)
{
	return PyType_GenericAlloc(type, 0);
}

void object__free(PyObject *object)
{
	PyTypeObject *type = Py_TYPE(object);

	PyObject_Free(object);
	Py_DECREF(type);
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyObject **type)
{
	*type = PyType_FromSpec(spec);
	return *type && PyObject_SetAttrString(module, strchr(spec->name, '.') + 1, *type) == 0;
}

__attribute__((visibility("default"))) PyObject *PyInit_perf(void);

PyObject *PyInit_perf(void)
{
	static struct PyModuleDef definition = {
		PyModuleDef_HEAD_INIT, "perf",
		"Opens the kernel's performance events, and reads their records.", -1
	};
	PyObject *module = PyModule_Create(&definition);
	bool is_whole = module && add_type(module, &thread_map_spec, &module_types.thread_map) &&
			add_type(module, &cpu_map_spec, &module_types.cpu_map) &&
			add_type(module, &evsel_spec, &module_types.evsel) &&
			add_type(module, &evlist_spec, &module_types.evlist) &&
			add_type(module, &event_spec, &module_types.event);

	for (size_t i = 0; is_whole && i < ARRAY_SIZE(constants); i++)
		is_whole =
			PyModule_AddIntConstant(module, constants[i].name, constants[i].value) == 0;
	if (!is_whole)
		Py_CLEAR(module);
	return module;
}
