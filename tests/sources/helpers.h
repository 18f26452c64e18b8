/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/waits.h"

#include <gcogen/gcogen.h>

/* A blocking pull reads by itself, and an asynchronous one has a worker read. */
typedef enum
{
  PULL_BLOCKING,
  PULL_ASYNC,
} PullMode;

/* Adds PATH/blocking and PATH/async. Each runs in a new, empty working folder, and must leave no
 * descriptor open. */
void add_in_both_modes (const char *path, void (*test) (PullMode mode));

/* Calls @func for each element, and then closes and unrefs @generator. */
void drain (GcogenGenerator *generator, PullMode mode, GcogenForeachFunc func, gpointer data,
            GError **error);

/* The same for strings, views, bytes and numbers, which it joins with @end after each. */
GString *join (GcogenGenerator *generator, PullMode mode, char end, GError **error);

/* Asserts that @generator gives @expected, with a bar after each element, and ends. */
void assert_gives (GcogenGenerator *generator, PullMode mode, const char *expected);

/* The same, but it must then fail with a message that matches @pattern. */
void assert_fails (GcogenGenerator *generator, PullMode mode, const char *expected,
                   GIOErrorEnum code, const char *pattern);

/* Starts an asynchronous pull that must stay pending, and cancels it. */
void pull_and_cancel (GcogenGenerator *generator);

void close_async_and_wait (GcogenGenerator *generator);

/* Runs a shell command that must succeed, and returns its output. */
GString *shell_output (const char *command);
void shell (const char *command);

/* Counts those that lead below the working folder. */
guint count_open_files (void);
