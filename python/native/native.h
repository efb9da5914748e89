/*
 * The module reperf._native: a function for each of reperf.h's, with handles as capsules and names
 * as bytes. One that can fail returns its code and its result, and the Python side raises. It keeps
 * to the stable ABI, so one build serves every Python from 3.10 on.
 */
#pragma once

#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "api/reperf.h"

#define UNUSED __attribute__((unused))
/* How long a wait for samples may keep Ctrl-C from being seen. */
#define SIGNAL_CHECK_MILLISECONDS 100

/* Runs a statement that touches no Python object. */
#define WITHOUT_GIL(...) \
	do { \
		PyThreadState *saved_ = PyEval_SaveThread(); \
		__VA_ARGS__; \
		PyEval_RestoreThread(saved_); \
	} while (0)

/* wrap_KIND() takes a handle over, and gives None for NULL. as_KIND() converts for "O&". */
#define DECLARE_HANDLE(kind) \
	PyObject *wrap_##kind(struct reperf_##kind *handle); \
	int as_##kind(PyObject *object, void *out)

DECLARE_HANDLE(job);
DECLARE_HANDLE(store);
DECLARE_HANDLE(input);
DECLARE_HANDLE(samples);
DECLARE_HANDLE(profile);
DECLARE_HANDLE(binary);
int as_optional_store(PyObject *object, void *out);

/* From a tuple of bytes, which it borrows, to a list that ends with NULL. For an AUTO_WORDS. */
int as_words(PyObject *tuple, void *out);

static inline void free_words(const char ***words)
{
	free(*words);
}

#define AUTO_WORDS __attribute__((cleanup(free_words))) const char **

/* Takes item over. If it is NULL or cannot be added, *list is dropped and becomes NULL. */
void list_add(PyObject **list, PyObject *item);
PyObject *frame_as_tuple(const struct reperf_frame *frame);

PyObject *native_columns(PyObject *module, PyObject *args);
PyObject *native_samples_open(PyObject *module, PyObject *args);
PyObject *native_samples_take(PyObject *module, PyObject *args);
PyObject *native_arrow_schema(PyObject *module, PyObject *args);
PyObject *native_arrow_stream(PyObject *module, PyObject *args);
