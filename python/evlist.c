#include "python/module.h"

#include "util/event/ring.h"

#include <poll.h>
#include <sys/ioctl.h>

enum { DEFAULT_PAGES = 128 };

struct evlist_object {
	PyObject base;
	PyObject *cpus, *threads, *evsels;
	struct recording recording; /* tells how records are laid out */
	VECTOR(struct ring) rings;
	struct u64_vector ring_ids;
	uint8_t spare[UINT16_MAX];
};

static PyObject *make_evlist(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "cpus", "threads", NULL };
	PyObject *cpus = NULL, *threads = NULL;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!O!", names, module_types.cpu_map,
					 &cpus, module_types.thread_map, &threads))
		return NULL;

	struct evlist_object *list = (struct evlist_object *)object__new(type);

	if (!list)
		return NULL;
	Py_INCREF(list->cpus = cpus);
	Py_INCREF(list->threads = threads);
	list->evsels = PyList_New(0);
	if (!list->evsels)
		Py_CLEAR(list);
	return (PyObject *)list;
}

static uint64_t event_id(int fd)
{
	uint64_t id = 0;

	return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

/* Programs such as tuned close the descriptors of get_pollfd(), whose numbers are then reused. */
static void unmap(struct evlist_object *list)
{
	for (size_t i = 0; i < list->ring_ids.count; i++) {
		struct ring *ring = &list->rings.items[i];

		if (event_id(ring->fd) != list->ring_ids.items[i])
			ring->fd = -1;
		ring__deinit(ring);
	}
	vector__deinit(&list->ring_ids);
	vector__deinit(&list->rings);
	recording__deinit(&list->recording);
	list->recording = (struct recording){};
}

static void free_evlist(struct evlist_object *list)
{
	unmap(list);
	Py_XDECREF(list->cpus);
	Py_XDECREF(list->threads);
	Py_XDECREF(list->evsels);
	object__free(&list->base);
}

static Py_ssize_t count_evsels(const struct evlist_object *list)
{
	return PyList_Size(list->evsels);
}

static PyObject *evsel_at(const struct evlist_object *list, Py_ssize_t index)
{
	return PySequence_GetItem(list->evsels, index);
}

static struct evsel_object *borrow_evsel(const struct evlist_object *list, Py_ssize_t index)
{
	return (struct evsel_object *)PyList_GetItem(list->evsels, index);
}

static PyObject *add(PyObject *self, PyObject *arguments)
{
	const struct evlist_object *list = (struct evlist_object *)self;
	PyObject *evsel = NULL;

	if (!PyArg_ParseTuple(arguments, "O!", module_types.evsel, &evsel))
		return NULL;
	if (list->rings.count)
		return PyErr_Format(PyExc_ValueError, "add all events before mmap()");
	return PyList_Append(list->evsels, evsel) < 0 ? NULL
						      : PyLong_FromSsize_t(count_evsels(list));
}

static PyObject *open_all(PyObject *self, PyObject *Py_UNUSED(arguments))
{
	const struct evlist_object *list = (struct evlist_object *)self;

	for (Py_ssize_t i = 0; i < count_evsels(list); i++) {
		if (raise_error(
			    evsel_object__open(borrow_evsel(list, i), list->cpus, list->threads)))
			return NULL;
	}
	return Py_BuildValue("");
}

static struct ring *find_ring(const struct evlist_object *list, int cpu)
{
	vector__for_each (ring, &list->rings) {
		if (ring->cpu == cpu)
			return ring;
	}
	return NULL;
}

static struct error *connect_evsel(struct evlist_object *list, const struct evsel *evsel)
{
	struct recorded_event *event = NULL;

	if (!evsel->descriptors.count)
		return error__new("'%s' is not open, or none of its threads is alive", evsel->name);
	TRY(recording__add_event(&list->recording, &evsel->attr, sizeof(evsel->attr), &event));
	vector__for_each (descriptor, &evsel->descriptors) {
		const struct ring *ring = find_ring(list, descriptor->cpu);

		if (!ring)
			return error__new("'%s' is open on CPU %d, which the evlist lacks",
					  evsel->name, descriptor->cpu);
		TRY(recording__add_id(&list->recording, event, descriptor->id));
		TRY(ring__connect(ring, descriptor->fd));
	}
	return NULL;
}

static struct error *map_rings(struct evlist_object *list, int pages)
{
	const struct cpu_map *cpus = &((const struct cpu_map_object *)list->cpus)->cpus;
	const struct ring_options options = { (size_t)pages * getpagesize(), .wake_size = 1 };

	for (int cpu = -1; (cpu = cpu_map__next(cpus, cpu)) >= 0;) {
		TRY(ring__init(vector__append(&list->rings), cpu, &options));
		vector__push(&list->ring_ids, event_id(vector__last(&list->rings)->fd));
	}
	for (Py_ssize_t i = 0; i < count_evsels(list); i++)
		TRY(connect_evsel(list, borrow_evsel(list, i)->list.events.items[0]));
	return NULL;
}

static PyObject *map(PyObject *self, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "pages", "overwrite", NULL };
	struct evlist_object *list = (struct evlist_object *)self;
	int pages = DEFAULT_PAGES, overwrites = false;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|ip", names, &pages, &overwrites))
		return NULL;
	if (overwrites)
		return PyErr_Format(PyExc_ValueError, "overwrite is not supported");
	if (pages <= 0 || pages & (pages - 1))
		return PyErr_Format(PyExc_ValueError, "pages must be a power of two");
	if (list->rings.count)
		return PyErr_Format(PyExc_ValueError, "mmap() was called before");
	if (!raise_error(map_rings(list, pages)))
		return Py_BuildValue("");
	unmap(list);
	return NULL;
}

static PyObject *wait_for_records(PyObject *self, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "timeout", NULL };
	const struct evlist_object *list = (struct evlist_object *)self;
	AUTO_VECTOR VECTOR(struct pollfd) watched = {};
	int timeout = -1, ready = 0;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|i", names, &timeout))
		return NULL;
	/* The kernel wakes once for any number of records, and a caller may have read only one. */
	vector__for_each (ring, &list->rings) {
		ready += ring__unread(ring).start != ring__unread(ring).end;
		vector__push(&watched, (struct pollfd){ ring->fd, POLLIN });
	}
	if (!ready) {
		PyThreadState *state = PyEval_SaveThread();

		ready = poll(watched.items, watched.count, timeout);
		PyEval_RestoreThread(state);
	}
	if (ready < 0 && errno != EINTR)
		return PyErr_SetFromErrno(PyExc_OSError);
	return PyErr_CheckSignals() < 0 ? NULL : PyLong_FromLong(MAX(ready, 0));
}

static PyObject *list_files(PyObject *self, PyObject *Py_UNUSED(arguments))
{
	const struct evlist_object *list = (struct evlist_object *)self;
	PyObject *files = PyList_New(0);

	for (size_t i = 0; files && i < list->rings.count; i++) {
		PyObject *file = PyFile_FromFd(list->rings.items[i].fd, NULL, "rb", 0, NULL, NULL,
					       NULL, false);

		if (!file || PyList_Append(files, file) < 0)
			Py_CLEAR(files);
		Py_XDECREF(file);
	}
	return files;
}

static PyObject *read_on_cpu(PyObject *self, PyObject *arguments, PyObject *keywords)
{
	static char *names[] = { "cpu", NULL };
	struct evlist_object *list = (struct evlist_object *)self;
	struct record record;
	int cpu = 0;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "i", names, &cpu))
		return NULL;

	struct ring *ring = find_ring(list, cpu);

	if (!ring)
		return PyErr_Format(PyExc_ValueError, "CPU %d has no ring: see mmap()", cpu);

	const struct ring_span span = ring__unread(ring);

	if (span.start == span.end)
		return Py_BuildValue("");
	record__init(
		&record, &list->recording,
		ring__bytes(ring, span.start, ring__header(ring, span.start).size, list->spare));

	PyObject *event = event__new(&record);

	ring__release(ring, span.start + record.size);
	return event;
}

#define WITH_KEYWORDS(function)                                                                    \
	(PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

static PyMethodDef methods[] = {
	{ "add", add, METH_VARARGS, "Appends an evsel, and returns how many there are." },
	{ "open", open_all, METH_NOARGS, "Opens those that are not yet open." },
	{ "mmap", WITH_KEYWORDS(map), "Gives each CPU a ring for the events' records." },
	{ "poll", WITH_KEYWORDS(wait_for_records), "Waits for records, or so many milliseconds." },
	{ "get_pollfd", list_files, METH_NOARGS, "Files that poll as readable when records come." },
	{ "read_on_cpu", WITH_KEYWORDS(read_on_cpu), "The next record of a CPU, or None." },
	{},
};

PyType_Spec evlist_spec = {
	"perf.evlist",
	sizeof(struct evlist_object),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots =
		(PyType_Slot[]){
			{ Py_tp_doc, "Events whose records are read together." },
			{ Py_tp_new, make_evlist },
			{ Py_tp_dealloc, free_evlist },
			{ Py_tp_methods, methods },
			{ Py_sq_length, count_evsels },
			{ Py_sq_item, evsel_at },
			{},
		},
};
