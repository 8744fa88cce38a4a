/* The module "perf" for Python's stable ABI: what its files share. */
#pragma once

#define Py_LIMITED_API 0x03090000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "util/data/record.h"
#include "util/event/evlist.h"

struct thread_map_object {
	PyObject base;
	struct thread_map threads; /* empty for all */
	bool is_all;
};

struct cpu_map_object {
	PyObject base;
	struct cpu_map cpus;
};

/* A list of one event, as that is what can be opened. */
struct evsel_object {
	PyObject base;
	struct evlist list;
};

extern PyType_Spec thread_map_spec, cpu_map_spec, evsel_spec, evlist_spec, event_spec;
extern struct module_types {
	PyObject *thread_map, *cpu_map, *evsel, *evlist, *event;
} module_types;

/* Takes the error, and raises it: as an OSError if it has an errno. False for NULL. */
bool raise_error(struct error *error);
/* A zeroed object of a type of ours, and its end. */
PyObject *object__new(PyTypeObject *type);
void object__free(PyObject *object);

/* Both maps may be NULL, for all CPUs and all threads. */
struct error *evsel_object__open(struct evsel_object *evsel, PyObject *cpus, PyObject *threads);

PyObject *event__new(const struct record *record);
