/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer that is full once its elements add up to a number of bytes.
 *
 * An element is measured as it arrives, since it has been cleared or stolen by the time it leaves. */

#include <glib/gi18n.h>
#include <plugins/common/gcogen-circle.h>

#define DEFAULT_CAPACITY 1024
#define DEFAULT_MAX_BYTES ((guint64) 1024 * 1024)

G_DECLARE_FINAL_TYPE (GcogenBudget, gcogen_budget, GCOGEN, BUDGET, GObject)

struct _GcogenBudget
{
  GObject parent_instance;

  Circle circle;
  guint64 *sizes; /* one for each slot */
  guint capacity;
  guint64 bytes;
  guint64 max_bytes;
  const GcogenElementType *type;
};

typedef struct
{
  GcogenBudget *self;
  GValue element;
  guint64 size;
} Measurement;

enum
{
  PROP_CAPACITY = 1,
  PROP_MAX_BYTES,
  PROP_BYTES,
};

static guint measure_signal;

static void buffer_iface_init (GcogenBufferInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenBudget, gcogen_budget, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static gboolean
budget_prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenBudget *self = GCOGEN_BUDGET (buffer);

  self->type = type;
  if (!circle_prepare (&self->circle, type, self->capacity, error))
    return FALSE;
  if (self->sizes == NULL)
    self->sizes =
      gcogen_buffer_allocate (gcogen_element_type_get (G_TYPE_UINT64), self->capacity, error);
  return self->sizes != NULL;
}

static gsize
budget_get_size (GcogenBuffer *buffer)
{
  return ((GcogenBudget *) buffer)->circle.size;
}

static gsize
get_default_size (const GcogenElementType *type, const GValue *element)
{
  GType gtype = G_VALUE_TYPE (element);
  gpointer pointer = element->data[0].v_pointer;

  if (gtype == G_TYPE_STRING)
    return pointer != NULL ? strlen (pointer) : 0;
  if (gtype == G_TYPE_VARIANT)
    return pointer != NULL ? g_variant_get_size (pointer) : 0;
  if (gtype == G_TYPE_BYTES)
    return pointer != NULL ? g_bytes_get_size (pointer) : 0;
  if (gtype == GCOGEN_TYPE_VIEW)
    return pointer != NULL ? ((GcogenView *) pointer)->length : 0;
  return type->size;
}

static void
emit_measure (gpointer data)
{
  Measurement *measurement = data;

  g_signal_emit (measurement->self, measure_signal, 0, &measurement->element, &measurement->size);
}

static guint64
measure (GcogenBudget *self, gconstpointer element)
{
  Measurement measurement = { self };

  gcogen_element_type_peek_value (self->type, element, &measurement.element);
  if (!g_signal_has_handler_pending (self, measure_signal, 0, FALSE))
    return get_default_size (self->type, &measurement.element);

  gcogen_hop (emit_measure, &measurement);
  /* So that the sum cannot wrap around. */
  return MIN (measurement.size, G_MAXUINT64 / self->capacity);
}

static void
settle (GcogenBudget *self, gsize n_written, gsize n_read)
{
  Circle *circle = &self->circle;
  guint64 bytes = self->bytes;

  for (gsize i = 0; i < n_written; i++)
    {
      gsize index = circle_index (circle, circle->size + i);

      self->sizes[index] = measure (self, circle_slot (circle, index));
      bytes += self->sizes[index];
    }
  for (gsize i = 0; i < n_read; i++)
    bytes -= self->sizes[circle_index (circle, i)];

  circle_settle (circle, n_written, n_read);
  __atomic_store_n (&self->bytes, bytes, __ATOMIC_RELAXED);
}

static gsize
budget_lend_write (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  GcogenBudget *self = (GcogenBudget *) buffer;

  settle (self, n_written, n_read);
  return circle_lend_write (&self->circle, slots);
}

static gsize
budget_lend_read (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *elements)
{
  GcogenBudget *self = (GcogenBudget *) buffer;

  settle (self, n_written, n_read);
  return circle_lend_read (&self->circle, elements);
}

static gboolean
budget_can_push_more (GcogenBuffer *buffer)
{
  GcogenBudget *self = (GcogenBudget *) buffer;

  return self->circle.size < self->capacity
         && self->bytes < __atomic_load_n (&self->max_bytes, __ATOMIC_RELAXED);
}

static void
buffer_iface_init (GcogenBufferInterface *iface)
{
  iface->prepare = budget_prepare;
  iface->get_size = budget_get_size;
  iface->lend_write = budget_lend_write;
  iface->lend_read = budget_lend_read;
  iface->can_push_more = budget_can_push_more;
}

static void
gcogen_budget_finalize (GObject *object)
{
  g_free (GCOGEN_BUDGET (object)->circle.slots);
  g_free (GCOGEN_BUDGET (object)->sizes);

  G_OBJECT_CLASS (gcogen_budget_parent_class)->finalize (object);
}

static void
gcogen_budget_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenBudget *self = GCOGEN_BUDGET (object);

  if (id == PROP_CAPACITY)
    g_value_set_uint (value, self->capacity);
  else
    g_value_set_uint64 (value, __atomic_load_n (id == PROP_BYTES ? &self->bytes : &self->max_bytes,
                                                __ATOMIC_RELAXED));
}

static void
gcogen_budget_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GcogenBudget *self = GCOGEN_BUDGET (object);

  if (id == PROP_MAX_BYTES)
    __atomic_store_n (&self->max_bytes, g_value_get_uint64 (value), __ATOMIC_RELAXED);
  else
    self->capacity = g_value_get_uint (value) != 0 ? g_value_get_uint (value) : DEFAULT_CAPACITY;
}

static void
gcogen_budget_class_init (GcogenBudgetClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gcogen_budget_finalize;
  object_class->get_property = gcogen_budget_get_property;
  object_class->set_property = gcogen_budget_set_property;

  g_object_class_override_property (object_class, PROP_CAPACITY, "capacity");
  g_object_class_install_property (
    object_class, PROP_MAX_BYTES,
    g_param_spec_uint64 ("max-bytes", NULL,
                         N_("The bytes at which the buffer is full"), 0, G_MAXUINT64,
                            DEFAULT_MAX_BYTES, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (
    object_class, PROP_BYTES,
    g_param_spec_uint64 ("bytes", NULL,
                         N_("The bytes that the buffer holds"), 0, G_MAXUINT64, 0,
                            G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  measure_signal = g_signal_new ("measure", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                                 g_signal_accumulator_first_wins, NULL, NULL, G_TYPE_UINT64, 1,
                                 G_TYPE_VALUE | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
gcogen_budget_init (GcogenBudget *self)
{
  self->max_bytes = DEFAULT_MAX_BYTES;
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, budget, "budget",
                      N_("A buffer that is bounded by the bytes of its elements"),
                         gcogen_budget_get_type)
