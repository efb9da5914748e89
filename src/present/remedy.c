#include "present/remedy.h"

#include "locate/binary_set.h"
#include "locate/places/android.h"

#define BESIDE "; put its perf-PID.map beside the recording if you move that"

/* How to have a runtime name its generated code, and make it possible to unwind. */
static const struct {
	const char *names, *stacks;
} runtime_remedies[RUNTIME_COUNT] = {
	[RUNTIME_UNKNOWN] = { "have its runtime write a perf map or a jitdump, and put that beside the recording",
			      "have its runtime write a jitdump or keep frame pointers" },
	[RUNTIME_PYTHON] = { "run python with -X perf" BESIDE, "run python with -X perf" BESIDE },
	[RUNTIME_NODE] = { "run node with --perf-basic-prof" BESIDE,
			   "run node with --perf-prof, and record with -k mono" },
	[RUNTIME_HOTSPOT] = { "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit" BESIDE,
			      "run java with -XX:+PreserveFramePointer" },
	[RUNTIME_ART] = { "record with `simpleperf record -g --app PACKAGE`, which asks ART for its code",
			  "record with `simpleperf record -g --app PACKAGE`, which asks ART for its code" },
};

/* Android's files lie in build folders and APKs, and not as they did on the device. */
static bool wants_symdir(const struct binary *binary)
{
	const struct recording_info *recording = binary->set->recording;

	return binary->set->options.symdirs ||
	       (recording && recording->is_simpleperf && recording->facts.of[FACT_DEVICE]);
}

static char *debug_file_or(const struct binary *binary, const char *otherwise)
{
	if (binary->identity.build_id.size && wants_symdir(binary))
		return must_format(
			"give --symdir a folder with the debug file for build id %s, or %s",
			build_id_format(&binary->identity.build_id).hex, otherwise);
	if (!binary->identity.build_id.size)
		return must_strdup(otherwise);
	return must_format(
		"fetch the debug file for build id %s (a -dbg package, or set DEBUGINFOD_URLS), or %s",
		build_id_format(&binary->identity.build_id).hex, otherwise);
}

char *remedy_for_absence(struct binary *binary, enum runtime runtime)
{
	const struct binary_identity *identity = &binary->identity;

	switch (identity->kind) {
	case BINARY_VDSO:
		return must_format("give the target's vdso with --vdso FILE%s",
				   identity->build_id.size ? " or `reperf buildid-cache -a FILE`"
							   : "");
	case BINARY_KERNEL:
	case BINARY_MODULE:
		return must_strdup(
			"copy /proc/kallsyms as root on the target, and give it with --kallsyms FILE");
	case BINARY_JIT:
		return must_strdup(identity->is_jitdump ? "put it beside the recording"
							: runtime_remedies[runtime].names);
	default:
		if (android_is_bytecode(identity))
			return must_strdup(runtime_remedies[RUNTIME_ART].names);
		if (binary_status(binary) == BINARY_DAMAGED)
			return must_strdup(
				"if it is damaged, put an intact copy under --symfs DIR; code in "
				"another format than ELF is named by its runtime's perf map");
		if (wants_symdir(binary) && !binary_is_ruled_out(binary))
			return must_strdup(
				"give --symdir a folder or an APK that holds the target's file");
		return must_format("put the target's file under --symfs DIR%s",
				   identity->build_id.size && !binary_is_ruled_out(binary)
					   ? ", or run `reperf buildid-cache -a FILE`"
					   : "");
	}
}

char *remedy_for_names(struct binary *binary, enum runtime runtime)
{
	if (binary->identity.kind == BINARY_JIT && binary->identity.is_jitdump)
		return must_strdup("none: its runtime does not list that code");
	if (binary->identity.kind == BINARY_JIT || binary->identity.kind == BINARY_NO_FILE)
		return must_strdup(runtime_remedies[runtime].names);
	if (android_is_bytecode(&binary->identity))
		return must_strdup(runtime_remedies[RUNTIME_ART].names);
	if (binary_is_kernel(binary))
		return must_strdup(
			"give --kallsyms a copy of /proc/kallsyms that root made right after "
			"recording; code that was gone by then has no name");
	if (binary_is_go(binary))
		return must_strdup("build it without -ldflags '-s -w'");
	return debug_file_or(binary, "supply an unstripped build");
}

char *remedy_for_unwinding(struct binary *binary, enum runtime runtime)
{
	if (binary->is_generated || binary->identity.kind == BINARY_NO_FILE)
		return must_strdup(runtime_remedies[runtime].stacks);
	if (binary_is_go(binary))
		return must_strdup("build it without -ldflags '-s -w', or record with -g");
	return debug_file_or(binary, binary_is_rust(binary)
					     ? "build it with -C force-unwind-tables=yes"
					     : "build it with -fasynchronous-unwind-tables");
}

const char *remedy_frame_pointer_flag(struct binary *binary)
{
	if (binary_is_go(binary))
		return NULL;
	return binary_is_rust(binary) ? "-C force-frame-pointers=yes" : "-fno-omit-frame-pointer";
}

char *remedy_by_frame_pointers(struct binary *binary, enum runtime runtime)
{
	const char *flag = runtime == RUNTIME_NODE ? NULL : remedy_frame_pointer_flag(binary);

	if (runtime == RUNTIME_HOTSPOT)
		return must_format("%s and record with -g", runtime_remedies[runtime].stacks);
	return flag ? must_format("build with %s and record with -g", flag)
		    : must_strdup("record with -g");
}

const char *remedy_for_folding(struct binary *binary)
{
	if (binary_is_rust(binary))
		return "none: rustc merges functions that are alike";
	return "link with -Wl,--icf=none; a view with stacks tells them apart where the caller's debug data names its callee";
}
