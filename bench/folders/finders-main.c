/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole processes that print the paths below a folder, into a pipe. */

#include <bench-files.h>
#include <gio/gio.h>
#include <string.h>

/* Only fd marks a folder, with a slash. In the workload they are the children of the root. */
static guint64
add_paths (char *output)
{
  gsize root_length = strlen (bench_fixture ());
  guint64 sum = 0;

  for (char *end; (end = strchr (output, '\n')) != NULL; output = end + 1)
    {
      const char *slash;

      *(end[-1] == '/' ? end - 1 : end) = '\0';
      slash = strrchr (output, '/');
      sum += bench_entry_checksum (slash + 1, slash == output + root_length);
    }
  return sum;
}

static guint64
run_finder (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) finder = g_subprocess_newv (argv, G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error);
  char text[64 * 1024 + 1];
  gsize length = 0;
  guint64 sum = 0;
  gssize n_read;

  bench_check (error);
  while ((n_read = g_input_stream_read (g_subprocess_get_stdout_pipe (finder), text + length,
                                        sizeof text - 1 - length, NULL, &error))
         > 0)
    {
      gsize n_whole = length += n_read;

      text[length] = '\0';
      while (n_whole > 0 && text[n_whole - 1] != '\n')
        n_whole--;
      sum += add_paths (text);
      length -= n_whole;
      memmove (text, text + n_whole, length);
    }
  bench_check (error);
  g_subprocess_wait_check (finder, NULL, &error);
  bench_check (error);
  return sum;
}

static guint64
run_example (gsize n)
{
  return run_finder ((const char *[]) { BENCH_FIND, bench_fixture (), NULL });
}

static guint64
run_fdfind (gsize n)
{
  return run_finder ((const char *[]) { BENCH_FDFIND, "-u", ".", bench_fixture (), NULL });
}

static const BenchSide sides[] = {
  { "example", &bench_walk, run_example },
  { "fdfind", &bench_walk, run_fdfind },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
