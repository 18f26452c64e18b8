/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/model/rows/gcogen-row-index-private.h>
#include <gcogen/operators/gcogen-key-private.h>

static guint
hash_row (gconstpointer row)
{
  return ((const GcogenRow *) row)->hash;
}

static gboolean
have_same_key (gconstpointer row, gconstpointer other)
{
  return row == other || gcogen_key_equal (gcogen_row_get_key (row), gcogen_row_get_key (other));
}

static GHashTable **
get_table (GcogenRowIndex *self, const GcogenRow *row)
{
  return &self->tables[(row->hash * 0x9e3779b1U) >> 24];
}

GcogenRow *
gcogen_row_index_find (GcogenRowIndex *self, const GcogenRow *row)
{
  GHashTable *table = *get_table (self, row);

  return table != NULL ? g_hash_table_lookup (table, row) : NULL;
}

void
gcogen_row_index_add (GcogenRowIndex *self, GcogenRow *row)
{
  GHashTable **table = get_table (self, row);

  if (*table == NULL)
    {
      *table = g_hash_table_new (hash_row, have_same_key);
      self->n_tables++;
    }
  g_hash_table_add (*table, row);
}

static void
free_table (GcogenRowIndex *self, GHashTable **table)
{
  g_clear_pointer (table, g_hash_table_unref);
  self->n_tables--;
}

void
gcogen_row_index_remove (GcogenRowIndex *self, GcogenRow *row)
{
  GHashTable **table = get_table (self, row);

  g_hash_table_remove (*table, row);
  if (g_hash_table_size (*table) == 0)
    free_table (self, table);
}

gboolean
gcogen_row_index_shrink (GcogenRowIndex *self)
{
  GHashTable **table = self->tables;

  if (self->n_tables == 0)
    return FALSE;
  while (*table == NULL)
    table++;
  free_table (self, table);
  return TRUE;
}
