#include "python/module.h"

#include <ctype.h>

struct event_object {
	PyObject base;
	uint32_t type;
	PyObject *own; /* the fields of its type, by name */
	PyObject *common;
};

static PyObject *decode_own(const struct record *record)
{
	struct task_record task;
	struct comm_record comm;
	struct mmap_record mmap;
	struct lost_record lost;
	struct switch_record change;

	switch (record->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (!record__as_task(record, &task))
			break;
		return Py_BuildValue("{sisisisisK}", "pid", task.pid, "ppid", task.parent_pid,
				     "tid", task.tid, "ptid", task.parent_tid, "time", task.time);
	case PERF_RECORD_COMM:
		if (!record__as_comm(record, &comm))
			break;
		return Py_BuildValue("{sisisN}", "pid", comm.pid, "tid", comm.tid, "comm",
				     PyUnicode_DecodeFSDefault(comm.comm));
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!record__as_mmap(record, &mmap))
			break;
		return Py_BuildValue("{sisisKsKsKsN}", "pid", mmap.pid, "tid", mmap.tid, "start",
				     mmap.start, "len", mmap.length, "pgoff", mmap.file_offset,
				     "filename", PyUnicode_DecodeFSDefault(mmap.path));
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		if (!record__as_lost(record, &lost))
			break;
		return Py_BuildValue("{sKsK}", "id", lost.id, "lost", lost.count);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!record__as_switch(record, &change))
			break;
		return Py_BuildValue("{sisisi}", "next_prev_pid", change.other_pid, "next_prev_tid",
				     change.other_tid, "switch_out", change.out);
	default:
		break;
	}
	return PyDict_New();
}

static PyObject *decode_common(const struct record *record)
{
	struct sample sample = {};

	if (!record->event ||
	    !(record->type == PERF_RECORD_SAMPLE ? record__as_sample(record, &sample)
						 : record__sample_id(record, &sample)))
		sample = (struct sample){ -1, -1, NO_CPU };
	return Py_BuildValue("{sIsHsisisisKsKsKsKsKsK}", "type", record->type, "misc", record->misc,
			     "sample_pid", sample.pid, "sample_tid", sample.tid, "sample_cpu",
			     (int)sample.cpu, "sample_time", sample.time, "sample_ip", sample.ip,
			     "sample_addr", sample.addr, "sample_id", sample.id, "sample_stream_id",
			     sample.stream_id, "sample_period", sample.period);
}

PyObject *event__new(const struct record *record)
{
	struct event_object *event =
		(struct event_object *)object__new((PyTypeObject *)module_types.event);

	if (!event)
		return NULL;
	event->type = record->type;
	event->own = decode_own(record);
	event->common = event->own ? decode_common(record) : NULL;
	if (!event->common)
		Py_CLEAR(event);
	return (PyObject *)event;
}

static PyObject *refuse_to_make(PyTypeObject *Py_UNUSED(type), PyObject *Py_UNUSED(arguments),
				PyObject *Py_UNUSED(keywords))
{
	return PyErr_Format(PyExc_TypeError, "events come from evlist.read_on_cpu()");
}

static void free_event(struct event_object *event)
{
	Py_XDECREF(event->own);
	Py_XDECREF(event->common);
	object__free(&event->base);
}

static PyObject *get_field(struct event_object *event, PyObject *name)
{
	PyObject *value = PyDict_GetItem(event->own, name) ?: PyDict_GetItem(event->common, name);

	Py_XINCREF(value);
	return value ?: PyObject_GenericGetAttr(&event->base, name);
}

static PyObject *describe(const struct event_object *event)
{
	AUTO_FREE char *type = xstrdup(record_type__name(event->type) ?: "unknown");
	PyObject *name = NULL, *value = NULL;

	for (char *at = type; *at; at++)
		*at = (char)tolower(*at);

	PyObject *text = PyUnicode_FromFormat("{ type: %s", type);

	for (Py_ssize_t at = 0; text && PyDict_Next(event->own, &at, &name, &value);)
		PyUnicode_AppendAndDel(&text, PyUnicode_FromFormat(", %U: %S", name, value));
	if (text)
		PyUnicode_AppendAndDel(
			&text, PyUnicode_FromString(event->type == PERF_RECORD_FORK ||
								    event->type == PERF_RECORD_EXIT
							    ? "}"
							    : " }"));
	return text;
}

PyType_Spec event_spec = {
	"perf.event",
	sizeof(struct event_object),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots =
		(PyType_Slot[]){
			{ Py_tp_doc,
			  "A record from the kernel. Which fields it has follows from its type." },
			{ Py_tp_new, refuse_to_make },
			{ Py_tp_dealloc, free_event },
			{ Py_tp_getattro, get_field },
			{ Py_tp_repr, describe },
			{},
		},
};
