/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Carries a Python exception through C as a GError, and turns it back. */

#include "exceptions.h"

#include "config.h"

#include <glib/gi18n-lib.h>

/* A GLib.Error crosses as the error that it stands for, and PyGObject reduces any error to its domain,
 * code and message. So these also find the exception: once, and until this many newer ones have been
 * raised. */
#define MAX_RECENT 256

typedef struct
{
  PyObject *exception;
  GQuark domain;
  int code;
  guint message_hash;
} Recent;

static Recent recent[MAX_RECENT];
static guint n_raised;
static GQuark domain;
static PyObject *glib_error_class;

/* The private data of an extended error lies before it, as G_DEFINE_EXTENDED_ERROR() has it; that
 * macro cannot give a domain our name. Any thread may copy an error without the interpreter's lock,
 * so the copies share a box with one reference to the exception. */
static PyObject ***
get_box (const GError *error)
{
  return (gpointer) ((const guint8 *) error - 2 * sizeof (gsize));
}

static void
init_error (GError *error)
{
  *get_box (error) = NULL;
}

static void
copy_error (const GError *error, GError *copy)
{
  *get_box (copy) = *get_box (error) != NULL ? g_atomic_rc_box_acquire (*get_box (error)) : NULL;
}

static void
clear_box (gpointer box)
{
  py_unref_from_c (*(PyObject **) box);
}

static void
clear_error (GError *error)
{
  if (*get_box (error) != NULL)
    g_atomic_rc_box_release_full (*get_box (error), clear_box);
}

static char *
describe (PyObject *exception)
{
  g_autoptr (PyObject) name = PyType_GetName (Py_TYPE (exception));
  g_autoptr (PyObject) text = PyObject_Str (exception);
  g_autoptr (PyObject) whole = NULL;
  g_autoptr (PyObject) bytes = NULL;

  if (name != NULL && text != NULL)
    whole = PyUnicode_FromFormat (PyUnicode_GetLength (text) > 0 ? "%U: %U" : "%U", name, text);
  if (whole != NULL)
    bytes = PyUnicode_AsEncodedString (whole, "utf-8", "replace");
  PyErr_Clear ();
  return bytes != NULL ? g_utf8_make_valid (PyBytes_AsString (bytes), PyBytes_Size (bytes))
                       : g_strdup ("An exception in Python");
}

G_NO_INLINE void
exception_disguise_stop (void)
{
  PyObject *stop, *disguise;

  if (!PyErr_ExceptionMatches (PyExc_StopIteration)
      && !PyErr_ExceptionMatches (PyExc_StopAsyncIteration))
    return;

  stop = exception_take ();
  PyErr_Format (PyExc_RuntimeError, "a generator's function raised %R", stop);
  disguise = exception_take ();
  PyException_SetCause (disguise, stop);
  exception_restore (disguise);
}

static void
remember (PyObject *exception, const GError *error)
{
  Recent *slot = &recent[n_raised++ % MAX_RECENT];
  g_autoptr (PyObject) forgotten = slot->exception;

  *slot =
    (Recent) { Py_NewRef (exception), error->domain, error->code, g_str_hash (error->message) };
}

static PyObject *
take_recent (const GError *error)
{
  guint hash = g_str_hash (error->message);

  for (guint age = 1; age <= MAX_RECENT; age++)
    {
      Recent *slot = &recent[(n_raised - age) % MAX_RECENT];

      if (slot->exception != NULL && slot->domain == error->domain && slot->code == error->code
          && slot->message_hash == hash)
        return g_steal_pointer (&slot->exception);
    }
  return NULL;
}

GError *
error_from_exception (void)
{
  g_autoptr (PyObject) exception = NULL;
  GError *error = NULL;

  exception_disguise_stop ();
  exception = exception_take ();
  if (PyErr_GivenExceptionMatches (exception, glib_error_class))
    {
      exception_restore (Py_NewRef (exception));
      pyg_gerror_exception_check (&error);
    }
  if (error == NULL)
    {
      g_autofree char *message = describe (exception);

      error = g_error_new_literal (domain, (int) (n_raised & G_MAXINT), message);
      *get_box (error) = g_atomic_rc_box_dup (sizeof (PyObject *), &exception);
      Py_INCREF (exception);
    }
  remember (exception, error);
  return error;
}

G_NO_INLINE PyObject *
error_raise (GError *error)
{
  PyObject *exception = take_recent (error);

  if (exception == NULL && error->domain == domain && *get_box (error) != NULL)
    exception = Py_NewRef (**get_box (error));
  if (exception == NULL)
    pyg_error_check (&error);
  g_clear_error (&error);
  return exception_restore (exception);
}

PyObject *
error_raise_pending (void)
{
  return error_raise (
    g_error_new_literal (G_IO_ERROR, G_IO_ERROR_PENDING,
                         _("The generator has another consumer, or is pulling from itself")));
}

static PyObject *
take_exception (PyObject *module, PyObject *args)
{
  const char *name;
  GError error;
  PyObject *exception;

  if (!PyArg_ParseTuple (args, "sis", &name, &error.code, &error.message))
    return NULL;
  error.domain = g_quark_try_string (name);
  exception = take_recent (&error);
  return exception != NULL ? exception : Py_NewRef (Py_None);
}

gboolean
exceptions_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "take_exception", take_exception, METH_VARARGS,
      "Gives the exception that a GLib.Error with this domain, code and message stands for, or None." },
    { NULL },
  };
  g_autoptr (PyObject) glib = PyImport_ImportModule ("gi.repository.GLib");

  domain = g_error_domain_register_static ("gcogen-python-error-quark", sizeof (PyObject **),
                                           init_error, copy_error, clear_error);
  glib_error_class = glib != NULL ? PyObject_GetAttrString (glib, "Error") : NULL;
  return glib_error_class != NULL && PyModule_AddFunctions (module, functions) == 0;
}
