/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/buffer/gcogen-buffer-lease-private.h>
#include <gcogen/buffer/gcogen-buffer-private.h>
#include <gcogen/buffer/gcogen-policy-buffer.h>

/**
 * SECTION:gcogen-policy-buffer
 * @title: GcogenPolicyBuffer
 * @short_description: A buffer with a limit of your own
 *
 * Wraps any buffer, and says no sooner than it would. Give it a predicate, or derive from it and
 * override `can_push_more`, which is how a script defines a buffer.
 */

typedef struct
{
  GcogenBuffer *storage;
  GcogenBufferLease *lease; /* held open, so that nothing else uses the storage */
  guint capacity;
  GcogenBufferPredicate predicate;
  gpointer user_data;
  GDestroyNotify destroy;
} GcogenPolicyBufferPrivate;

enum
{
  PROP_CAPACITY = 1,
  PROP_STORAGE,
};

static void buffer_iface_init (GcogenBufferInterface *iface);

G_DEFINE_TYPE_WITH_CODE (GcogenPolicyBuffer, gcogen_policy_buffer, G_TYPE_OBJECT,
                         G_ADD_PRIVATE (GcogenPolicyBuffer)
                           G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static GcogenPolicyBufferPrivate *
get_private (gpointer self)
{
  return gcogen_policy_buffer_get_instance_private (self);
}

static gboolean
ensure_storage (GcogenPolicyBufferPrivate *priv, GError **error)
{
  if (priv->storage == NULL)
    priv->storage = gcogen_buffer_new ("ring", priv->capacity, error);
  return priv->storage != NULL;
}

static void
close_lease (GcogenPolicyBufferPrivate *priv)
{
  if (priv->lease != NULL)
    gcogen_buffer_lease_close (g_steal_pointer (&priv->lease), 0, 0);
}

static gboolean
policy_prepare (GcogenBuffer *self, const GcogenElementType *type, GError **error)
{
  GcogenPolicyBufferPrivate *priv = get_private (self);

  close_lease (priv);
  if (ensure_storage (priv, error))
    priv->lease = gcogen_buffer_lease_open (priv->storage, type, error);
  return priv->lease != NULL;
}

static gsize
policy_get_size (GcogenBuffer *self)
{
  GcogenBufferLease *lease = get_private (self)->lease;

  return lease != NULL ? lease->iface->get_size (lease->buffer) : 0;
}

static gsize
policy_lend_write (GcogenBuffer *self, gsize n_written, gsize n_read, gpointer *slots)
{
  GcogenBufferLease *lease = get_private (self)->lease;

  return lease->lend_write (lease->buffer, n_written, n_read, slots);
}

static gsize
policy_lend_read (GcogenBuffer *self, gsize n_written, gsize n_read, gpointer *elements)
{
  GcogenBufferLease *lease = get_private (self)->lease;

  return lease->lend_read (lease->buffer, n_written, n_read, elements);
}

static gboolean
policy_can_push_more (GcogenBuffer *buffer)
{
  GcogenPolicyBuffer *self = (GcogenPolicyBuffer *) buffer;
  GcogenBufferLease *lease = get_private (self)->lease;

  return (lease == NULL || gcogen_buffer_ask (lease->buffer, lease->iface, lease->full_size))
         && GCOGEN_POLICY_BUFFER_GET_CLASS (self)->can_push_more (self);
}

static void
buffer_iface_init (GcogenBufferInterface *iface)
{
  iface->prepare = policy_prepare;
  iface->get_size = policy_get_size;
  iface->lend_write = policy_lend_write;
  iface->lend_read = policy_lend_read;
  iface->can_push_more = policy_can_push_more;
}

static gboolean
ask_predicate (GcogenPolicyBuffer *self)
{
  GcogenPolicyBufferPrivate *priv = get_private (self);

  return priv->predicate == NULL || priv->predicate ((GcogenBuffer *) self, priv->user_data);
}

static void
gcogen_policy_buffer_finalize (GObject *object)
{
  GcogenPolicyBufferPrivate *priv = get_private (object);

  close_lease (priv);
  g_clear_object (&priv->storage);
  if (priv->destroy != NULL)
    priv->destroy (priv->user_data);

  G_OBJECT_CLASS (gcogen_policy_buffer_parent_class)->finalize (object);
}

static void
gcogen_policy_buffer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenPolicyBufferPrivate *priv = get_private (object);
  gboolean has_storage = ensure_storage (priv, NULL);

  if (id == PROP_STORAGE)
    g_value_set_object (value, priv->storage);
  else
    g_value_set_uint (value, has_storage ? gcogen_buffer_get_capacity (priv->storage) : 0);
}

static void
gcogen_policy_buffer_set_property (GObject *object, guint id, const GValue *value,
                                   GParamSpec *pspec)
{
  if (id == PROP_STORAGE)
    get_private (object)->storage = g_value_dup_object (value);
  else
    get_private (object)->capacity = g_value_get_uint (value);
}

static void
gcogen_policy_buffer_class_init (GcogenPolicyBufferClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gcogen_policy_buffer_finalize;
  object_class->get_property = gcogen_policy_buffer_get_property;
  object_class->set_property = gcogen_policy_buffer_set_property;
  klass->can_push_more = ask_predicate;

  g_object_class_override_property (object_class, PROP_CAPACITY, "capacity");

  /**
   * GcogenPolicyBuffer:storage:
   *
   * The buffer that holds the elements. The default is a `ring` of #GcogenBuffer:capacity.
   */
  g_object_class_install_property (
    object_class, PROP_STORAGE,
    g_param_spec_object ("storage", NULL, NULL, GCOGEN_TYPE_BUFFER,
                         G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

static void
gcogen_policy_buffer_init (GcogenPolicyBuffer *self)
{
}

/**
 * gcogen_policy_buffer_new:
 * @storage: the buffer that holds the elements
 * @predicate: (scope notified) (closure user_data) (destroy destroy): is asked before each element
 *   but the first, on the producer's thread and that thread's own stack
 * @user_data: its argument
 * @destroy: (nullable): frees @user_data
 *
 * Adds a limit to a buffer whose type you do not own.
 *
 * Returns: (transfer full): a buffer that takes an element only if @storage and @predicate both do
 *
 * Since: 1.0
 */
GcogenBuffer *
gcogen_policy_buffer_new (GcogenBuffer *storage, GcogenBufferPredicate predicate,
                          gpointer user_data, GDestroyNotify destroy)
{
  GcogenBuffer *self;

  g_return_val_if_fail (GCOGEN_IS_BUFFER (storage), NULL);
  g_return_val_if_fail (predicate != NULL, NULL);

  self = g_object_new (GCOGEN_TYPE_POLICY_BUFFER, "storage", storage, NULL);
  get_private (self)->predicate = predicate;
  get_private (self)->user_data = user_data;
  get_private (self)->destroy = destroy;
  return self;
}
