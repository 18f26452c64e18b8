/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench-owned.h"

#include <string.h>

enum
{
  STRING_LENGTH = 40,
  N_LETTERS = 26,
  MILLION = 1000 * 1000,
};

static char texts[N_LETTERS][STRING_LENGTH + 1];
static GPtrArray *objects;

static char
string_initial (gsize i)
{
  return (char) ('a' + i % N_LETTERS);
}

char *
bench_string_new (gsize i)
{
  return g_strnfill (STRING_LENGTH, string_initial (i));
}

void
bench_strings_set_up (G_GNUC_UNUSED gsize n)
{
  for (gsize i = 0; i < N_LETTERS; i++)
    memset (texts[i], string_initial (i), STRING_LENGTH);
}

const char *
bench_string_lend (gsize i)
{
  return texts[i % N_LETTERS];
}

const char *
bench_short_string_lend (gsize i)
{
  return bench_string_lend (i) + STRING_LENGTH - BENCH_SHORT_STRING_LENGTH;
}

char *
bench_short_string_new (gsize i)
{
  return memcpy (g_malloc (BENCH_SHORT_STRING_LENGTH + 1), bench_short_string_lend (i),
                 BENCH_SHORT_STRING_LENGTH + 1);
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

static guint64
short_strings_expected (gsize n)
{
  return strings_expected (n) - n * (STRING_LENGTH - BENCH_SHORT_STRING_LENGTH);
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
const BenchWorkload bench_short_strings = { "short-strings", MILLION, short_strings_expected,
                                            NULL };
const BenchWorkload bench_objects = { "objects", MILLION, objects_expected, NULL };
const BenchWorkload bench_sorted_rows = { "sorted-rows", 20000, objects_expected, NULL };
