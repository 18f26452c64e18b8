/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Entering Python from C, and passing objects between the two. */

#include "interpreter.h"

/* Runs as a thread of the library ends. Python has usually forgotten by then whose state this is, and
 * gives the thread another to run the finalizers with. */
static void
free_thread_state (gpointer state)
{
  PyGILState_STATE lock;

  if (!Py_IsInitialized ())
    return;

  lock = PyGILState_Ensure ();
  if (PyThreadState_Get () == state)
    {
      PyGILState_Release (PyGILState_LOCKED);
      PyGILState_Release (lock);
      return;
    }
  PyThreadState_Clear (state);
  PyGILState_Release (lock);
  PyThreadState_Delete (state);
}

static GPrivate thread_state = G_PRIVATE_INIT (free_thread_state);

gboolean
callback_enter (Callback *callback)
{
  gboolean is_new_thread = PyGILState_GetThisThreadState () == NULL;

  /* While Python ends, its own thread still drops generators, whose cleanups are to run. */
  if (G_UNLIKELY (!Py_IsInitialized ()) && (is_new_thread || g_private_get (&thread_state) != NULL))
    return FALSE;

  callback->lock = PyGILState_Ensure ();
  /* Python would discard the state after each call, and every threading.local with it. */
  if (G_UNLIKELY (is_new_thread))
    {
      PyGILState_Ensure ();
      g_private_set (&thread_state, PyThreadState_Get ());
    }
  callback->exception = exception_take ();
  return TRUE;
}

void
callback_leave (Callback *callback)
{
  if (G_UNLIKELY (PyErr_Occurred () != NULL))
    PyErr_WriteUnraisable (NULL);
  exception_restore (callback->exception);
  PyGILState_Release (callback->lock);
}

void
py_unref_from_c (gpointer object)
{
  Callback callback;

  if (object == NULL || !callback_enter (&callback))
    return;
  Py_DECREF ((PyObject *) object);
  callback_leave (&callback);
}

PyObject *
exception_take (void)
{
  PyObject *type, *exception, *traceback;

  if (G_LIKELY (PyErr_Occurred () == NULL))
    return NULL;

  PyErr_Fetch (&type, &exception, &traceback);
  PyErr_NormalizeException (&type, &exception, &traceback);
  if (traceback != NULL)
    PyException_SetTraceback (exception, traceback);
  Py_XDECREF (traceback);
  Py_XDECREF (type);
  return exception;
}

PyObject *
exception_restore (PyObject *exception)
{
  if (exception != NULL)
    PyErr_Restore (PyObject_Type (exception), exception, PyException_GetTraceback (exception));
  return NULL;
}

gpointer
unwrap_object (PyObject *object, GType type)
{
  if (pygobject_check (object, &PyGObject_Type)
      && G_TYPE_CHECK_INSTANCE_TYPE (pygobject_get (object), type))
    return pygobject_get (object);
  return PyErr_Format (PyExc_TypeError, "%R is not a %s", object, g_type_name (type));
}

PyObject *
wrap_object (gpointer object)
{
  PyObject *wrapper = pygobject_new (object);

  g_object_unref (object);
  return wrapper;
}

int
parse_generator (PyObject *object, GcogenGenerator **generator)
{
  *generator = unwrap_object (object, GCOGEN_TYPE_GENERATOR);
  return *generator != NULL;
}

int
parse_element_type (PyObject *object, const GcogenElementType **type)
{
  GType gtype = pyg_type_from_object (object);

  if (gtype == G_TYPE_INVALID)
    return FALSE;
  *type = gcogen_element_type_get (gtype);
  if (*type == NULL)
    PyErr_Format (PyExc_TypeError, "elements cannot be of type %s", g_type_name (gtype));
  return *type != NULL;
}

PyTypeObject *
add_type (PyObject *module, const char *name, gsize size, PyType_Slot *slots)
{
  PyType_Spec spec = { name, (int) size, 0, Py_TPFLAGS_DISALLOW_INSTANTIATION, slots };
  PyTypeObject *type;

  for (const PyType_Slot *slot = slots; slot->slot != 0; slot++)
    if (slot->slot == Py_tp_new)
      spec.flags &= ~Py_TPFLAGS_DISALLOW_INSTANTIATION;
    else if (slot->slot == Py_tp_traverse)
      spec.flags |= Py_TPFLAGS_HAVE_GC;
  type = (PyTypeObject *) PyType_FromSpec (&spec);
  return type != NULL && PyModule_AddType (module, type) == 0 ? type : NULL;
}

void
free_instance (gpointer self)
{
  PyTypeObject *type = Py_TYPE ((PyObject *) self);

  ((freefunc) PyType_GetSlot (type, Py_tp_free)) (self);
  Py_DECREF ((PyObject *) type);
}
