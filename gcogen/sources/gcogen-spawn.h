/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GcogenSpawnFlags:
 * @GCOGEN_SPAWN_NONE: give the bytes of the standard output
 * @GCOGEN_SPAWN_BOTH_STREAMS: give the lines of the standard output and the standard error, each as a
 *   #GcogenOutputLine
 *
 * What gcogen_spawn_full() gives.
 *
 * Since: 1.1
 */
typedef enum /*< flags >*/
{
  GCOGEN_SPAWN_NONE = 0,
  GCOGEN_SPAWN_BOTH_STREAMS = 1 << 0,
} GcogenSpawnFlags;

#define GCOGEN_TYPE_OUTPUT_LINE (gcogen_output_line_get_type ())

typedef struct _GcogenOutputLine GcogenOutputLine;

/**
 * GcogenOutputLine:
 * @is_stderr: whether it comes from the standard error, and not the standard output
 * @text: valid UTF-8, without the end of the line
 *
 * A line that a command has written. As an element it is a boxed pointer. It never changes, so any
 * thread may use it.
 *
 * Since: 1.1
 */
struct _GcogenOutputLine
{
  gboolean is_stderr;
  const char *text;
};

GCOGEN_AVAILABLE_IN_1_1
GType gcogen_output_line_get_type (void) G_GNUC_CONST;

GCOGEN_AVAILABLE_IN_1_1
gboolean gcogen_output_line_get_is_stderr (const GcogenOutputLine *self);

GCOGEN_AVAILABLE_IN_1_1
const char *gcogen_output_line_get_text (const GcogenOutputLine *self);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_spawn (const char *const *argv);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_spawn_full (const char *const *argv, const char *cwd,
                                    const char *const *envp, GcogenSpawnFlags flags,
                                    const int *ok_codes, gsize n_ok_codes);

G_END_DECLS
