#include "cli/given_input.h"

#include <unistd.h>

#include "archive/layout.h"
#include "archive/unpack.h"

static char *find_member(const struct given_input *input, const char *name)
{
	char *path = must_format("%s/%s", input->scratch.path, name);

	if (access(path, F_OK) == 0)
		return path;
	free(path);
	return NULL;
}

bool given_input_open(struct given_input *input, const char *path, struct notes *notes,
		      struct error *err)
{
	*input = (struct given_input){ 0 };
	if (!is_archive(path)) {
		input->recording = must_strdup(path);
		return true;
	}
	if (!scratch_create(&input->scratch, err) ||
	    !archive_unpack(path, input->scratch.path, notes, err))
		return false;
	input->recording = find_member(input, MEMBER_RECORDING);
	input->kallsyms = find_member(input, MEMBER_KALLSYMS);
	input->vmlinux = find_member(input, MEMBER_VMLINUX);
	/* Even an absent one keeps this machine's files from standing in for the target's. */
	input->symfs = must_format("%s/" MEMBER_SYMFS, input->scratch.path);
	return true;
}

void given_input_close(struct given_input *input)
{
	scratch_remove(&input->scratch);
	free(input->recording);
	free(input->symfs);
	free(input->kallsyms);
	free(input->vmlinux);
	*input = (struct given_input){ 0 };
}
