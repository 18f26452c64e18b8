/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer that never says no: it keeps the newest elements, and drops the oldest to do so.
 *
 * Elements move to a second area as they are lent for reading, where the writer cannot reach them.
 * They do not count against the capacity there, or a slow reader would keep the newest out. */

#include <glib/gi18n.h>
#include <plugins/common/gcogen-circle.h>

#define DEFAULT_CAPACITY 1

G_DECLARE_FINAL_TYPE (GcogenLatest, gcogen_latest, GCOGEN, LATEST, GObject)

struct _GcogenLatest
{
  GObject parent_instance;

  Circle waiting; /* with one slot to spare, so that lending a slot drops nothing */
  Circle lent;
  guint capacity;
  guint64 n_dropped;
  const GcogenElementType *type;
};

enum
{
  PROP_CAPACITY = 1,
  PROP_DROPPED,
};

static void buffer_iface_init (GcogenBufferInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenLatest, gcogen_latest, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static gboolean
latest_prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenLatest *self = GCOGEN_LATEST (buffer);

  self->type = type;
  return circle_prepare (&self->waiting, type, (gsize) self->capacity + 1, error)
         && circle_prepare (&self->lent, type, self->capacity, error);
}

static gsize
latest_get_size (GcogenBuffer *buffer)
{
  GcogenLatest *self = (GcogenLatest *) buffer;

  return self->waiting.size + self->lent.size;
}

static void
settle (GcogenLatest *self, gsize n_written, gsize n_read)
{
  circle_settle (&self->lent, 0, n_read);
  circle_settle (&self->waiting, n_written, 0);

  if (self->waiting.size > self->capacity)
    {
      gpointer oldest = circle_slot (&self->waiting, self->waiting.oldest);

      circle_settle (&self->waiting, 0, 1);
      __atomic_store_n (&self->n_dropped, self->n_dropped + 1, __ATOMIC_RELAXED);
      gcogen_element_type_clear (self->type, oldest, 1);
    }
}

static gsize
latest_lend_write (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  GcogenLatest *self = (GcogenLatest *) buffer;

  settle (self, n_written, n_read);
  return circle_lend_write (&self->waiting, slots);
}

static void
move_to_lent (GcogenLatest *self)
{
  while (self->waiting.size > 0)
    {
      gpointer from;
      gpointer to;
      gsize n = circle_lend_read (&self->waiting, &from);

      circle_lend_write (&self->lent, &to);
      memcpy (to, from, n * self->type->size);
      circle_settle (&self->waiting, 0, n);
      circle_settle (&self->lent, n, 0);
    }
}

static gsize
latest_lend_read (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *elements)
{
  GcogenLatest *self = (GcogenLatest *) buffer;

  settle (self, n_written, n_read);
  if (self->lent.size == 0)
    move_to_lent (self);
  return circle_lend_read (&self->lent, elements);
}

static gboolean
latest_can_push_more (GcogenBuffer *buffer)
{
  return TRUE;
}

static void
buffer_iface_init (GcogenBufferInterface *iface)
{
  iface->prepare = latest_prepare;
  iface->get_size = latest_get_size;
  iface->lend_write = latest_lend_write;
  iface->lend_read = latest_lend_read;
  iface->can_push_more = latest_can_push_more;
}

static void
gcogen_latest_finalize (GObject *object)
{
  g_free (GCOGEN_LATEST (object)->waiting.slots);
  g_free (GCOGEN_LATEST (object)->lent.slots);

  G_OBJECT_CLASS (gcogen_latest_parent_class)->finalize (object);
}

static void
gcogen_latest_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenLatest *self = GCOGEN_LATEST (object);

  if (id == PROP_CAPACITY)
    g_value_set_uint (value, self->capacity);
  else
    g_value_set_uint64 (value, __atomic_load_n (&self->n_dropped, __ATOMIC_RELAXED));
}

static void
gcogen_latest_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  guint capacity = g_value_get_uint (value);

  GCOGEN_LATEST (object)->capacity = capacity != 0 ? capacity : DEFAULT_CAPACITY;
}

static void
gcogen_latest_class_init (GcogenLatestClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gcogen_latest_finalize;
  object_class->get_property = gcogen_latest_get_property;
  object_class->set_property = gcogen_latest_set_property;

  g_object_class_override_property (object_class, PROP_CAPACITY, "capacity");
  g_object_class_install_property (
    object_class, PROP_DROPPED,
    g_param_spec_uint64 ("dropped", NULL,
                         N_("How many elements newer ones have pushed out"), 0, G_MAXUINT64, 0,
                            G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gcogen_latest_init (GcogenLatest *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, latest, "latest",
                      N_("A buffer that keeps the newest elements, and is never full"),
                         gcogen_latest_get_type)
