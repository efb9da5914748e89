/* The module, and its functions for all but samples. */
#include "native.h"

#define NATIVE(name) static PyObject *native_##name(PyObject *module UNUSED, PyObject *args UNUSED)

NATIVE(version)
{
	return PyUnicode_FromString(reperf_version());
}

NATIVE(job_new)
{
	return wrap_job(reperf_job_new());
}

NATIVE(job_cancel)
{
	struct reperf_job *job;

	if (!PyArg_ParseTuple(args, "O&", as_job, &job))
		return NULL;
	reperf_job_cancel(job);
	Py_RETURN_NONE;
}

NATIVE(job_outcome)
{
	struct reperf_job *job;
	const char *note;
	PyObject *notes;

	if (!PyArg_ParseTuple(args, "O&", as_job, &job))
		return NULL;
	notes = PyList_New(0);
	for (size_t i = 0; notes && (note = reperf_job_note(job, i)); i++)
		list_add(&notes, PyUnicode_FromString(note));
	/* A long message is cut, perhaps inside a character. */
	return Py_BuildValue("yNn", reperf_job_message(job), notes,
			     (Py_ssize_t)reperf_job_bad_recordings(job));
}

NATIVE(store_new)
{
	return wrap_store(reperf_store_new());
}

NATIVE(open)
{
	AUTO_WORDS names = NULL;
	AUTO_WORDS options = NULL;
	struct reperf_store *store;
	struct reperf_input *input;
	struct reperf_job *job;
	enum reperf_code code;

	if (!PyArg_ParseTuple(args, "O&O&O&O&", as_job, &job, as_optional_store, &store, as_words,
			      &names, as_words, &options))
		return NULL;
	WITHOUT_GIL(code = reperf_open(job, store, names, options, &input));
	return Py_BuildValue("iN", code, wrap_input(input));
}

/* The library calls this without the GIL. */
static void add_file(void *context, const char *path, uint64_t size)
{
	PyGILState_STATE gil = PyGILState_Ensure();
	PyObject **files = context;

	if (*files)
		list_add(files, Py_BuildValue("yK", path, (unsigned long long)size));
	PyGILState_Release(gil);
}

NATIVE(list_files)
{
	AUTO_WORDS names = NULL;
	struct reperf_job *job;
	enum reperf_code code;
	PyObject *files;

	if (!PyArg_ParseTuple(args, "O&O&", as_job, &job, as_words, &names))
		return NULL;
	files = PyList_New(0);
	WITHOUT_GIL(code = reperf_list(job, names, add_file, &files));
	return Py_BuildValue("iN", code, files);
}

NATIVE(export)
{
	AUTO_WORDS options = NULL;
	struct reperf_input *input;
	struct reperf_job *job;
	enum reperf_code code;
	const char *path;

	if (!PyArg_ParseTuple(args, "O&O&yO&", as_job, &job, as_input, &input, &path, as_words,
			      &options))
		return NULL;
	WITHOUT_GIL(code = reperf_export(job, input, path, options));
	return Py_BuildValue("iO", code, Py_None);
}

NATIVE(compare)
{
	struct reperf_input *before, *after;
	AUTO_WORDS options = NULL;
	struct reperf_job *job;
	enum reperf_code code;
	PyObject *result;
	char *text;

	if (!PyArg_ParseTuple(args, "O&O&O&O&", as_job, &job, as_input, &before, as_input, &after,
			      as_words, &options))
		return NULL;
	WITHOUT_GIL(code = reperf_compare(job, before, after, options, &text));
	result = Py_BuildValue("is", code, text ? text : "");
	free(text);
	return result;
}

NATIVE(pack)
{
	struct reperf_input *input;
	struct reperf_job *job;
	enum reperf_code code;
	const char *path;

	if (!PyArg_ParseTuple(args, "O&O&y", as_job, &job, as_input, &input, &path))
		return NULL;
	WITHOUT_GIL(code = reperf_pack(job, input, path));
	return Py_BuildValue("iO", code, Py_None);
}

NATIVE(collect)
{
	struct reperf_profile *profile;
	struct reperf_input *input;
	struct reperf_job *job;
	enum reperf_code code;

	if (!PyArg_ParseTuple(args, "O&O&", as_job, &job, as_input, &input))
		return NULL;
	WITHOUT_GIL(code = reperf_collect(job, input, &profile));
	return Py_BuildValue("iN", code, wrap_profile(profile));
}

/* rows is a tuple of (comm, stack, period). */
static bool read_stacks(PyObject *rows, const char **comms, const char ***stacks, uint64_t *periods)
{
	for (Py_ssize_t i = 0; i < PyTuple_Size(rows); i++) {
		PyObject *period;

		if (!PyArg_ParseTuple(PyTuple_GetItem(rows, i), "yO&O", &comms[i], as_words,
				      &stacks[i], &period))
			return false;
		periods[i] = PyLong_AsUnsignedLongLong(period);
		if (PyErr_Occurred())
			return false;
	}
	return true;
}

NATIVE(profile_of_stacks)
{
	const char *event, **comms, ***stacks;
	struct reperf_profile *profile = NULL;
	uint64_t *periods;
	PyObject *rows;
	size_t count;

	if (!PyArg_ParseTuple(args, "yO!", &event, &PyTuple_Type, &rows))
		return NULL;
	count = (size_t)PyTuple_Size(rows);
	comms = calloc(count + 1, sizeof(*comms));
	stacks = calloc(count + 1, sizeof(*stacks));
	periods = calloc(count + 1, sizeof(*periods));
	if (!comms || !stacks || !periods)
		PyErr_NoMemory();
	else if (read_stacks(rows, comms, stacks, periods))
		WITHOUT_GIL(profile = reperf_profile_of_stacks(event, count, comms,
							       (const char *const *const *)stacks,
							       periods));
	for (size_t i = 0; stacks && i < count; i++)
		free(stacks[i]);
	free(comms);
	free(stacks);
	free(periods);
	return profile ? wrap_profile(profile) : NULL;
}

NATIVE(profile_merge)
{
	struct reperf_profile *into, *part;

	if (!PyArg_ParseTuple(args, "O&O&", as_profile, &into, as_profile, &part))
		return NULL;
	WITHOUT_GIL(reperf_profile_merge(into, part));
	Py_RETURN_NONE;
}

static void add_function(void *context, const struct reperf_function *function)
{
	PyObject **rows = context;

	if (*rows)
		list_add(rows,
			 Py_BuildValue("sssNKKKK", function->event, function->label,
				       function->binary, PyBool_FromLong(function->is_inlined),
				       (unsigned long long)function->self_samples,
				       (unsigned long long)function->self_period,
				       (unsigned long long)function->total_samples,
				       (unsigned long long)function->total_period));
}

NATIVE(profile_functions)
{
	struct reperf_profile *profile;
	PyObject *rows;

	if (!PyArg_ParseTuple(args, "O&", as_profile, &profile))
		return NULL;
	rows = PyList_New(0);
	reperf_profile_functions(profile, add_function, &rows);
	return rows;
}

NATIVE(profile_export)
{
	struct reperf_profile *profile;
	AUTO_WORDS options = NULL;
	struct reperf_job *job;
	enum reperf_code code;
	const char *path;

	if (!PyArg_ParseTuple(args, "O&O&yO&", as_job, &job, as_profile, &profile, &path, as_words,
			      &options))
		return NULL;
	WITHOUT_GIL(code = reperf_profile_export(job, profile, path, options));
	return Py_BuildValue("iO", code, Py_None);
}

NATIVE(binary_open)
{
	struct reperf_binary *binary;
	AUTO_WORDS options = NULL;
	struct reperf_store *store;
	struct reperf_job *job;
	enum reperf_code code;
	const char *path;

	if (!PyArg_ParseTuple(args, "O&O&yO&", as_job, &job, as_optional_store, &store, &path,
			      as_words, &options))
		return NULL;
	WITHOUT_GIL(code = reperf_binary_open(job, store, path, options, &binary));
	return Py_BuildValue("iN", code, wrap_binary(binary));
}

/* The library calls this without the GIL. */
static void add_frame(void *context, const struct reperf_frame *frame)
{
	PyGILState_STATE gil = PyGILState_Ensure();
	PyObject **frames = context;

	if (*frames)
		list_add(frames, frame_as_tuple(frame));
	PyGILState_Release(gil);
}

NATIVE(binary_frames)
{
	struct reperf_binary *binary;
	PyObject *number, *frames;
	struct reperf_job *job;
	enum reperf_code code;
	uint64_t address;

	if (!PyArg_ParseTuple(args, "O&O&O", as_job, &job, as_binary, &binary, &number))
		return NULL;
	address = PyLong_AsUnsignedLongLong(number);
	if (PyErr_Occurred())
		return NULL;
	frames = PyList_New(0);
	WITHOUT_GIL(code = reperf_binary_frames(job, binary, address, add_frame, &frames));
	return Py_BuildValue("iN", code, frames);
}

#define METHOD(name) \
	{ \
#name, native_##name, METH_VARARGS, NULL \
	}

/* Python writes to these two. */
static PyMethodDef methods[] = {
	METHOD(version),
	METHOD(job_new),
	METHOD(job_cancel),
	METHOD(job_outcome),
	METHOD(store_new),
	METHOD(open),
	METHOD(list_files),
	METHOD(export),
	METHOD(compare),
	METHOD(pack),
	METHOD(collect),
	METHOD(profile_of_stacks),
	METHOD(profile_merge),
	METHOD(profile_functions),
	METHOD(profile_export),
	METHOD(binary_open),
	METHOD(binary_frames),
	METHOD(columns),
	METHOD(samples_open),
	METHOD(samples_take),
	METHOD(arrow_schema),
	METHOD(arrow_stream),
	{ 0 },
};
static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "reperf._native",
				  .m_methods = methods };

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
	return PyModuleDef_Init(&definition);
}
