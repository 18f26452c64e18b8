/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>

#define GCOGEN_ROW_N_SIZES 64

typedef struct _GcogenRow GcogenRow;

/* An element with its keys, in one piece of memory that never moves. */
struct _GcogenRow
{
  gpointer leaf; /* of the tree that it is in; or, while it is in a queue, the next row */
  GObject *item; /* NULL until it is asked for */
  const GcogenElementType *type; /* NULL in a free place */
  guint64 serial;                /* orders rows that sort alike */
  guint32 hash;                  /* of the key */
  guint32 load;                  /* the last one that gave its key */
  guint32 sort_key_length;
  guint16 slab_offset;
  guint8 has_key;
  guint8 is_removal;

  /* The element, the key and the text of either follow. */
  guint8 sort_key[];
};

/* Rows of about the same size share slabs. A freed row's place is used again, and an empty slab is
 * freed, so memory follows the number of rows. Zeroed, it is ready for use. */
typedef struct
{
  GQueue all; /* the oldest first */
  GQueue with_room[GCOGEN_ROW_N_SIZES];
} GcogenRowSlabs;

/* Moves @element out if it @is_owned, and copies it otherwise. It takes @key, which may be NULL. */
GcogenRow *gcogen_row_new (GcogenRowSlabs *slabs, const GcogenElementType *type, gpointer element,
                           gboolean is_owned, GValue *key, const GString *sort_key);
void gcogen_row_free (GcogenRowSlabs *slabs, GcogenRow *self);

/* Frees a few rows, wherever else they are listed. Returns FALSE once all are freed. */
gboolean gcogen_row_slabs_shrink (GcogenRowSlabs *slabs);

gpointer gcogen_row_get_element (const GcogenRow *self);
const GValue *gcogen_row_get_key (const GcogenRow *self);
