/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <bench-files.h>
#include <gcogen/gcogen.h>
#include <string.h>

typedef guint64 (*Consumer) (GcogenIter *iter, GError **error);

typedef struct
{
  Consumer consume;
  GcogenGenerator *generator;
  guint64 sum;
} Job;

static guint64
add_byte_lines (GcogenIter *iter, GError **error)
{
  guint64 sum = 0;
  GcogenView line;

  while (gcogen_iter_next_view (iter, &line, error))
    sum += bench_line_checksum (line.data, line.length);
  return sum;
}

static guint64
add_text_lines (GcogenIter *iter, GError **error)
{
  guint64 sum = 0;
  const char *line;

  while (gcogen_iter_next_string (iter, &line, error))
    sum += bench_line_checksum (line, strlen (line));
  return sum;
}

static guint64
add_entries (GcogenIter *iter, GError **error)
{
  guint64 sum = 0;
  const GcogenEntry *entry;

  while ((entry = gcogen_iter_next (iter, GcogenEntry, GCOGEN_TYPE_ENTRY, error)) != NULL)
    sum += bench_entry_checksum (entry->name, entry->file_type == G_FILE_TYPE_DIRECTORY);
  return sum;
}

static gboolean
run_job (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  Job *job = data;

  gcogen_iter_init (&iter, job->generator);
  job->sum = job->consume (&iter, error);
  bench_check (*error);
  return TRUE;
}

static void
wait_for_task (GcogenTask *task)
{
  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  gcogen_task_unref (task);
}

/* The consumer is a task on the main context. */
static guint64
run_in_task (Consumer consume, GcogenGenerator *generator)
{
  Job job = { consume, generator };

  wait_for_task (gcogen_task_spawn (NULL, GCOGEN_FIBER (run_job, &job, NULL)));
  g_object_unref (generator);
  return job.sum;
}

static guint64
run_byte_lines (gsize n)
{
  g_autoptr (GFile) file = g_file_new_for_path (bench_fixture ());

  return run_in_task (add_byte_lines, gcogen_read_byte_lines (file, 0));
}

static guint64
run_text_lines (gsize n)
{
  g_autoptr (GFile) file = g_file_new_for_path (bench_fixture ());

  return run_in_task (add_text_lines, gcogen_read_lines (file, NULL, 0));
}

static guint64
run_records (gsize n)
{
  g_autoptr (GFile) file = g_file_new_for_path (bench_fixture ());

  return run_in_task (add_byte_lines, gcogen_read_records (file, (const guint8 *) "", 1, 0));
}

static guint64
run_spawn (gsize n)
{
  g_autoptr (GcogenGenerator) cat =
    gcogen_spawn ((const char *[]) { "cat", bench_fixture (), NULL });

  return run_in_task (add_text_lines, gcogen_read_lines (cat, NULL, 0));
}

typedef struct
{
  gsize n_files;
  guint64 sum;
} Folder;

static gboolean
add_small_files (GcogenCoroutine *co, gpointer data, GError **error)
{
  Folder *folder = data;

  for (gsize i = 0; i < folder->n_files; i++)
    {
      g_autofree char *path = bench_small_file_path (bench_fixture (), i);
      g_autoptr (GFile) file = g_file_new_for_path (path);
      g_autoptr (GcogenGenerator) lines = gcogen_read_lines (file, NULL, 0);
      Job job = { add_text_lines, lines };

      run_job (co, &job, error);
      folder->sum += job.sum;
    }
  return TRUE;
}

static guint64
run_small_files (gsize n)
{
  Folder folder = { n };

  wait_for_task (gcogen_task_spawn (NULL, GCOGEN_FIBER (add_small_files, &folder, NULL)));
  return folder.sum;
}

static guint64
run_small_files_blocking (gsize n)
{
  g_autoptr (GError) error = NULL;
  Folder folder = { n };

  add_small_files (NULL, &folder, &error);
  return folder.sum;
}

static guint64
run_blocking_lines (gsize n)
{
  g_autoptr (GFile) file = g_file_new_for_path (bench_fixture ());
  g_autoptr (GcogenGenerator) lines = gcogen_read_byte_lines (file, 0);
  g_autoptr (GError) error = NULL;
  Job job = { add_byte_lines, lines };

  run_job (NULL, &job, &error);
  return job.sum;
}

static guint64
run_walk (gsize n)
{
  g_autoptr (GFile) root = g_file_new_for_path (bench_fixture ());

  return run_in_task (add_entries, gcogen_walk_tree (root));
}

static const BenchSide sides[] = {
  { "lines-bytes", &bench_lines, run_byte_lines },
  { "lines-text", &bench_lines, run_text_lines },
  { "lines-foreign", &bench_foreign_lines, run_text_lines },
  { "records", &bench_records, run_records },
  { "spawn", &bench_lines, run_spawn },
  { "small-files", &bench_small_files, run_small_files },
  { "small-files-blocking", &bench_small_files, run_small_files_blocking },
  { "lines-blocking", &bench_lines, run_blocking_lines },
  { "walk", &bench_walk, run_walk },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
