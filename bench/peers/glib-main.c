/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "glib-sides.h"

#include <bench-echo.h>
#include <bench-files.h>
#include <bench-ints.h>
#include <bench-owned.h>

#define SPLICE_LENGTH 200

static GListStore *store;

static guint64
run_list_store (gsize n)
{
  GObject **objects = bench_objects_array ();
  guint64 count = 0;

  store = g_list_store_new (G_TYPE_OBJECT);
  bench_objects_listen (G_LIST_MODEL (store), &count);
  for (gsize i = 0; i < n; i += SPLICE_LENGTH)
    g_list_store_splice (store, i, 0, (gpointer *) objects + i, MIN (SPLICE_LENGTH, n - i));
  return count;
}

static void
tear_down_list_store (void)
{
  g_clear_object (&store);
}

static const BenchSide sides[] = {
  { "task", &bench_ints, run_task },
  { "async-queue", &bench_ints, run_async_queue },
  { "string-queue", &bench_strings, run_string_queue, bench_strings_set_up },
  { "invoke", &bench_strings, run_invoke },
  { "getline", &bench_lines, run_getline },
  { "getline-foreign", &bench_foreign_lines, run_getline },
  { "getline-files", &bench_small_files, run_getline_on_files },
  { "getdelim", &bench_records, run_getdelim },
  { "subprocess", &bench_lines, run_subprocess },
  { "read-line", &bench_lines, run_read_line },
  { "enumerate", &bench_walk, run_enumerate },
  { "echo-1000", &bench_echo, run_echo, set_up_echo, tear_down_echo },
  { "list-store", &bench_objects, run_list_store, bench_objects_set_up, tear_down_list_store },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
