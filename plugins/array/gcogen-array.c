/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer that starts small and doubles on demand, up to its capacity.
 *
 * Growing copies nothing, because a reader may hold a window. The writer goes on in a new circle,
 * and the outgrown one is freed once it has been read. So in the steady state there is one circle. */

#include <glib/gi18n.h>
#include <plugins/common/gcogen-circle.h>

#define DEFAULT_CAPACITY 65536
#define FIRST_CAPACITY 16

G_DECLARE_FINAL_TYPE (GcogenArray, gcogen_array, GCOGEN, ARRAY, GObject)

struct _GcogenArray
{
  GObject parent_instance;

  Circle newest;
  gsize size;
  gsize capacity;
  GQueue outgrown; /* of Circle, oldest first; none is empty */
  const GcogenElementType *type;
};

static void buffer_iface_init (GcogenBufferInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenArray, gcogen_array, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static void
free_circle (gpointer circle)
{
  g_free (((Circle *) circle)->slots);
  g_free (circle);
}

static gboolean
array_prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenArray *self = GCOGEN_ARRAY (buffer);

  self->type = type;
  return circle_prepare (&self->newest, type, MIN (self->capacity, FIRST_CAPACITY), error);
}

static gsize
array_get_size (GcogenBuffer *buffer)
{
  return ((GcogenArray *) buffer)->size;
}

/* Returns how many of the elements lay in the newest circle. */
G_GNUC_NO_INLINE static gsize
release_outgrown (GcogenArray *self, gsize n_read)
{
  while (n_read > 0 && self->outgrown.head != NULL)
    {
      Circle *oldest = self->outgrown.head->data;
      gsize n = MIN (n_read, oldest->size);

      circle_settle (oldest, 0, n);
      n_read -= n;
      if (oldest->size == 0)
        free_circle (g_queue_pop_head (&self->outgrown));
    }
  return n_read;
}

static inline void
settle (GcogenArray *self, gsize n_written, gsize n_read)
{
  self->size += n_written - n_read;
  if (G_UNLIKELY (self->outgrown.head != NULL))
    n_read = release_outgrown (self, n_read);
  circle_settle (&self->newest, n_written, n_read);
}

/* With no memory to grow in, the buffer is merely full. */
G_GNUC_NO_INLINE static void
grow (GcogenArray *self)
{
  Circle larger = { NULL };

  if (!circle_prepare (&larger, self->type, MIN (self->newest.capacity * 2, self->capacity), NULL))
    return;
  g_queue_push_tail (&self->outgrown, g_memdup2 (&self->newest, sizeof self->newest));
  self->newest = larger;
}

static gsize
array_lend_write (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  GcogenArray *self = (GcogenArray *) buffer;
  gsize room;

  settle (self, n_written, n_read);
  if (G_UNLIKELY (self->size < self->capacity && self->newest.size == self->newest.capacity))
    grow (self);
  room = circle_lend_write (&self->newest, slots);
  return MIN (room, self->capacity - self->size);
}

static gsize
array_lend_read (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *elements)
{
  GcogenArray *self = (GcogenArray *) buffer;

  settle (self, n_written, n_read);
  return circle_lend_read (self->outgrown.head != NULL ? self->outgrown.head->data : &self->newest,
                           elements);
}

static void
buffer_iface_init (GcogenBufferInterface *iface)
{
  iface->prepare = array_prepare;
  iface->get_size = array_get_size;
  iface->lend_write = array_lend_write;
  iface->lend_read = array_lend_read;
}

static void
gcogen_array_finalize (GObject *object)
{
  GcogenArray *self = GCOGEN_ARRAY (object);

  g_queue_clear_full (&self->outgrown, free_circle);
  g_free (self->newest.slots);

  G_OBJECT_CLASS (gcogen_array_parent_class)->finalize (object);
}

static void
gcogen_array_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, GCOGEN_ARRAY (object)->capacity);
}

static void
gcogen_array_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  guint capacity = g_value_get_uint (value);

  GCOGEN_ARRAY (object)->capacity = capacity != 0 ? capacity : DEFAULT_CAPACITY;
}

static void
gcogen_array_class_init (GcogenArrayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gcogen_array_finalize;
  object_class->get_property = gcogen_array_get_property;
  object_class->set_property = gcogen_array_set_property;
  g_object_class_override_property (object_class, 1, "capacity");
}

static void
gcogen_array_init (GcogenArray *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, array, "array",
                      N_("A buffer that grows on demand, up to its capacity"),
                         gcogen_array_get_type)
