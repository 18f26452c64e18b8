/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

gboolean exceptions_set_up (PyObject *module);

/* If a StopIteration is set, makes it a RuntimeError: as itself, it would end a loop in silence. */
void exception_disguise_stop (void);

/* Turns the exception that is set into an error, and clears it. */
GError *error_from_exception (void);

/* Takes @error and raises it; as itself, if it was made of an exception. Returns NULL. */
PyObject *error_raise (GError *error);

/* Raises G_IO_ERROR_PENDING. Returns NULL. */
PyObject *error_raise_pending (void);
