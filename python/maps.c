#include "python/module.h"

static struct error *find_threads(struct thread_map *threads, int pid, int tid, long long uid)
{
	if (pid != -1)
		return thread_map__add_process(threads, pid);
	if (tid != -1)
		return thread_map__add_thread(threads, tid);
	return thread_map__add_users(threads, &(struct u32_vector){ &(uint32_t){ uid }, 1 });
}

static PyObject *make_thread_map(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "pid", "tid", "uid", NULL };
	int pid = -1, tid = -1;
	long long uid = -1;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|iiL", names, &pid, &tid, &uid))
		return NULL;
	if (uid < -1 || uid > UINT32_MAX)
		return PyErr_Format(PyExc_ValueError, "%lld is no uid", uid);

	struct thread_map_object *map = (struct thread_map_object *)object__new(type);

	if (!map)
		return NULL;
	map->is_all = pid == -1 && tid == -1 && (uint32_t)uid == UINT32_MAX;
	if (!map->is_all && raise_error(find_threads(&map->threads, pid, tid, uid)))
		Py_CLEAR(map);
	return (PyObject *)map;
}

static void free_thread_map(struct thread_map_object *map)
{
	thread_map__deinit(&map->threads);
	object__free(&map->base);
}

static Py_ssize_t count_threads(const struct thread_map_object *map)
{
	return map->is_all ? 1 : (Py_ssize_t)map->threads.threads.count;
}

static PyObject *thread_at(const struct thread_map_object *map, Py_ssize_t index)
{
	if (index < 0 || index >= count_threads(map))
		return PyErr_Format(PyExc_IndexError, "no such thread");
	return PyLong_FromLong(map->is_all ? -1 : map->threads.threads.items[index].tid);
}

PyType_Spec thread_map_spec = {
	"perf.thread_map",
	sizeof(struct thread_map_object),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots =
		(PyType_Slot[]){
			{ Py_tp_doc,
			  "The threads of a process, one thread, those of a user, or -1 for all." },
			{ Py_tp_new, make_thread_map },
			{ Py_tp_dealloc, free_thread_map },
			{ Py_sq_length, count_threads },
			{ Py_sq_item, thread_at },
			{},
		},
};

static PyObject *make_cpu_map(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "cpustr", NULL };
	const char *list = NULL;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|z", names, &list))
		return NULL;

	struct cpu_map_object *map = (struct cpu_map_object *)object__new(type);

	if (map &&
	    raise_error(list ? cpu_map__parse(&map->cpus, list) : cpu_map__online(&map->cpus)))
		Py_CLEAR(map);
	return (PyObject *)map;
}

static Py_ssize_t count_cpus(const struct cpu_map_object *map)
{
	return (Py_ssize_t)cpu_map__count(&map->cpus);
}

static PyObject *cpu_at(const struct cpu_map_object *map, Py_ssize_t index)
{
	int cpu = cpu_map__first(&map->cpus);

	for (; index && cpu >= 0; index--)
		cpu = cpu_map__next(&map->cpus, cpu);
	return cpu < 0 ? PyErr_Format(PyExc_IndexError, "no such CPU") : PyLong_FromLong(cpu);
}

PyType_Spec cpu_map_spec = {
	"perf.cpu_map",
	sizeof(struct cpu_map_object),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots =
		(PyType_Slot[]){
			{ Py_tp_doc,
			  "The CPUs of a list such as '0-3,8', or those that are online." },
			{ Py_tp_new, make_cpu_map },
			{ Py_tp_dealloc, object__free },
			{ Py_sq_length, count_cpus },
			{ Py_sq_item, cpu_at },
			{},
		},
};
