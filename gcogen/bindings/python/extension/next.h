/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

typedef struct
{
  /* Gives the result; or NULL, with an exception or with a coroutine that does the rest. */
  PyObject *(*begin) (PyObject *owner, PyObject **coroutine);
  /* That coroutine is over, or has been dropped. */
  void (*end) (PyObject *owner);
} NextFuncs;

gboolean next_set_up (PyObject *module);

PyObject *next_new (const NextFuncs *funcs, PyObject *owner);
