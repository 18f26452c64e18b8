/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

/* Makes an object that Python owns of a borrowed element. */
typedef PyObject *(*ElementReader) (const GcogenElementType *type, gconstpointer element);

gboolean elements_set_up (PyObject *module);

ElementReader element_get_reader (const GcogenElementType *type);

PyObject *element_read_list (GType gtype, const guint8 *elements, gsize n_elements);

/* Makes an owned element at @element. Unless it is @lenient, a string must be valid UTF-8. */
gboolean element_from_object (const GcogenElementType *type, PyObject *object, gboolean lenient,
                              gpointer element);

/* What @object is once it has been an element of @type. */
PyObject *element_coerce (const GcogenElementType *type, PyObject *object);

/* @object, or a copy if PyGObject has only borrowed it from a GValue. */
PyObject *element_keep (PyObject *object);
