/*
 * Samples through Arrow's PyCapsule interface. A reader calls the stream from any thread, with or
 * without the GIL. Only Python's own threads take the GIL here: another's owner may be holding it
 * while it waits for that thread.
 */
#include "native.h"

#include "api/samples/arrow_abi.h"

#define SCHEMA_CAPSULE "arrow_schema"
#define STREAM_CAPSULE "arrow_array_stream"

/* What Python is told once a stream is over. */
struct ending {
	PyObject *callback;
	PyObject *job_handle; /* It keeps the job. */
	struct reperf_job *job;
	enum reperf_code code;
};

struct sample_stream {
	struct reperf_samples *samples;
	struct ending *ending; /* NULL once it is over. */
	char *message;	       /* Of the failure that ended it, or NULL. */
};

static bool is_python_thread(void)
{
	return Py_IsInitialized() && PyGILState_GetThisThreadState();
}

static int raise_exception(void *exception)
{
	PyErr_SetObject((PyObject *)Py_TYPE((PyObject *)exception), exception);
	Py_DECREF(exception);
	return -1;
}

/* Arrow's interface cannot carry an exception, so it is raised when Python code next runs. */
static void postpone_exception(void)
{
	PyObject *type, *exception, *traceback;

	PyErr_Fetch(&type, &exception, &traceback);
	PyErr_NormalizeException(&type, &exception, &traceback);
	Py_XDECREF(type);
	Py_XDECREF(traceback);
	if (Py_AddPendingCall(raise_exception, exception) != 0)
		Py_DECREF(exception);
}

static int report_ending(void *context)
{
	struct ending *ending = context;
	PyObject *result = PyObject_CallFunction(ending->callback, "i", ending->code);

	Py_DECREF(ending->callback);
	Py_DECREF(ending->job_handle);
	free(ending);
	Py_XDECREF(result);
	return result ? 0 : -1;
}

static void end_stream(struct sample_stream *stream)
{
	struct ending *ending = stream->ending;
	PyObject *type, *exception, *traceback;
	PyGILState_STATE gil;

	stream->ending = NULL;
	if (!ending || !Py_IsInitialized())
		return;
	if (!is_python_thread()) {
		/* If Python's queue is full, the notes are lost, which is better than a deadlock.
		 */
		Py_AddPendingCall(report_ending, ending);
		return;
	}
	gil = PyGILState_Ensure();
	PyErr_Fetch(&type, &exception, &traceback);
	if (report_ending(ending) != 0)
		postpone_exception();
	PyErr_Restore(type, exception, traceback);
	PyGILState_Release(gil);
}

static int get_schema(struct ArrowArrayStream *arrow, struct ArrowSchema *out)
{
	reperf_samples_schema(((struct sample_stream *)arrow->private_data)->samples, out);
	return 0;
}

/*
 * After Ctrl-C the stream ends, and KeyboardInterrupt is raised as soon as the reader returns. An
 * error would hide it behind one of the reader's own.
 */
static enum reperf_code next_on_python_thread(struct sample_stream *stream, struct ArrowArray *out)
{
	PyGILState_STATE gil = PyGILState_Ensure();
	enum reperf_code code = REPERF_OK;
	bool is_ready = false;

	while (!is_ready && PyErr_CheckSignals() == 0)
		WITHOUT_GIL(
			is_ready = reperf_samples_wait(stream->samples, SIGNAL_CHECK_MILLISECONDS));
	if (is_ready)
		WITHOUT_GIL(code = reperf_samples_next_batch(stream->ending->job, stream->samples,
							     out));
	else
		postpone_exception();
	PyGILState_Release(gil);
	return code;
}

static int get_next(struct ArrowArrayStream *arrow, struct ArrowArray *out)
{
	struct sample_stream *stream = arrow->private_data;
	enum reperf_code code;

	*out = (struct ArrowArray){ 0 };
	if (!stream->ending)
		return stream->message ? EIO : 0;
	code = is_python_thread()
		       ? next_on_python_thread(stream, out)
		       : reperf_samples_next_batch(stream->ending->job, stream->samples, out);
	stream->ending->code = code;
	if (code)
		stream->message = strdup(reperf_job_message(stream->ending->job));
	if (!out->release)
		end_stream(stream);
	return code ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *arrow)
{
	return ((struct sample_stream *)arrow->private_data)->message;
}

static void release_stream(struct ArrowArrayStream *arrow)
{
	struct sample_stream *stream = arrow->private_data;

	reperf_samples_free(stream->samples);
	end_stream(stream);
	free(stream->message);
	free(stream);
	arrow->release = NULL;
}

static void drop_stream(PyObject *capsule)
{
	struct ArrowArrayStream *arrow = PyCapsule_GetPointer(capsule, STREAM_CAPSULE);

	if (arrow->release)
		arrow->release(arrow);
	free(arrow);
}

/* The callback gets the code once the stream has ended, failed or been dropped. */
PyObject *native_arrow_stream(PyObject *module UNUSED, PyObject *args)
{
	struct ArrowArrayStream *arrow;
	struct sample_stream *stream;
	PyObject *job_handle, *callback, *capsule;
	struct reperf_job *job;
	AUTO_WORDS columns = NULL;
	struct reperf_input *input;
	struct ending *ending;

	if (!PyArg_ParseTuple(args, "OO&O&O", &job_handle, as_input, &input, as_words, &columns,
			      &callback) ||
	    !as_job(job_handle, &job))
		return NULL;
	arrow = calloc(1, sizeof(*arrow));
	stream = calloc(1, sizeof(*stream));
	ending = calloc(1, sizeof(*ending));
	capsule = arrow && stream && ending ? PyCapsule_New(arrow, STREAM_CAPSULE, drop_stream)
					    : NULL;
	if (!capsule) {
		free(arrow);
		free(stream);
		free(ending);
		return PyErr_NoMemory();
	}
	*ending = (struct ending){ Py_NewRef(callback), Py_NewRef(job_handle), job, REPERF_OK };
	*arrow = (struct ArrowArrayStream){ get_schema, get_next, get_last_error, release_stream,
					    stream };
	stream->ending = ending;
	if (reperf_samples_open(ending->job, input, columns, &stream->samples) != REPERF_OK) {
		PyErr_SetString(PyExc_ValueError, reperf_job_message(ending->job));
		Py_CLEAR(capsule);
	}
	return capsule;
}

static void drop_schema(PyObject *capsule)
{
	struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, SCHEMA_CAPSULE);

	if (schema->release)
		schema->release(schema);
	free(schema);
}

PyObject *native_arrow_schema(PyObject *module UNUSED, PyObject *args)
{
	struct reperf_samples *samples;
	struct ArrowSchema *schema;
	PyObject *capsule;

	if (!PyArg_ParseTuple(args, "O&", as_samples, &samples))
		return NULL;
	schema = calloc(1, sizeof(*schema));
	capsule = schema ? PyCapsule_New(schema, SCHEMA_CAPSULE, drop_schema) : PyErr_NoMemory();
	if (capsule)
		reperf_samples_schema(samples, schema);
	else
		free(schema);
	return capsule;
}
