/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* The stable ABI of Python 3.11, so that one build serves every later version. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#ifndef DEFINES_PYGOBJECT_API
#define NO_IMPORT_PYGOBJECT
#endif
#include <gcogen/gcogen-bindings.h>
#include <pygobject.h>

/* Unless it says otherwise, a function of this extension needs the interpreter's lock, and fails by
 * returning NULL or FALSE with an exception set. The lock is never held across a call that pulls,
 * closes or drops a generator: another thread may hold a lock of the library and want ours. */

/* For what runs once an element. With its callees inlined, each stage of a chain has branches of its
 * own for the processor to predict. */
#define HOT_PATH __attribute__ ((flatten))

/* Python 3.11 has this function, and the stable ABI has it from 3.12 on. */
PyAPI_FUNC (PyObject *)
  PyObject_Vectorcall (PyObject *callable, PyObject *const *args, size_t nargsf, PyObject *kwnames);

static inline void
py_unref (PyObject *object)
{
  Py_DECREF (object);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, py_unref)

/* A call from C into Python. Python drops objects while an exception is under way, so that is put
 * aside meanwhile. */
typedef struct
{
  PyGILState_STATE lock;
  PyObject *exception;
} Callback;

/* From any thread, with or without the lock. Returns FALSE once the interpreter has ended. */
gboolean callback_enter (Callback *callback);
void callback_leave (Callback *callback);

/* A GDestroyNotify, for any thread. */
void py_unref_from_c (gpointer object);

/* Returns the exception that is set, if any, and clears it. */
PyObject *exception_take (void);

/* Takes @exception (nullable) and sets it as it is. Returns NULL. */
PyObject *exception_restore (PyObject *exception);

/* For the O& of PyArg_ParseTuple(). */
int parse_generator (PyObject *object, GcogenGenerator **generator);
int parse_element_type (PyObject *object, const GcogenElementType **type);
gpointer unwrap_object (PyObject *object, GType type);

/* Takes @object. */
PyObject *wrap_object (gpointer object);

PyTypeObject *add_type (PyObject *module, const char *name, gsize size, PyType_Slot *slots);
void free_instance (gpointer self);
