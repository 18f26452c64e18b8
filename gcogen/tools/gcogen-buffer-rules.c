/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each rule drives a buffer as the library does, beside a model of what it must hold. A buffer with
 * a `dropped` property may drop the oldest element that is not lent, if it counts it there. */

#include "config.h"

#include <gcogen/tools/gcogen-conformance-private.h>
#include <glib/gi18n-lib.h>

#define N_RANDOM_STEPS 2000

/* Every element starts with its serial number. */
typedef struct
{
  guint serial;
  guint *n_cleared;
  guint8 padding[24];
} Owned;

typedef struct
{
  GcogenBuffer *buffer;
  GcogenBufferInterface *iface;
  const GcogenElementType *type;
  guint capacity;
  gboolean may_drop;

  GArray *held; /* the serial numbers, oldest first */
  guint n_committed;
  guint n_cleared;
  guint64 n_dropped;

  guint8 *slots; /* what is left of each window */
  gsize n_slots;
  guint8 *elements;
  gsize n_elements;
} Model;

typedef gboolean (*Scenario) (Model *model, GRand *random, GError **error);

static void
copy_owned (gpointer copy, gconstpointer element)
{
  *(Owned *) copy = *(const Owned *) element;
}

static void
clear_owned (gpointer element)
{
  Owned *owned = element;

  if (owned->n_cleared != NULL)
    ++*owned->n_cleared;
}

typedef Owned GcogenRuleElement;
static GType owned_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (GcogenRuleElement, owned, copy_owned, clear_owned)

gpointer
gcogen_subject_make_buffer (gconstpointer name, guint capacity, GError **error)
{
  return gcogen_buffer_new (name, capacity, error);
}

static guint *
get_serial (const Model *model, guint8 *window, gsize index)
{
  return (gpointer) (window + index * model->type->size);
}

static gboolean
prepare (Model *model, GType type, GError **error)
{
  model->type = gcogen_element_type_get (type);
  model->n_slots = model->n_elements = 0;
  if (model->iface->prepare (model->buffer, model->type, error))
    return TRUE;
  GCOGEN_REQUIRE (*error != NULL, _("prepare failed, but set no error"));
  return FALSE;
}

/* Does the library's part before a call that settles. */
static void
use_windows (Model *model, gsize n_written, gsize n_read)
{
  g_assert (n_read == 0 || model->elements != NULL);

  for (gsize i = 0; i < n_written; i++)
    {
      g_array_append_val (model->held, model->n_committed);
      model->n_committed++;
      model->slots += model->type->size;
      model->n_slots--;
    }
  for (gsize i = 0; i < n_read; i++)
    {
      gcogen_element_type_clear (model->type, model->elements, 1);
      memset (model->elements, 0xff, sizeof (guint));
      model->elements += model->type->size;
      model->n_elements--;
    }
  if (n_read > 0)
    g_array_remove_range (model->held, 0, n_read);
}

static gboolean
check_size (Model *model, gsize n_written, GError **error)
{
  gsize size = gcogen_buffer_get_size (model->buffer);
  guint64 n_dropped = model->n_dropped;

  if (model->may_drop)
    g_object_get (model->buffer, "dropped", &n_dropped, NULL);
  GCOGEN_REQUIRE (n_dropped - model->n_dropped <= n_written,
                  _("it dropped more elements than had just arrived"));
  for (; model->n_dropped < n_dropped; model->n_dropped++)
    g_array_remove_index (model->held, model->n_elements);

  GCOGEN_REQUIRE (size == model->held->len, _("its size is %zu, where it should be %u"), size,
                                              model->held->len);
  size -= model->may_drop ? model->n_elements : 0;
  GCOGEN_REQUIRE (size <= model->capacity, _("it holds %zu elements, over its capacity"), size);
  return TRUE;
}

static gboolean
check_windows (Model *model, GError **error)
{
  for (gsize i = 0; i < model->n_elements; i++)
    {
      guint found = *get_serial (model, model->elements, i);
      guint expected = g_array_index (model->held, guint, i);

      GCOGEN_REQUIRE (found == expected, _("the window for reading has element %u in place of %u"),
                                           found, expected);
    }
  for (gsize i = 0; i < model->n_slots; i++)
    GCOGEN_REQUIRE (*get_serial (model, model->slots, i) == model->n_committed + i,
                    _("the window for writing was changed while it was lent"));
  return TRUE;
}

/* The whole window is written at once, which shows if it overlaps an element. */
static gboolean
lend_write (Model *model, gsize n_written, gsize n_read, GError **error)
{
  gpointer slots = NULL;

  use_windows (model, n_written, n_read);
  model->n_slots = model->iface->lend_write (model->buffer, n_written, n_read, &slots);
  model->slots = slots;
  if (!check_size (model, n_written, error))
    return FALSE;

  if (model->iface->can_push_more != NULL)
    model->n_slots = model->n_slots > 0 && gcogen_buffer_can_push_more (model->buffer);
  GCOGEN_REQUIRE (model->n_slots > 0 || model->held->len > 0, _("it is empty, but lends no slot"));
  GCOGEN_REQUIRE (model->may_drop || model->n_slots <= model->capacity - model->held->len,
                  _("it lends %zu slots, more than its capacity leaves"), model->n_slots);

  for (gsize i = 0; i < model->n_slots; i++)
    {
      Owned element = { model->n_committed + i, &model->n_cleared };

      memcpy (get_serial (model, model->slots, i), &element, model->type->size);
    }
  return check_windows (model, error);
}

static gboolean
lend_read (Model *model, gsize n_written, gsize n_read, GError **error)
{
  gpointer elements = NULL;
  gsize n_lent;

  use_windows (model, n_written, n_read);
  n_lent = model->iface->lend_read (model->buffer, n_written, n_read, &elements);
  if (!check_size (model, n_written, error))
    return FALSE;

  GCOGEN_REQUIRE (n_lent <= model->held->len && (n_lent > 0 || model->held->len == 0),
                  _("it holds %u elements, but lends %zu"), model->held->len, n_lent);
  model->elements = elements;
  model->n_elements = n_lent;
  return check_windows (model, error);
}

static gboolean
fill (Model *model, gsize count, GError **error)
{
  gsize n_written = 0;

  do
    {
      count -= n_written;
      if (!lend_write (model, n_written, 0, error))
        return FALSE;
      n_written = MIN (count, model->n_slots);
    }
  while (n_written > 0);
  return TRUE;
}

static gboolean
drain (Model *model, GError **error)
{
  do
    if (!lend_read (model, 0, model->n_elements, error))
      return FALSE;
  while (model->n_elements > 0);
  return TRUE;
}

static gboolean
run_scenario (const GcogenSubject *subject, guint capacity, GType type, Scenario scenario,
              GError **error)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (subject->seed + capacity);
  g_autoptr (GArray) held = g_array_new (FALSE, FALSE, sizeof (guint));
  Model model = { subject->make (subject->data, capacity, error), .held = held };
  GParamSpec *dropped;

  if (model.buffer == NULL)
    return FALSE;

  model.iface = GCOGEN_BUFFER_GET_IFACE (model.buffer);
  model.capacity = gcogen_buffer_get_capacity (model.buffer);
  dropped = g_object_class_find_property (G_OBJECT_GET_CLASS (model.buffer), "dropped");
  model.may_drop = dropped != NULL && dropped->value_type == G_TYPE_UINT64;

  GCOGEN_REQUIRE (model.iface->prepare != NULL && model.iface->get_size != NULL
                    && model.iface->lend_write != NULL && model.iface->lend_read != NULL,
                  _("it lacks a virtual function that is required"));
  GCOGEN_REQUIRE (capacity != 0 ? model.capacity == capacity : model.capacity > 0,
                  _("it gives its capacity as %u"), model.capacity);
  if (!prepare (&model, type, error) || !scenario (&model, random, error) || !drain (&model, error))
    return FALSE;

  g_object_unref (model.buffer);
  GCOGEN_REQUIRE (type != owned_get_type () || model.n_cleared == model.n_committed,
                  _("%u elements went in, and %u were cleared"), model.n_committed,
                    model.n_cleared);
  return TRUE;
}

static gboolean
run_at_each_capacity (const GcogenSubject *subject, GType type, Scenario scenario, GError **error)
{
  static const guint capacities[] = { 1, 2, 3, 16, 17, 100, 300 };

  for (gsize i = 0; i < G_N_ELEMENTS (capacities); i++)
    if (!run_scenario (subject, capacities[i], type, scenario, error))
      {
        g_prefix_error (error, _("with a capacity of %u, "), capacities[i]);
        return FALSE;
      }
  return TRUE;
}

static gboolean
pass_one (Model *model, GRand *random, GError **error)
{
  return drain (model, error) && fill (model, 1, error);
}

static gboolean
overfill (Model *model, GRand *random, GError **error)
{
  if (!fill (model, (gsize) model->capacity * 2 + 1, error))
    return FALSE;
  GCOGEN_REQUIRE (model->n_slots > 0 || !gcogen_buffer_can_push_more (model->buffer),
                  _("it lends no slot, though it can take more"));
  return TRUE;
}

static gboolean
take_turns (Model *model, GRand *random, GError **error)
{
  for (guint i = 0; i < 20; i++)
    if (!fill (model, g_rand_int_range (random, 1, (int) model->capacity * 2 + 1), error)
        || !drain (model, error))
      return FALSE;
  return TRUE;
}

static gsize
pick_share (GRand *random, gsize count, double eagerness)
{
  if (g_rand_double (random) > eagerness)
    return 0;
  return g_rand_boolean (random) ? count : (gsize) g_rand_int_range (random, 0, (int) count + 1);
}

/* Now the writer is ahead and now the reader, so that the buffer is seen both full and empty. */
static gboolean
interleave (Model *model, GRand *random, GError **error)
{
  for (guint i = 0; i < N_RANDOM_STEPS; i++)
    {
      gboolean writer_leads = i / 100 % 2 == 0;
      gsize n_written = pick_share (random, model->n_slots, writer_leads ? 0.9 : 0.3);
      gsize n_read = pick_share (random, model->n_elements, writer_leads ? 0.1 : 0.9);

      if (!(g_rand_boolean (random) ? lend_write : lend_read) (model, n_written, n_read, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
change_type (Model *model, GRand *random, GError **error)
{
  return take_turns (model, random, error) && prepare (model, owned_get_type (), error)
         && take_turns (model, random, error) && prepare (model, G_TYPE_INT, error)
         && take_turns (model, random, error);
}

static gboolean
check_default_capacity (const GcogenSubject *subject, GError **error)
{
  return run_scenario (subject, 0, G_TYPE_UINT, pass_one, error);
}

static gboolean
check_capacity (const GcogenSubject *subject, GError **error)
{
  return run_at_each_capacity (subject, G_TYPE_UINT, overfill, error);
}

static gboolean
check_order (const GcogenSubject *subject, GError **error)
{
  return run_at_each_capacity (subject, G_TYPE_UINT, take_turns, error);
}

static gboolean
check_lent_windows (const GcogenSubject *subject, GError **error)
{
  return run_at_each_capacity (subject, G_TYPE_UINT, interleave, error);
}

static gboolean
check_clearing (const GcogenSubject *subject, GError **error)
{
  return run_at_each_capacity (subject, owned_get_type (), interleave, error);
}

static gboolean
check_reuse (const GcogenSubject *subject, GError **error)
{
  return run_at_each_capacity (subject, G_TYPE_UINT, change_type, error);
}

const GcogenConformanceRule gcogen_buffer_rules[] = {
  { "empty-takes-one", check_default_capacity },
  { "keeps-to-capacity", check_capacity },
  { "keeps-order", check_order },
  { "lent-windows-stay", check_lent_windows },
  { "clears-only-what-it-drops", check_clearing },
  { "serves-another-type", check_reuse },
  { NULL },
};
