#include "locate/evidence/history.h"

#include "base/clock.h"
#include "perfdata/recording.h"

#define RECORDS_PER_RELEASE 4096

struct past_process {
	const struct past_process *parent;
	bool has_exited;
};

/* A file as one path led to it. */
struct past_file {
	const char *path;
	struct mapped_inode file;
	const struct past_process *last_user;
	bool is_superseded;
};

struct history_reader {
	struct file_history *history;
	struct table processes;	 /* By pid. */
	struct table last_files; /* By a hash of the path and of a process or its parent. */
};

static uint64_t hash_file(const struct past_file *key)
{
	return hash_combine(hash_string(key->path), key->file.inode);
}

static bool is_same_file(const void *item, const void *key)
{
	const struct past_file *a = item, *b = key;

	return string_equals(a->path, b->path) && mapped_inode_equals(&a->file, &b->file);
}

static void replace_item(struct table *table, uint64_t key, void *item)
{
	void *old = table_get(table, key);

	if (old)
		table_remove(table, hash_number(key), old);
	table_put(table, key, item);
}

static struct past_process *process_of(struct history_reader *reader, int32_t pid, bool is_new)
{
	struct past_process *process = is_new ? NULL : table_get(&reader->processes, (uint32_t)pid);

	if (!process) {
		process = ARENA_NEW(&reader->history->arena, struct past_process);
		replace_item(&reader->processes, (uint32_t)pid, process);
	}
	return process;
}

/* kin is the process or its parent, and may be NULL. */
static void note_succession(struct history_reader *reader, struct past_file *file,
			    const struct past_process *kin)
{
	uint64_t key = hash_combine((uintptr_t)file->path, (uintptr_t)kin);
	struct past_file *earlier = table_get(&reader->last_files, key);

	if (!kin || earlier == file)
		return;
	if (earlier && earlier->file.device == file->file.device)
		earlier->is_superseded = true;
	replace_item(&reader->last_files, key, file);
}

static void read_mapping(struct history_reader *reader, const struct record *record)
{
	struct file_history *history = reader->history;
	struct past_file key = { record->mmap.path, .file = mapped_inode_of(&record->mmap) }, *file;

	if (!key.file.inode || !record->mmap.is_executable)
		return;
	file = table_find(&history->files, hash_file(&key), is_same_file, &key);
	if (!file) {
		key.path = string_set_add(&history->paths, key.path);
		file = arena_copy(&history->arena, &key, sizeof(key));
		table_insert(&history->files, hash_file(&key), file);
	}
	file->is_superseded = false;
	file->last_user = process_of(reader, record->pid, false);
	note_succession(reader, file, file->last_user);
	note_succession(reader, file, file->last_user->parent);
}

static void read_record(struct history_reader *reader, const struct record *record)
{
	struct file_history *history = reader->history;

	if (record->kind == RECORD_SAMPLE) {
		history->first_time = history->first_time ? history->first_time : record->time;
		history->last_time = MAX(history->last_time, record->time);
	} else if (record->kind == RECORD_MMAP) {
		read_mapping(reader, record);
	} else if (record->kind == RECORD_EXIT && record->pid == record->tid) {
		process_of(reader, record->pid, false)->has_exited = true;
	} else if (record->kind == RECORD_FORK && record->pid == record->tid &&
		   !record->task.is_synthesized) {
		const struct past_process *parent =
			process_of(reader, record->task.parent_pid, false);

		process_of(reader, record->pid, true)->parent = parent;
	}
}

static void read_all(struct file_history *history)
{
	struct history_reader reader = { .history = history };
	struct recording *recording;
	struct record record;
	struct error err;

	if (!history->path)
		return;
	if (!recording_open(history->path, NULL, &recording, &err)) {
		notes_keep_exhaustion(history->notes, &err);
		return;
	}
	for (size_t count = 1; recording_next(recording, true, &record) == READ_RECORD; count++) {
		read_record(&reader, &record);
		if (count % RECORDS_PER_RELEASE == 0)
			recording_release(recording, recording_mark(recording));
	}
	recording_free(recording);
	table_free(&reader.processes);
	table_free(&reader.last_files);
}

static struct file_history *once_read(struct file_history *history)
{
	if (once_begin(&history->reading)) {
		read_all(history);
		once_end(&history->reading);
	}
	return history;
}

static const struct past_file *find_file(struct file_history *history, struct past_file key)
{
	return table_find(&once_read(history)->files, hash_file(&key), is_same_file, &key);
}

struct file_fate history_fate(struct file_history *history, const char *path,
			      const struct mapped_inode *file)
{
	const struct past_file *past =
		find_file(history, (struct past_file){ path, .file = *file });

	return (struct file_fate){ past && past->is_superseded,
				   past && past->last_user->has_exited };
}

bool history_has_file(struct file_history *history, const char *path, const struct stat *status)
{
	return find_file(history,
			 (struct past_file){ path, .file = { status->st_dev, status->st_ino, 0 } });
}

int64_t history_first_second(struct file_history *history)
{
	return (int64_t)(once_read(history)->first_time / NANOSECONDS_PER_SECOND);
}

int64_t history_last_second(struct file_history *history)
{
	return (int64_t)(once_read(history)->last_time / NANOSECONDS_PER_SECOND);
}

void history_free(struct file_history *history)
{
	table_free(&history->files);
	string_set_free(&history->paths);
	arena_free(&history->arena);
	free(history->path);
}
