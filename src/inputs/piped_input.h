/* Standard input and the like, when it holds something that cannot be read as it comes. */
#pragma once

#include "base/error.h"
#include "inputs/file_kind.h"

/* The descriptor that "-", /dev/stdin or a shell's <(...) names, if it is a pipe; else -1. */
int inherited_pipe(const char *name);
/* Waits for the pipe's first bytes, and leaves them in it. */
enum file_kind pipe_peek_kind(int fd);
/* Copies all that comes into a new file. name is for errors. */
bool pipe_save(int fd, const char *name, const char *path, struct error *err);
