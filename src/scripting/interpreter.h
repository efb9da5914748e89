/*
 * A script that runs in a process of python3, under python/driver.py. Nothing is linked with
 * Python, the script may use any installation of it, and it works while the recording is read.
 *
 * The samples go down one socket. On another the driver writes lines: it tells what the script
 * handles, and asks about a sample's code. One thread at a time may use an interpreter.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct python_process;

/* Adds the instructions that push the answer to the driver's question about a frame. */
struct code_answerer {
	void (*answer)(void *context, uint64_t frame_id, struct buffer *instructions);
	void *context;
};

/* argv is the script's path and its arguments, then NULL. On success the caller owns *out. */
bool interpreter_start(const char *const *argv, struct python_process **out, struct error *err);

/* Has it run pickle instructions that leave the stack empty. False once the script has ended. */
bool interpreter_send(struct python_process *interpreter, const struct buffer *instructions,
		      const struct code_answerer *answerer);
/* Waits for the driver's reply to what was sent. It lasts until the next call; NULL if it ended. */
const char *interpreter_await(struct python_process *interpreter,
			      const struct code_answerer *answerer);

/*
 * Waits for the script's end and frees the interpreter. If is_complete, trace_end() runs first.
 * Fails if the script does.
 */
bool interpreter_finish(struct python_process *interpreter, bool is_complete, struct error *err);
