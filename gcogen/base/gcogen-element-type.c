/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/base/gcogen-text-store-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-element-type
 * @title: Element types
 * @short_description: How elements are stored, copied and cleared
 *
 * A generator names its elements by #GType. The functions here are for those who write buffers,
 * operators and other code that handles elements of any type.
 */

#define PLAIN(gtype, c_type)                                                                       \
  [(gtype) >> G_TYPE_FUNDAMENTAL_SHIFT] = { gtype, sizeof (c_type), gtype, TRUE }
#define OWNING(gtype)                                                                              \
  [(gtype) >> G_TYPE_FUNDAMENTAL_SHIFT] = { gtype, sizeof (gpointer), gtype, FALSE }

/* One that only its subtypes may stand for has no GType here. */
#define ABSTRACT(gtype, c_type, is_plain)                                                          \
  [(gtype) >> G_TYPE_FUNDAMENTAL_SHIFT] = { G_TYPE_INVALID, sizeof (c_type), gtype, is_plain }

static const GcogenElementType fundamentals[] = {
  PLAIN (G_TYPE_CHAR, gint8),
  PLAIN (G_TYPE_UCHAR, guint8),
  PLAIN (G_TYPE_BOOLEAN, gboolean),
  PLAIN (G_TYPE_INT, int),
  PLAIN (G_TYPE_UINT, guint),
  PLAIN (G_TYPE_LONG, long),
  PLAIN (G_TYPE_ULONG, gulong),
  PLAIN (G_TYPE_INT64, gint64),
  PLAIN (G_TYPE_UINT64, guint64),
  ABSTRACT (G_TYPE_ENUM, int, TRUE),
  ABSTRACT (G_TYPE_FLAGS, guint, TRUE),
  PLAIN (G_TYPE_FLOAT, float),
  PLAIN (G_TYPE_DOUBLE, double),
  PLAIN (G_TYPE_POINTER, gpointer),
  OWNING (G_TYPE_STRING),
  ABSTRACT (G_TYPE_BOXED, gpointer, FALSE),
  OWNING (G_TYPE_PARAM),
  OWNING (G_TYPE_OBJECT),
  OWNING (G_TYPE_VARIANT),
};

typedef struct
{
  const GcogenElementType *type;
  guint8 *to;
  const guint8 *from;
  gsize count;
} Batch;

static GQuark element_type_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-element-type", element_type)

/* A number, or no value at all. GLib takes several times as long to find that out. */
static gboolean
owns_nothing (const GValue *value)
{
  return G_VALUE_TYPE (value) <= G_TYPE_DOUBLE;
}

static void
copy_value (gpointer copy, gconstpointer element)
{
  if (owns_nothing (element))
    *(GValue *) copy = *(const GValue *) element;
  else
    g_value_copy (element,
                  g_value_init (memset (copy, 0, sizeof (GValue)), G_VALUE_TYPE (element)));
}

static void
clear_value (gpointer element)
{
  if (!owns_nothing (element))
    g_value_unset (element);
}

static const GcogenElementType *
derive (GType gtype)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GcogenElementType *type = g_type_get_qdata (gtype, element_type_quark ());
  GType fundamental =
    g_type_is_a (gtype, G_TYPE_OBJECT) ? G_TYPE_OBJECT : G_TYPE_FUNDAMENTAL (gtype);
  gsize index = fundamental >> G_TYPE_FUNDAMENTAL_SHIFT;

  if (type != NULL || index >= G_N_ELEMENTS (fundamentals) || fundamentals[index].size == 0)
    return type;

  type = g_memdup2 (&fundamentals[index], sizeof *type);
  if (gtype == G_TYPE_VALUE)
    *type = (GcogenElementType) { 0,     sizeof (GValue), GCOGEN_FUNDAMENTAL_STRUCT,
                                  FALSE, copy_value,      clear_value };
  type->gtype = gtype;
  g_type_set_qdata (gtype, element_type_quark (), type);
  return type;
}

G_GNUC_NO_INLINE static const GcogenElementType *
get_derived (GType gtype)
{
  const GcogenElementType *type = g_type_get_qdata (gtype, element_type_quark ());

  return type != NULL ? type : derive (gtype);
}

/**
 * gcogen_element_type_get:
 * @gtype: a type
 *
 * Looks up how the elements of @gtype are handled.
 *
 * Returns: (transfer none) (nullable): the element type, or %NULL if @gtype has no values
 *
 * Since: 1.0
 */
const GcogenElementType *
gcogen_element_type_get (GType gtype)
{
  gsize index = gtype >> G_TYPE_FUNDAMENTAL_SHIFT;

  if (G_LIKELY (index < G_N_ELEMENTS (fundamentals)))
    return fundamentals[index].gtype != G_TYPE_INVALID ? &fundamentals[index] : NULL;
  return get_derived (gtype);
}

/**
 * gcogen_element_type_register: (skip)
 * @boxed_type: a boxed type that has just been registered
 * @size: the size of the struct
 * @copy: (nullable): copies an element, if copying its bytes is not enough
 * @clear: (nullable): frees what an element points to; given exactly when @copy is
 *
 * Makes the elements of @boxed_type lie inline. GCOGEN_DEFINE_STRUCT_TYPE() calls this.
 *
 * Returns: @boxed_type
 *
 * Since: 1.0
 */
GType
gcogen_element_type_register (GType boxed_type, gsize size, GcogenCopyFunc copy,
                              GDestroyNotify clear)
{
  GcogenElementType type = {
    boxed_type, size, GCOGEN_FUNDAMENTAL_STRUCT, copy == NULL, copy, clear
  };

  g_return_val_if_fail (G_TYPE_IS_BOXED (boxed_type), boxed_type);
  g_return_val_if_fail (size > 0 && size <= G_MAXINT32, boxed_type);
  g_return_val_if_fail ((copy == NULL) == (clear == NULL), boxed_type);
  g_return_val_if_fail (g_type_get_qdata (boxed_type, element_type_quark ()) == NULL, boxed_type);

  g_type_set_qdata (boxed_type, element_type_quark (), g_memdup2 (&type, sizeof type));
  return boxed_type;
}

static gpointer
copy_pointer (const GcogenElementType *type, gpointer pointer)
{
  switch (type->fundamental)
    {
    case G_TYPE_STRING:
      return g_strdup (pointer);
    case G_TYPE_OBJECT:
      return g_object_ref_sink (pointer);
    case G_TYPE_VARIANT:
      return g_variant_ref_sink (pointer);
    case G_TYPE_PARAM:
      return g_param_spec_ref_sink (pointer);
    default:
      return g_boxed_copy (type->gtype, pointer);
    }
}

static void
free_pointer (const GcogenElementType *type, gpointer pointer)
{
  switch (type->fundamental)
    {
    case G_TYPE_STRING:
      gcogen_text_free (pointer);
      break;
    case G_TYPE_OBJECT:
      g_object_unref (pointer);
      break;
    case G_TYPE_VARIANT:
      g_variant_unref (pointer);
      break;
    case G_TYPE_PARAM:
      g_param_spec_unref (pointer);
      break;
    default:
      g_boxed_free (type->gtype, pointer);
      break;
    }
}

static void
copy_batch (gpointer data)
{
  const Batch *batch = data;
  const GcogenElementType *type = batch->type;

  for (gsize offset = 0; offset < batch->count * type->size; offset += type->size)
    {
      const gpointer *from = (gconstpointer) (batch->from + offset);
      gpointer *to = (gpointer) (batch->to + offset);

      if (type->copy != NULL)
        type->copy (to, from);
      else
        *to = *from != NULL ? copy_pointer (type, *from) : NULL;
    }
}

static void
clear_batch (gpointer data)
{
  const Batch *batch = data;
  const GcogenElementType *type = batch->type;

  for (gsize offset = 0; offset < batch->count * type->size; offset += type->size)
    {
      gpointer *element = (gpointer) (batch->to + offset);

      if (type->clear != NULL)
        type->clear (element);
      else if (*element != NULL)
        free_pointer (type, *element);
    }
}

/* Even a reference to an object can run a script, through a toggle reference. Strings cannot. */
static void
run_batch (GcogenHopFunc func, Batch *batch)
{
  if (batch->type->fundamental == G_TYPE_STRING)
    func (batch);
  else
    gcogen_hop (func, batch);
}

/* For long copies glibc uses an instruction that AMD's Zen 3 runs over ten times slower if the target
 * lies just past the source within a page, as it does for neighbouring blocks of whole pages. */
static void
copy_bytes (guint8 *to, const guint8 *from, gsize length)
{
  gsize shift = ((guintptr) to - (guintptr) from) % 4096;
  gsize piece = shift > 0 && shift < 32 ? 1024 : length;

  for (gsize done = 0; done < length; done += piece)
    memcpy (to + done, from + done, MIN (piece, length - done));
}

/**
 * gcogen_element_type_copy: (skip)
 * @self: an element type
 * @copies: uninitialised room for @n_elements
 * @elements: the elements to copy
 * @n_elements: how many there are
 *
 * Makes owned copies of @elements, and sinks floating references. Copy functions run on the thread's own stack.
 *
 * Since: 1.0
 */
void
gcogen_element_type_copy (const GcogenElementType *self, gpointer copies, gconstpointer elements,
                          gsize n_elements)
{
  if (n_elements == 0)
    return;

  if (self->is_plain)
    copy_bytes (copies, elements, n_elements * self->size);
  else
    run_batch (copy_batch, &(Batch) { self, copies, elements, n_elements });
}

/**
 * gcogen_element_type_clear: (skip)
 * @self: an element type
 * @elements: owned elements
 * @n_elements: how many there are
 *
 * Frees what @elements own, on the thread's own stack. Their bytes mean nothing afterwards.
 *
 * Since: 1.0
 */
void
gcogen_element_type_clear (const GcogenElementType *self, gpointer elements, gsize n_elements)
{
  if (!self->is_plain && n_elements > 0)
    run_batch (clear_batch, &(Batch) { self, elements, NULL, n_elements });
}

/**
 * gcogen_element_type_dup: (skip)
 * @self: an element type
 * @element: the address of an element
 *
 * Copies one element to the heap.
 *
 * Returns: the address of the copy, for gcogen_element_type_free()
 *
 * Since: 1.0
 */
gpointer
gcogen_element_type_dup (const GcogenElementType *self, gconstpointer element)
{
  gpointer copy = g_malloc (self->size);

  gcogen_element_type_copy (self, copy, element, 1);
  return copy;
}

/**
 * gcogen_element_type_free: (skip)
 * @self: an element type
 * @element: a result of gcogen_element_type_dup()
 *
 * Clears @element and frees its memory.
 *
 * Since: 1.0
 */
void
gcogen_element_type_free (const GcogenElementType *self, gpointer element)
{
  gcogen_element_type_clear (self, element, 1);
  g_free (element);
}

void
gcogen_element_type_keep (const GcogenElementType *self, gpointer kept, gpointer elements,
                          gsize n_elements, gboolean owned)
{
  if (owned && !self->is_plain && n_elements > 0)
    {
      memcpy (kept, elements, n_elements * self->size);
      memset (elements, 0, n_elements * self->size);
    }
  else
    gcogen_element_type_copy (self, kept, elements, n_elements);
}

static void
sink_batch (gpointer data)
{
  const Batch *batch = data;

  for (gpointer *each = (gpointer) batch->to;
       each < (gpointer *) (gpointer) batch->to + batch->count; each++)
    if (gcogen_element_is_floating (batch->type, *each))
      copy_pointer (batch->type, *each);
}

void
gcogen_element_type_sink (const GcogenElementType *self, gconstpointer elements, gsize n_elements)
{
  if (gcogen_element_may_float (self))
    run_batch (sink_batch, &(Batch) { self, (gpointer) elements, NULL, n_elements });
}

void
gcogen_element_type_set_mismatch (GError **error, const GcogenElementType *expected, GType found,
                                  gsize size)
{
  if (found == expected->gtype)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _("An element of type %s takes %zu bytes, not %zu"), g_type_name (found),
                   expected->size, size);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _("The elements are of type %s, not %s"), g_type_name (expected->gtype),
                   found == G_TYPE_INVALID ? "void" : g_type_name (found));
}
