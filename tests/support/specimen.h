/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* Elements of every kind, each of which stands for a number. Those that own something are counted,
 * except strings and views, which are left to the leak checker. */

#define SPECIMEN_N_TYPES 11

/* The macros that yield and pull need a C type of the element's size. */
/* clang-format off */
#define SPECIMEN_EACH_SIZE(DO, ...)                                                                \
  DO (4, __VA_ARGS__) DO (8, __VA_ARGS__) DO (12, __VA_ARGS__)                                     \
  DO (16, __VA_ARGS__) DO (20, __VA_ARGS__) DO (24, __VA_ARGS__)
/* clang-format on */
#define SPECIMEN_DEFINE_SIZE(size, ...)                                                            \
  typedef struct                                                                                   \
  {                                                                                                \
    guint32 words[size / 4];                                                                       \
  } Specimen##size;
SPECIMEN_EACH_SIZE (SPECIMEN_DEFINE_SIZE, )

GType specimen_get_type (guint index);

/* Puts an owned element in @element. */
void specimen_make (GType type, int number, gpointer element);

/* These fail on one that has been freed or overwritten. */
int specimen_to_int (GType type, gconstpointer element);
int specimen_value_to_int (const GValue *value);

/* gcogen_iter_next() if @n_elements is NULL, and gcogen_iter_next_batch() otherwise. */
gconstpointer specimen_pull (GcogenIter *iter, const GcogenElementType *type, gsize *n_elements,
                             GError **error);

/* Counts @object (nullable) too, until it is finalized, and returns it. */
gpointer specimen_track (gpointer object);

/* The stage is notified when this gets to 0. */
int specimen_count_live (void);
