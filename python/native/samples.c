/* Samples as Python objects, for the plain iterator. */
#include "native.h"

#define SAMPLES_PER_TAKE 256

PyObject *native_columns(PyObject *module UNUSED, PyObject *args UNUSED)
{
	PyObject *columns = PyList_New(0);
	const char *name;
	bool is_default;

	for (size_t i = 0; columns && (name = reperf_column(i, &is_default)); i++)
		list_add(&columns, Py_BuildValue("sN", name, PyBool_FromLong(is_default)));
	return columns;
}

PyObject *native_samples_open(PyObject *module UNUSED, PyObject *args)
{
	struct reperf_samples *samples;
	AUTO_WORDS columns = NULL;
	struct reperf_input *input;
	struct reperf_job *job;
	enum reperf_code code;

	if (!PyArg_ParseTuple(args, "O&O&O&", as_job, &job, as_input, &input, as_words, &columns))
		return NULL;
	code = reperf_samples_open(job, input, columns, &samples);
	return Py_BuildValue("iN", code, wrap_samples(samples));
}

static PyObject *signed_or_none(int64_t number)
{
	return number == -1 ? Py_NewRef(Py_None) : PyLong_FromLongLong(number);
}

static PyObject *address_or_none(uint64_t address)
{
	return address ? PyLong_FromUnsignedLongLong(address) : Py_NewRef(Py_None);
}

static PyObject *field_number(const struct reperf_field *field, size_t index)
{
	return field->is_signed ? PyLong_FromLongLong(field->numbers[index])
				: PyLong_FromUnsignedLongLong((uint64_t)field->numbers[index]);
}

static PyObject *field_value(const struct reperf_field *field)
{
	PyObject *numbers;

	if (field->text)
		return PyUnicode_FromString(field->text);
	if (!field->is_array && field->count == 1)
		return field_number(field, 0);
	numbers = PyList_New(0);
	for (size_t i = 0; numbers && i < field->count; i++)
		list_add(&numbers, field_number(field, i));
	return numbers;
}

/* In the order of the members of reperf.Sample. */
static PyObject *sample_as_tuple(const struct reperf_sample *sample, bool with_frames)
{
	PyObject *stack = PyList_New(0), *frames = PyList_New(0), *fields = PyList_New(0);

	for (size_t i = 0; stack && frames && i < sample->frame_count; i++) {
		list_add(&stack, PyUnicode_FromString(sample->frames[i]->label));
		if (stack && with_frames)
			list_add(&frames, frame_as_tuple(sample->frames[i]));
	}
	for (size_t i = 0; stack && frames && fields && i < sample->field_count; i++)
		list_add(&fields, Py_BuildValue("sN", sample->fields[i]->name,
						field_value(sample->fields[i])));
	return Py_BuildValue("NzKzNNNzNzzzNNzzNNN", signed_or_none(sample->time), sample->event,
			     (unsigned long long)sample->period, sample->comm,
			     signed_or_none(sample->pid), signed_or_none(sample->tid),
			     signed_or_none(sample->cpu), sample->host, stack, sample->stack_end,
			     sample->recording, sample->cgroup, address_or_none(sample->ip),
			     address_or_none(sample->data_address), sample->state, sample->waker,
			     signed_or_none(sample->timestamp), frames, fields);
}

/* Gives the code, the samples that came within a short wait, and whether they are the last. */
PyObject *native_samples_take(PyObject *module UNUSED, PyObject *args)
{
	const struct reperf_sample *sample;
	enum reperf_code code = REPERF_OK;
	struct reperf_samples *samples;
	bool is_ready, is_last = false;
	struct reperf_job *job;
	int with_frames;
	PyObject *taken;

	if (!PyArg_ParseTuple(args, "O&O&p", as_job, &job, as_samples, &samples, &with_frames))
		return NULL;
	WITHOUT_GIL(is_ready = reperf_samples_wait(samples, SIGNAL_CHECK_MILLISECONDS));
	taken = PyList_New(0);
	for (size_t i = 0; taken && is_ready && !is_last && i < SAMPLES_PER_TAKE; i++) {
		code = reperf_samples_next(job, samples, &sample);
		is_last = !sample;
		if (sample)
			list_add(&taken, sample_as_tuple(sample, with_frames));
		is_ready = reperf_samples_wait(samples, 0);
	}
	return Py_BuildValue("i(NN)", code, taken, PyBool_FromLong(is_last));
}
