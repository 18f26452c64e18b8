/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/read/gcogen-batch-private.h>

/* Turns bytes, as they are read, into batches of blocks or lines. It does no I/O. */

typedef enum
{
  GCOGEN_CUT_BLOCKS,
  GCOGEN_CUT_BYTE_LINES,
  GCOGEN_CUT_TEXT_LINES,
} GcogenCut;

typedef struct
{
  GcogenCut cut;
  gsize limit;    /* the most bytes in an element */
  char *encoding; /* NULL for UTF-8 */

  /* The rest starts as zeros. */
  gsize read_size;
  char *text; /* the line that has not ended yet, and room to read into */
  gsize length;
  gsize capacity;
  guint64 n_lines;
  gboolean has_dropped_bom;
  gboolean is_after_cr;
  GConverter *converter;
  GByteArray *encoded; /* a character that has not ended yet, and room to read into */
  gsize n_encoded;
} GcogenCutter;

GType gcogen_cutter_get_element_type (const GcogenCutter *self);

/* Comes first. It fails if the encoding is unknown. */
gboolean gcogen_cutter_open (GcogenCutter *self, GError **error);

/* Returns where to read to, and in @size how much at most. */
gpointer gcogen_cutter_get_room (GcogenCutter *self, gsize *size);

/* Takes the bytes that were read there, or 0 for the end, and fills an empty batch. */
void gcogen_cutter_cut (GcogenCutter *self, gsize n_read, GcogenBatch *batch);

void gcogen_cutter_clear (GcogenCutter *self);
