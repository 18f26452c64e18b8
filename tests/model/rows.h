/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "lists.h"

/* An element is a number, or its digits: a rank, a key, and a detail that is 9 for "remove". */
#define ROW(rank, key, detail) ((rank) * G_GINT64_CONSTANT (10000000) + (key) * 10 + (detail))
#define RANK_OF(row) ((row) / 10000000)
#define KEY_OF(row) ((row) / 10 % 1000000)
#define REMOVAL 9
#define IS_REMOVAL(row) ((row) % 10 == REMOVAL)

static inline gint64
read_row (const GValue *value)
{
  return G_VALUE_HOLDS_STRING (value) ? g_ascii_strtoll (g_value_get_string (value), NULL, 10)
                                      : g_value_get_int64 (value);
}

static inline gint64
read_item (gpointer item)
{
  return read_row (gcogen_item_get_value (item));
}

static inline void
get_key (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_int64 (reply, KEY_OF (read_row (value)));
}

static inline void
get_rank (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_int64 (reply, RANK_OF (read_row (value)));
}

static inline void
find_removal (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_boolean (reply, IS_REMOVAL (read_row (value)));
}

static inline int
compare_ranks (const GValue *first, const GValue *second, gpointer data)
{
  return (int) (RANK_OF (read_row (first)) - RANK_OF (read_row (second)));
}

static inline void
follow_items (GListModel *list, guint position, guint n_removed, guint n_added, GPtrArray *items)
{
  g_assert_cmpuint (n_removed + n_added, >, 0);
  g_assert_cmpuint (position + n_removed, <=, items->len);
  g_ptr_array_remove_range (items, position, n_removed);
  for (guint i = position; i < position + n_added; i++)
    g_ptr_array_insert (items, (int) i, g_list_model_get_item (list, i));
  g_assert_cmpuint (g_list_model_get_n_items (list), ==, items->len);
}

/* Returns the items of an empty model from now on, as its signals alone tell them. */
static inline GPtrArray *
follow (GcogenListModel *model)
{
  GPtrArray *items = g_ptr_array_new_with_free_func (g_object_unref);

  g_signal_connect_after (model, "items-changed", G_CALLBACK (follow_items), items);
  return items;
}

static inline void
assert_same_items (GcogenListModel *model, const GPtrArray *items)
{
  for (guint i = 0; i <= items->len; i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (G_LIST_MODEL (model), i);

      g_assert_true (item == (i < items->len ? items->pdata[i] : NULL));
    }
}
