/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What both kinds of rows share. */

#include "config.h"

#include <gcogen/base/gcogen-view.h>
#include <gcogen/model/gcogen-item.h>
#include <gcogen/model/rows/gcogen-rows-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>
#include <glib/gi18n-lib.h>

/* A list that is shorter than this is freed within the last unref. */
#define SHORT_LENGTH 1024

gboolean
gcogen_time_is_up (void)
{
  GcogenSlice *slice = &gcogen_thread_get ()->scheduled;

  if (g_get_monotonic_time () >= slice->deadline)
    gcogen_slice_raise (slice);
  return gcogen_slice_is_over (slice);
}

/* glibc joins the small blocks that have been freed only when a large one is next asked for. For a
 * million that takes many milliseconds, so this asks. */
void
gcogen_settle_heap (void)
{
  g_free (g_malloc (4096));
}

static void
free_slice (GcogenWork *work, gboolean dropped)
{
  GcogenRows *self = (gpointer) ((char *) work - G_STRUCT_OFFSET (GcogenRows, freeing));

  do
    if (!self->funcs->shrink (self))
      return;
  while (dropped || !gcogen_time_is_up ());
  gcogen_settle_heap ();
  gcogen_scheduler_post (self->freeing_scheduler, work, NULL);
}

/* The context's own scheduler outlives the model, and drops its work when the context is freed. */
void
gcogen_rows_free_soon (GcogenRows *self, GcogenScheduler *scheduler)
{
  if (self == NULL)
    return;

  self->funcs->stop (self);
  gcogen_rules_clear (&self->rules);
  self->freeing = (GcogenWork) { NULL, free_slice };
  self->freeing_scheduler =
    gcogen_scheduler_get_for_context (gcogen_scheduler_get_context (scheduler));
  gcogen_scheduler_post (self->freeing_scheduler, &self->freeing, NULL);
}

void
gcogen_rows_free (GcogenRows *self, GcogenScheduler *scheduler)
{
  if (self == NULL || self->n_shown >= SHORT_LENGTH || self->funcs->stop (self))
    {
      gcogen_rows_free_soon (self, scheduler);
      return;
    }

  gcogen_rules_clear (&self->rules);
  free_slice (&self->freeing, TRUE);
}

static GObject *
get_object (const GcogenElementType *type, gconstpointer element)
{
  if (type->fundamental == G_TYPE_OBJECT)
    return *(GObject *const *) element;
  if (type->gtype == G_TYPE_VALUE && G_VALUE_HOLDS_OBJECT (element))
    return g_value_get_object (element);
  return NULL;
}

GObject *
gcogen_rows_get_own_item (const GcogenRows *self, const GcogenElementType *type,
                          gconstpointer element)
{
  GObject *object = get_object (type, element);

  return self->item_type == G_TYPE_OBJECT || G_TYPE_CHECK_INSTANCE_TYPE (object, self->item_type)
           ? object
           : NULL;
}

static void
refuse (const GcogenRows *self, gconstpointer element, GError **error)
{
  GObject *object = get_object (self->type, element);
  GType type = self->type->gtype == G_TYPE_VALUE ? G_VALUE_TYPE (element) : self->type->gtype;

  if (object == NULL && (type == G_TYPE_INVALID || g_type_is_a (type, G_TYPE_OBJECT)))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _("A list of %s cannot hold an element that is NULL"),
                   g_type_name (self->item_type));
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _("A list of %s cannot hold an element of type %s"), g_type_name (self->item_type),
                   g_type_name (object != NULL ? G_OBJECT_TYPE (object) : type));
}

gsize
gcogen_rows_count_acceptable (const GcogenRows *self, gconstpointer elements, gsize count,
                              GError **error)
{
  gsize room = G_MAXINT - self->n_shown - self->n_waiting;
  gsize done = 0;

  if (G_UNLIKELY (room == 0))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                   _("A list cannot hold more than %d items"), G_MAXINT);
      return 0;
    }

  count = MIN (count, room);
  if (self->item_type == G_TYPE_OBJECT || self->item_type == GCOGEN_TYPE_ITEM)
    return count;

  while (done < count
         && gcogen_rows_get_own_item (self, self->type,
                                      (const guint8 *) elements + done * self->type->size)
              != NULL)
    done++;
  if (done == 0)
    refuse (self, elements, error);
  return done;
}

gboolean
gcogen_element_is_text (const GcogenElementType *type)
{
  return type->gtype == G_TYPE_STRING || type->gtype == GCOGEN_TYPE_VIEW;
}

gsize
gcogen_text_get_size (const GcogenElementType *type, gconstpointer element)
{
  const char *text = *(const char *const *) element;

  if (text == NULL)
    return 0;
  return 1
         + (type->gtype == G_TYPE_STRING ? strlen (text) : ((const GcogenView *) element)->length);
}

void
gcogen_text_copy (const GcogenElementType *type, gpointer copy, gconstpointer element, char *room,
                  gsize size)
{
  if (size > 0)
    {
      memcpy (room, *(const char *const *) element, size - 1);
      room[size - 1] = '\0';
    }

  if (type->gtype == G_TYPE_STRING)
    *(char **) copy = size > 0 ? room : NULL;
  else
    *(GcogenView *) copy = size > 0 ? (GcogenView) { room, size - 1 } : (GcogenView) { NULL };
}
