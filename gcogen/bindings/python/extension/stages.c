/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stages that most elements pass through. Each does what a short generator in _stages.py would,
 * at the cost of Python's built-in map(). */

#include "stages.h"

#include "cursor.h"
#include "exceptions.h"

/* A longer sequence has to look at the time slice as it goes. */
#define SHORT_SEQUENCE 1024

typedef struct
{
  PyObject base;
  Cursor *source;
  PyObject *function;
  PyObject *helper; /* a function for the rare results, which each stage explains */
  PyObject *inner;  /* the iterator that a flat map is reading */
  guint64 count;
} Stage;

static PyTypeObject *coroutine_type;

/* Takes @element. */
static inline PyObject *
call (PyObject *function, PyObject *element)
{
  PyObject *result = PyObject_Vectorcall (function, &element, 1, NULL);

  Py_DECREF (element);
  if (G_UNLIKELY (result == NULL))
    exception_disguise_stop ();
  return result;
}

/* The helper refuses a coroutine. */
HOT_PATH static PyObject *
map_next (Stage *self)
{
  PyObject *item = cursor_next (self->source);

  if (G_UNLIKELY (item == NULL || is_wait (item)))
    return item;
  item = call (self->function, item);
  return item != NULL && Py_IS_TYPE (item, coroutine_type) ? call (self->helper, item) : item;
}

/* The helper refuses an awaitable. */
HOT_PATH static PyObject *
filter_next (Stage *self)
{
  PyObject *item;

  while ((item = cursor_next (self->source)) != NULL && !is_wait (item))
    {
      PyObject *answer = call (self->function, Py_NewRef (item));
      int passes = answer == Py_True;

      if (G_UNLIKELY (answer != Py_True && answer != Py_False))
        {
          if (answer != NULL && PyType_GetSlot (Py_TYPE (answer), Py_am_await) != NULL)
            answer = call (self->helper, answer);
          passes = answer != NULL ? PyObject_IsTrue (answer) : -1;
        }
      Py_XDECREF (answer);
      if (passes > 0)
        break;
      Py_DECREF (item);
      if (passes < 0)
        return NULL;
    }
  return item;
}

HOT_PATH static PyObject *
take_next (Stage *self)
{
  PyObject *item = self->count > 0 ? cursor_next (self->source) : NULL;

  self->count -= item != NULL && !is_wait (item);
  return item;
}

static gboolean
is_short_sequence (PyObject *object)
{
  return (PyList_CheckExact (object) || PyTuple_CheckExact (object))
         && Py_SIZE (object) <= SHORT_SEQUENCE;
}

/* The helper makes a stream of anything but a short sequence. */
HOT_PATH static PyObject *
flat_map_next (Stage *self)
{
  for (;;)
    {
      PyObject *item = self->inner != NULL ? PyIter_Next (self->inner) : NULL;

      if (G_LIKELY (item != NULL) || PyErr_Occurred () != NULL)
        return item;
      Py_CLEAR (self->inner);

      item = cursor_next (self->source);
      if (item == NULL || is_wait (item) || (item = call (self->function, item)) == NULL)
        return item;
      if (!is_short_sequence (item) && (item = call (self->helper, item)) == NULL)
        return NULL;
      self->inner = PyObject_GetIter (item);
      Py_DECREF (item);
    }
}

static PyObject *
stage_construct (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *source, *argument, *helper = NULL;
  Stage *self;

  if (!PyArg_ParseTuple (args, "O!O|O", cursor_type, &source, &argument, &helper)
      || (self = (Stage *) PyType_GenericAlloc (type, 0)) == NULL)
    return NULL;
  self->source = (Cursor *) Py_NewRef (source);
  self->function = Py_NewRef (argument);
  self->helper = Py_NewRef (helper != NULL ? helper : Py_None);
  self->count = PyLong_Check (argument) ? PyLong_AsUnsignedLongLongMask (argument) : 0;
  return &self->base;
}

static int
stage_traverse (Stage *self, visitproc visit, void *arg)
{
  Py_VISIT ((PyObject *) self->source);
  Py_VISIT (self->function);
  Py_VISIT (self->helper);
  Py_VISIT (self->inner);
  return 0;
}

static void
stage_dealloc (Stage *self)
{
  PyObject_GC_UnTrack (self);
  Py_XDECREF (self->inner);
  Py_DECREF (self->helper);
  Py_DECREF (self->function);
  Py_DECREF (&self->source->base);
  free_instance (self);
}

static gboolean
add_stage (PyObject *module, const char *name, const char *doc, PyObject *(*next) (Stage *self))
{
  PyType_Slot slots[] = {
    { Py_tp_doc, (void *) doc },
    { Py_tp_new, stage_construct },
    { Py_tp_dealloc, stage_dealloc },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, next },
    { Py_tp_traverse, stage_traverse },
    { 0 },
  };

  return add_type (module, name, sizeof (Stage), slots) != NULL;
}

gboolean
stages_set_up (PyObject *module)
{
  g_autoptr (PyObject) types = PyImport_ImportModule ("types");

  coroutine_type =
    types != NULL ? (PyTypeObject *) PyObject_GetAttrString (types, "CoroutineType") : NULL;
  return coroutine_type != NULL
         && add_stage (module, "gi.overrides._gi_gcogen.Map", "Map(cursor, function, check_result)",
                       map_next)
         && add_stage (module, "gi.overrides._gi_gcogen.Filter",
                       "Filter(cursor, predicate, is_true)", filter_next)
         && add_stage (module, "gi.overrides._gi_gcogen.Take", "Take(cursor, count)", take_next)
         && add_stage (module, "gi.overrides._gi_gcogen.FlatMap",
                       "FlatMap(cursor, function, read_inner)", flat_map_next);
}
