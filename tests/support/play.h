/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "script.h"
#include "waits.h"

/* Producers of every kind that follow a script, so that one test covers them all. */

GcogenBuffer *play_buffer_new (const PlayKind *kind);
GcogenGenerator *play_new (const PlayKind *kind, GType type, const char *script, PlayLog *log);
void play_start (GcogenIter *iter, const PlayKind *kind, GType type, const char *script,
                 PlayLog *log);

/* Adds the test for frames and for fibers, with each buffer that loses nothing. */
void play_add_test (const char *path, void (*test) (const PlayKind *kind));

/* The number that an element stands for. */
int play_value_to_int (const GValue *value);

/* Pull through gcogen_generator_next_async() or its twin. They give -1 at the end or with an error. */
int play_next_async (GcogenGenerator *generator, GCancellable *cancellable, GError **error);
int play_next (GcogenGenerator *generator, GError **error);

/* Runs @func as a task on the thread-default context, and asserts that it succeeds. */
void play_run_task (GcogenBody body);
