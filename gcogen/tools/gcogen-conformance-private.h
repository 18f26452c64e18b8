/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* The rules that every buffer and every scheduler must keep. They use the public API alone. */

/* Makes what is to be checked. A scheduler ignores @capacity. */
typedef gpointer (*GcogenSubjectFunc) (gconstpointer data, guint capacity, GError **error);

typedef struct
{
  GcogenSubjectFunc make;
  gconstpointer data;
  guint32 seed;
} GcogenSubject;

/* A check that fails leaks what it had made, since a broken plugin may still point to it. */
typedef struct
{
  const char *name;
  gboolean (*check) (const GcogenSubject *subject, GError **error);
} GcogenConformanceRule;

/* Each ends with a rule that has no name. */
extern const GcogenConformanceRule gcogen_buffer_rules[];
extern const GcogenConformanceRule gcogen_scheduler_rules[];

/* These take the name of a plugin as their data. */
gpointer gcogen_subject_make_buffer (gconstpointer name, guint capacity, GError **error);
gpointer gcogen_subject_make_scheduler (gconstpointer name, guint capacity, GError **error);

/* Leaves a check, which has a parameter named `error`, unless @condition holds. */
#define GCOGEN_REQUIRE(condition, ...)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (!(condition))                                                                              \
      {                                                                                            \
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, __VA_ARGS__);                           \
        return FALSE;                                                                              \
      }                                                                                            \
  }                                                                                                \
  G_STMT_END
