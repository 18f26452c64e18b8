/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/read/gcogen-decoder-private.h>
#include <gcogen/sources/read/gcogen-read-batch-private.h>

/* Turns bytes, as they are read, into batches of blocks, records or lines. It does no I/O. */

typedef enum
{
  GCOGEN_SPLIT_BLOCKS,
  GCOGEN_SPLIT_BYTE_LINES,
  GCOGEN_SPLIT_RECORDS,
  GCOGEN_SPLIT_TEXT_LINES,
} GcogenSplitKind;

typedef struct
{
  GcogenSplitKind kind;
  gsize limit;       /* the most bytes in an element */
  char *encoding;    /* of a text; NULL for UTF-8 */
  gboolean replaces; /* whether invalid text becomes U+FFFD */
  GBytes *delimiter; /* of records */

  /* The rest starts as zeros. */
  gsize read_size;
  GString *text; /* the line that has not ended yet, and room to read into */
  GcogenDecoder *decoder;
  guint64 n_lines;
  gboolean has_dropped_bom;
  gboolean is_after_cr;
} GcogenSplitter;

GType gcogen_splitter_get_element_type (const GcogenSplitter *self);

/* Comes first. It fails if the encoding is unknown. */
gboolean gcogen_splitter_open (GcogenSplitter *self, GError **error);

/* Returns where to read to, and in @size how much at most. */
gpointer gcogen_splitter_get_room (GcogenSplitter *self, gsize *size);

/* Takes the bytes that were read there, and fills an empty batch. If the input ends or fails after
 * them, the caller has set the batch's `is_last` or `error`; a fault in the bytes replaces that error.
 * Whatever is split after the end is a new text. */
void gcogen_splitter_split (GcogenSplitter *self, gsize n_read, GcogenReadBatch *batch);

void gcogen_splitter_clear (GcogenSplitter *self);
