/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench-owned.h"

#include <string.h>

enum
{
  STRING_LENGTH = 40,
  MILLION = 1000 * 1000,
};

static GPtrArray *objects;

static char
string_initial (gsize i)
{
  return (char) ('a' + i % 26);
}

char *
bench_string_new (gsize i)
{
  return g_strnfill (STRING_LENGTH, string_initial (i));
}

guint64
bench_string_checksum (const char *string)
{
  return strlen (string) + (guchar) string[0];
}

static guint64
strings_expected (gsize n)
{
  guint64 sum = 0;

  for (gsize i = 0; i < n; i++)
    sum += STRING_LENGTH + (guchar) string_initial (i);
  return sum;
}

void
bench_objects_set_up (gsize n)
{
  if (objects == NULL)
    objects = g_ptr_array_new ();
  while (objects->len < n)
    g_ptr_array_add (objects, g_object_new (G_TYPE_OBJECT, NULL));
}

GObject **
bench_objects_array (void)
{
  return (GObject **) objects->pdata;
}

static void
count_added (guint64 *count, G_GNUC_UNUSED guint position, G_GNUC_UNUSED guint removed, guint added)
{
  *count += added;
}

void
bench_objects_listen (GListModel *model, guint64 *count)
{
  g_signal_connect_swapped (model, "items-changed", G_CALLBACK (count_added), count);
}

static guint64
objects_expected (gsize n)
{
  return n;
}

const BenchWorkload bench_strings = { "strings", MILLION, strings_expected, NULL };
const BenchWorkload bench_objects = { "objects", MILLION, objects_expected, NULL };
