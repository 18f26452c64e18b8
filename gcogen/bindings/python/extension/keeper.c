/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "keeper.h"

struct _Keeper
{
  PyObject base;
  GcogenGenerator *generator; /* NULL once that has let go of this */
  GWeakRef weak;
  TraverseFunc traverse;
  PyObject *callback; /* (nullable): a weak reference to a function that only the generator has */
  Hold *sources;
  gsize n_sources;

  int n_references; /* that holds stand for */
  guint n_readers;  /* the generators that have this one as a source */

  /* The passes of a collection must agree, whatever other threads do to the generator meanwhile. */
  guint64 judged_in;
  gboolean is_claimed;
};

static PyTypeObject *keeper_type;
static GQuark keeper_quark;
static PyObject *garbage; /* gc.garbage */
static traverseproc traverse_object;

/* The number of the one that is under way, or 0. Python's last collections call no callbacks. */
static guint64 collection;

static Keeper *
get_keeper (GObject *object)
{
  return g_object_get_qdata (object, keeper_quark);
}

void
hold_init (Hold *self, PyObject *wrapper)
{
  Keeper *keeper = get_keeper (pygobject_get (wrapper));

  *self = (Hold) { NULL };
  if (keeper != NULL)
    *self = (Hold) { Py_NewRef (wrapper), (Keeper *) Py_NewRef (&keeper->base) };
  hold_count (self, 1);
}

void
hold_count (Hold *self, int n_references)
{
  if (self->keeper != NULL)
    self->keeper->n_references += n_references;
}

void
hold_clear (Hold *self)
{
  hold_count (self, -1);
  Py_XDECREF ((PyObject *) g_steal_pointer (&self->keeper));
  Py_CLEAR (self->wrapper);
}

int
hold_traverse (Hold *self, visitproc visit, void *arg)
{
  Py_VISIT (self->wrapper);
  Py_VISIT ((PyObject *) self->keeper);
  return 0;
}

static void
drop_sources (Keeper *self)
{
  while (self->n_sources > 0)
    {
      Hold hold = self->sources[--self->n_sources];

      hold.keeper->n_readers--;
      hold_clear (&hold);
    }
}

static void
disown (gpointer data)
{
  Keeper *self = data;
  Callback callback;

  if (!callback_enter (&callback))
    return;
  self->generator = NULL;
  drop_sources (self);
  Py_DECREF (&self->base);
  callback_leave (&callback);
}

Keeper *
keeper_add (GcogenGenerator *generator, TraverseFunc traverse, PyObject *sources)
{
  Keeper *self = (Keeper *) PyType_GenericAlloc (keeper_type, 0);

  if (self == NULL)
    return NULL;
  self->generator = generator;
  self->traverse = traverse;
  g_weak_ref_init (&self->weak, generator);

  self->sources = g_new (Hold, PyTuple_Size (sources));
  for (Py_ssize_t i = 0; i < PyTuple_Size (sources); i++)
    {
      Hold *hold = &self->sources[self->n_sources];

      hold_init (hold, PyTuple_GetItem (sources, i));
      if (hold->keeper == NULL)
        continue;
      hold->keeper->n_readers++;
      self->n_sources++;
    }
  g_object_set_qdata_full (G_OBJECT (generator), keeper_quark, self, disown);
  return self;
}

void
keeper_remove (GcogenGenerator *generator)
{
  g_object_set_qdata (G_OBJECT (generator), keeper_quark, NULL);
}

static int
keeper_traverse (Keeper *self, visitproc visit, void *arg)
{
  g_autoptr (PyObject) callback = NULL;
  int stop = 0;

  if (self->generator == NULL)
    return 0;
  if (self->callback != NULL)
    callback = PyObject_CallNoArgs (self->callback);
  Py_VISIT (callback);
  for (gsize i = 0; i < self->n_sources && stop == 0; i++)
    stop = hold_traverse (&self->sources[i], visit, arg);
  return stop != 0 || self->traverse == NULL ? stop : self->traverse (self->generator, visit, arg);
}

static void
keeper_dealloc (Keeper *self)
{
  PyObject_GC_UnTrack (self);
  Py_XDECREF (self->callback);
  g_weak_ref_clear (&self->weak);
  g_free (self->sources);
  free_instance (self);
}

/* The collector puts an unreachable object that has this slot in gc.garbage. It finalizes and clears
 * nothing that such an object refers to, and never calls the slot. */
static void
keeper_del (PyObject *self)
{
  g_assert_not_reached ();
}

static int
wrapper_traverse (PyObject *wrapper, visitproc visit, void *arg)
{
  GObject *object = pygobject_get (wrapper);
  Keeper *keeper = object != NULL && collection != 0 ? get_keeper (object) : NULL;

  if (keeper != NULL && keeper->judged_in != collection)
    {
      keeper->judged_in = collection;
      keeper->is_claimed = g_atomic_int_get (&object->ref_count) == 1 + keeper->n_references;
    }
  if (keeper != NULL && keeper->is_claimed)
    Py_VISIT (&keeper->base);
  return traverse_object (wrapper, visit, arg);
}

void
keepers_begin_collection (void)
{
  static guint64 n_collections;

  collection = ++n_collections;
}

GPtrArray *
keepers_end_collection (void)
{
  g_autoptr (GPtrArray) last = NULL;
  GPtrArray *generators;

  collection = 0;
  if (PyList_Size (garbage) == 0)
    return NULL;

  last = g_ptr_array_new_with_free_func ((GDestroyNotify) py_unref);
  generators = g_ptr_array_new_with_free_func (g_object_unref);
  for (Py_ssize_t i = PyList_Size (garbage) - 1; i >= 0; i--)
    {
      PyObject *item = PyList_GetItem (garbage, i);

      if (!Py_IS_TYPE (item, keeper_type))
        continue;
      if (((Keeper *) item)->n_readers == 0)
        g_ptr_array_add (last, Py_NewRef (item));
      PyList_SetSlice (garbage, i, i + 1, NULL);
    }

  for (guint i = 0; i < last->len; i++)
    {
      Keeper *keeper = last->pdata[i];
      GcogenGenerator *generator = g_weak_ref_get (&keeper->weak);

      if (generator != NULL)
        g_ptr_array_add (generators, generator);
      drop_sources (keeper);
    }
  return generators;
}

static PyObject *
show_to_collector (PyObject *module, PyObject *args)
{
  PyObject *sources, *callback;
  GcogenGenerator *generator, *source;
  gboolean is_needed;
  Keeper *self;

  if (!PyArg_ParseTuple (args, "O&O!O", parse_generator, &generator, &PyTuple_Type, &sources,
                         &callback))
    return NULL;

  is_needed = callback != Py_None;
  for (Py_ssize_t i = 0; i < PyTuple_Size (sources); i++)
    if (parse_generator (PyTuple_GetItem (sources, i), &source))
      is_needed |= get_keeper (G_OBJECT (source)) != NULL;
    else
      return NULL;
  if (!is_needed)
    Py_RETURN_NONE;

  self = keeper_add (generator, NULL, sources);
  if (self == NULL
      || (callback != Py_None && (self->callback = PyWeakref_NewRef (callback, NULL)) == NULL))
    return NULL;
  Py_RETURN_NONE;
}

static gboolean
add_wrapper_type (PyObject *module)
{
  PyType_Slot slots[] = {
    { Py_tp_doc, (void *) "The first base of the wrappers of generators." },
    { Py_tp_traverse, wrapper_traverse },
    { Py_tp_clear, PyType_GetSlot (&PyGObject_Type, Py_tp_clear) },
    { 0 },
  };
  PyType_Spec spec = { "gi.overrides._gi_gcogen.Wrapper", 0, 0,
                       Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots };
  PyObject *base = (PyObject *) &PyGObject_Type;
  PyTypeObject *metaclass = Py_TYPE (base);
  g_autoptr (PyObject) type = NULL;

  /* Python 3.14 refuses a base whose metaclass has a __new__(). PyGObject has itself swapped that
   * metaclass in, and only a subclass in Python needs it. */
  Py_SET_TYPE (base, &PyType_Type);
  type = PyType_FromSpecWithBases (&spec, base);
  Py_SET_TYPE (base, metaclass);

  traverse_object = PyType_GetSlot (&PyGObject_Type, Py_tp_traverse);
  return type != NULL && PyModule_AddType (module, (PyTypeObject *) type) == 0;
}

gboolean
keeper_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "show_to_collector", show_to_collector, METH_VARARGS,
      "show_to_collector(generator, sources, callback): says what a new generator in C holds." },
    { NULL },
  };
  static PyType_Slot slots[] = {
    { Py_tp_dealloc, keeper_dealloc },
    { Py_tp_traverse, keeper_traverse },
    { Py_tp_del, keeper_del },
    { 0 },
  };
  g_autoptr (PyObject) gc = PyImport_ImportModule ("gc");

  keeper_quark = g_quark_from_static_string ("gcogen-python-keeper");
  keeper_type = add_type (module, "gi.overrides._gi_gcogen.Keeper", sizeof (Keeper), slots);
  garbage = gc != NULL ? PyObject_GetAttrString (gc, "garbage") : NULL;
  return keeper_type != NULL && garbage != NULL && add_wrapper_type (module)
         && PyModule_AddFunctions (module, functions) == 0;
}
