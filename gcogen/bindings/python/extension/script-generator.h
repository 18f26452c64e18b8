/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "wait.h"

gboolean script_generator_set_up (PyObject *module);

/* Takes the next item of the stream of @generator past C, for the consumer that holds it. That one
 * must first have pulled with `asking` of its Thread set to @generator, and found it cleared: the
 * library then has no element left over, and refuses other consumers.
 *
 * Returns NULL, with no exception, once the stream is over. A pull gives the outcome. */
PyObject *script_generator_step (GcogenGenerator *generator, Thread *thread);

/* A generator has a Cleanup of _cleanup.py if a part of its chain is in Python. */
PyObject *object_peek_cleanup (gpointer object);
void object_set_cleanup (gpointer object, PyObject *cleanup);

/* Raises what a cleanup in the chain of @generator has raised, if anything, in place of the exception
 * that is set. Returns NULL. */
PyObject *generator_raise_cleanup_failure (GcogenGenerator *generator);
