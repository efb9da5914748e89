/* Between Python's objects and the library's handles and lists. */
#include "native.h"

/* Freeing a stream waits for its thread. */
#define DEFINE_HANDLE(kind) \
	static void drop_##kind(PyObject *capsule) \
	{ \
		struct reperf_##kind *handle = PyCapsule_GetPointer(capsule, "reperf." #kind); \
\
		WITHOUT_GIL(reperf_##kind##_free(handle)); \
	} \
\
	PyObject *wrap_##kind(struct reperf_##kind *handle) \
	{ \
		PyObject *capsule = handle ? PyCapsule_New(handle, "reperf." #kind, drop_##kind) \
					   : Py_NewRef(Py_None); \
\
		if (!capsule) \
			reperf_##kind##_free(handle); \
		return capsule; \
	} \
\
	int as_##kind(PyObject *object, void *out) \
	{ \
		struct reperf_##kind **handle = out; \
\
		*handle = PyCapsule_GetPointer(object, "reperf." #kind); \
		return *handle != NULL; \
	}

DEFINE_HANDLE(job)
DEFINE_HANDLE(store)
DEFINE_HANDLE(input)
DEFINE_HANDLE(samples)
DEFINE_HANDLE(profile)
DEFINE_HANDLE(binary)

int as_optional_store(PyObject *object, void *out)
{
	*(struct reperf_store **)out = NULL;
	return object == Py_None || as_store(object, out);
}

int as_words(PyObject *tuple, void *out)
{
	Py_ssize_t count = PyTuple_Size(tuple);
	char **words;

	if (count < 0)
		return 0;
	words = *(char ***)out = calloc((size_t)count + 1, sizeof(*words));
	if (!words) {
		PyErr_NoMemory();
		return 0;
	}
	for (Py_ssize_t i = 0; i < count; i++) {
		if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &words[i], NULL) != 0)
			return 0;
	}
	return 1;
}

void list_add(PyObject **list, PyObject *item)
{
	if (*list && (!item || PyList_Append(*list, item) != 0))
		Py_CLEAR(*list);
	Py_XDECREF(item);
}

PyObject *frame_as_tuple(const struct reperf_frame *frame)
{
	return Py_BuildValue(
		"zzNzNNN", frame->function, frame->binary,
		frame->address ? PyLong_FromUnsignedLongLong(frame->address) : Py_NewRef(Py_None),
		frame->file,
		frame->line ? PyLong_FromUnsignedLong(frame->line) : Py_NewRef(Py_None),
		PyBool_FromLong(frame->is_inlined), PyBool_FromLong(frame->is_kernel));
}
