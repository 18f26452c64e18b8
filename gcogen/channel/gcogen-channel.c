/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/channel/gcogen-latency.h>
#include <gcogen/generator/gcogen-buffer-discard-private.h>
#include <gcogen/scheduler/gcogen-discard-private.h>
#include <gcogen/waiter/gcogen-alarm-private.h>
#include <string.h>

/* Long enough for any store of the writer's to have become visible. */
#define SHORTEST_SECOND_LOOK G_TIME_SPAN_MILLISECOND

#define MAX_SPARE_TEXTS 4

/* The bytes of some of the strings or views in the channel. */
typedef struct
{
  GList link;
  GcogenTextStore store;
  guint64 end; /* they are free once this many elements have been read */
} Text;

struct _GcogenChannel
{
  const GcogenElementType *type;
  gsize capacity;
  gsize batch; /* half the capacity, so that each side can work while the other does */

  /* These belong to the consumer. */
  gpointer lent;
  gsize n_lent;
  guint64 n_puts_seen;
  GcogenAlarm *alarm;
  GcogenWaiter *alarmed; /* only compared; the alarm keeps it */

  GMutex lock;
  GcogenBufferLease *lease;
  GcogenElementArray overflow; /* elements for which the buffer has had no room */
  gsize overflow_start;
  guint64 n_read;
  GcogenTextStore put_text;
  GQueue texts; /* oldest first */
  GQueue spare_texts;
  guint64 n_puts;
  GcogenWriter writer;
  guint8 *settled; /* how much of the writer's window the buffer knows of */
  GcogenWaiter *consumer;
  GError *error;
  GTimeSpan latency;
  gboolean wants_room;
  gboolean is_hungry; /* the consumer is to be woken for a single element */
  gboolean stores_text;
  gboolean is_broken; /* the buffer cannot be used */
  gboolean is_finished;
  gboolean is_closed;
  gboolean is_released;
};

GcogenChannel *
gcogen_channel_new (const GcogenElementType *type, GcogenBuffer *buffer, guint default_capacity)
{
  GcogenChannel *self = g_atomic_rc_box_new0 (GcogenChannel);
  g_autoptr (GcogenBuffer) ring = NULL;

  g_mutex_init (&self->lock);
  self->type = type;
  self->overflow = GCOGEN_ELEMENT_ARRAY_INIT (type);
  self->latency = GCOGEN_DEFAULT_LATENCY;
  self->is_hungry = TRUE;

  if (buffer == NULL)
    buffer = ring = gcogen_buffer_new ("ring", default_capacity, &self->error);
  if (buffer != NULL)
    self->lease = gcogen_buffer_lease_open (buffer, type, &self->error);
  self->is_broken = self->lease == NULL;
  self->capacity = self->is_broken ? 1 : MAX (gcogen_buffer_get_capacity (buffer), 1);
  /* A buffer with a policy may drop elements, which would then never count as read. */
  self->stores_text =
    !self->is_broken && self->lease->full_size != G_MAXSIZE && gcogen_element_type_is_text (type);
  self->batch = (self->capacity + 1) / 2;
  return self;
}

GcogenChannel *
gcogen_channel_ref (GcogenChannel *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
free_text (GList *link)
{
  gcogen_text_store_clear (&((Text *) link)->store);
  g_free (link);
}

/* Once neither side uses the buffer. Clearing an element may run any code, so the lock is not held. */
static void
free_elements (GcogenChannel *self)
{
  if (self->lease != NULL)
    gcogen_buffer_lease_discard (g_steal_pointer (&self->lease), 0, self->n_lent);

  if (self->overflow.length > 0)
    memset (self->overflow.elements, 0, self->overflow_start * self->type->size);
  gcogen_element_array_discard (&self->overflow);

  gcogen_text_store_clear (&self->put_text);
  while (self->texts.head != NULL || self->spare_texts.head != NULL)
    free_text (
      g_queue_pop_head_link (self->texts.head != NULL ? &self->texts : &self->spare_texts));
}

static void
clear (gpointer data)
{
  GcogenChannel *self = data;

  free_elements (self);
  g_clear_pointer (&self->consumer, gcogen_waiter_unref);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
}

void
gcogen_channel_unref (GcogenChannel *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gsize
gcogen_channel_get_capacity (GcogenChannel *self)
{
  return self->capacity;
}

void
gcogen_channel_set_latency (GcogenChannel *self, GTimeSpan latency)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->latency = latency;
}

/* The wake comes after the unlock, or the woken thread would run into the lock. */
static void
unlock_and_wake (GcogenChannel *self, GcogenWaiter *waiter)
{
  g_mutex_unlock (&self->lock);
  if (waiter == NULL)
    return;
  gcogen_waiter_wake (waiter);
  gcogen_waiter_unref (waiter);
}

static gboolean
is_open (const GcogenChannel *self)
{
  return !self->is_closed && !self->is_finished && !self->is_broken;
}

gboolean
gcogen_channel_is_open (GcogenChannel *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return is_open (self);
}

static gsize
get_size (GcogenChannel *self)
{
  return GCOGEN_BUFFER_GET_IFACE (self->lease->buffer)->get_size (self->lease->buffer);
}

static gsize
lend_write (GcogenChannel *self, gsize n_written, gpointer *slots)
{
  gsize room = self->lease->lend_write (self->lease->buffer, n_written, 0, slots);

  if (G_UNLIKELY (room == 0 && get_size (self) == 0 && !self->is_broken))
    {
      g_clear_error (&self->error);
      gcogen_buffer_lease_set_no_room (self->lease, &self->error);
      self->is_broken = TRUE;
    }
  return room;
}

/* Returns how many of the bytes the buffer has taken. */
static gsize
fill (GcogenChannel *self, const guint8 *elements, gsize length)
{
  gsize size = self->type->size;
  gsize done = 0;
  gsize n_written = 0;
  gpointer slots;

  while ((n_written = lend_write (self, n_written, &slots)) > 0 && done < length)
    {
      n_written = MIN (n_written, (length - done) / size);
      memcpy (slots, elements + done, n_written * size);
      done += n_written * size;
    }
  return done;
}

/* Once the elements that point into @store are in the channel: keeps its bytes until those have been
 * read, and leaves an empty one in its place. */
static void
take_text (GcogenChannel *self, GcogenTextStore *store)
{
  GcogenTextStore empty;
  Text *text;

  if (store == NULL || gcogen_text_store_is_empty (store))
    return;

  while (self->texts.head != NULL && ((Text *) self->texts.head)->end <= self->n_read)
    if (self->spare_texts.length < MAX_SPARE_TEXTS)
      g_queue_push_head_link (&self->spare_texts, g_queue_pop_head_link (&self->texts));
    else
      free_text (g_queue_pop_head_link (&self->texts));

  text = self->spare_texts.head != NULL ? (Text *) g_queue_pop_head_link (&self->spare_texts)
                                        : g_new0 (Text, 1);
  empty = text->store;
  gcogen_text_store_reset (&empty);
  text->store = *store;
  text->end = self->n_read + get_size (self) + self->overflow.length - self->overflow_start;
  g_queue_push_tail_link (&self->texts, &text->link);
  *store = empty;
}

static void
drain_overflow (GcogenChannel *self)
{
  GcogenElementArray *overflow = &self->overflow;
  gsize size = self->type->size;
  gsize n_left;

  self->overflow_start += fill (self, gcogen_element_array_index (overflow, self->overflow_start),
                                (overflow->length - self->overflow_start) * size)
                          / size;
  n_left = overflow->length - self->overflow_start;
  if (n_left > self->overflow_start)
    return;

  memmove (overflow->elements, gcogen_element_array_index (overflow, self->overflow_start),
           n_left * size);
  overflow->length = n_left;
  self->overflow_start = 0;
  if (n_left == 0)
    gcogen_element_array_clear (overflow);
}

static gboolean
put_and_unlock (GcogenChannel *self, gconstpointer elements, gsize n_elements)
{
  gsize length = n_elements * self->type->size;
  gboolean ok = is_open (self);
  gsize done = 0;

  self->n_puts++;
  if (ok && self->overflow.length == 0)
    done = fill (self, elements, length);
  if (ok && done < length)
    {
      n_elements = (length - done) / self->type->size;
      memcpy (gcogen_element_array_reserve (&self->overflow, n_elements),
              (const guint8 *) elements + done, length - done);
      self->overflow.length += n_elements;
    }
  unlock_and_wake (self, ok ? g_steal_pointer (&self->consumer) : NULL);
  return ok;
}

gboolean
gcogen_channel_put (GcogenChannel *self, gconstpointer elements, gsize n_elements)
{
  g_mutex_lock (&self->lock);
  return put_and_unlock (self, elements, n_elements);
}

gboolean
gcogen_channel_put_copies (GcogenChannel *self, gconstpointer elements, gsize n_elements)
{
  gsize length = n_elements * self->type->size;
  gpointer copies;
  gboolean ok;

  if (self->type->is_plain || n_elements == 0)
    return gcogen_channel_put (self, elements, n_elements);

  copies = gcogen_pool_alloc (length);
  if (!self->stores_text)
    gcogen_element_type_copy (self->type, copies, elements, n_elements);
  g_mutex_lock (&self->lock);
  if (self->stores_text && is_open (self))
    gcogen_element_copy_to_store (self->type, copies, elements, n_elements, &self->put_text);

  ok = put_and_unlock (self, copies, n_elements);
  if (!ok && !self->stores_text)
    gcogen_element_type_clear (self->type, copies, n_elements);
  gcogen_pool_free (copies, length);
  return ok;
}

gboolean
gcogen_channel_has_room (GcogenChannel *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gpointer slots;

  return is_open (self) && self->overflow.length == 0 && lend_write (self, 0, &slots) > 0;
}

gboolean
gcogen_channel_attach (GcogenChannel *self, const GcogenWriter *writer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->writer = *writer;
  self->settled = *writer->cursor = *writer->limit = NULL;
  return self->stores_text;
}

/* Counts what the writer has stored since the last call, which the caller must now settle. */
static gsize
take_written (GcogenChannel *self)
{
  guint8 *start = self->settled;

  if (self->writer.cursor == NULL)
    return 0;
  self->settled = __atomic_load_n (self->writer.cursor, __ATOMIC_ACQUIRE);
  return (self->settled - start) / self->type->size;
}

GcogenWindowStatus
gcogen_channel_next_window (GcogenChannel *self, gboolean flush)
{
  GcogenWaiter *consumer = NULL;
  gpointer slots = NULL;
  GcogenWindowStatus status;
  gsize room;

  g_mutex_lock (&self->lock);
  room = lend_write (self, take_written (self), &slots);
  take_text (self, self->writer.text);
  room = is_open (self) ? MIN (room, self->batch) : 0;
  status = !is_open (self) ? GCOGEN_WINDOW_CLOSED
           : room == 0     ? GCOGEN_WINDOW_FULL
                           : GCOGEN_WINDOW_OPEN;

  if (self->consumer != NULL && !self->is_closed
      && get_size (self) >= (flush || self->is_hungry || room == 0 ? 1 : self->batch))
    consumer = g_steal_pointer (&self->consumer);
  else if (self->consumer != NULL && self->is_hungry)
    room = MIN (room, 1);

  self->wants_room = status == GCOGEN_WINDOW_FULL;
  self->settled = *self->writer.cursor = *self->writer.limit = slots;
  if (room > 0)
    *self->writer.limit += room * self->type->size;
  unlock_and_wake (self, consumer);
  return status;
}

/* For the side that is the second to leave. It comes with the lock. */
static void
release (GcogenChannel *self)
{
  g_mutex_unlock (&self->lock);
  free_elements (self);
  g_mutex_lock (&self->lock);
  self->is_released = TRUE;
}

void
gcogen_channel_finish (GcogenChannel *self, GError *error)
{
  g_autoptr (GError) unused = error;
  gpointer slots;

  g_mutex_lock (&self->lock);
  if (self->is_finished)
    {
      g_mutex_unlock (&self->lock);
      return;
    }

  if (self->writer.cursor != NULL)
    {
      lend_write (self, take_written (self), &slots);
      take_text (self, self->writer.text);
    }
  if (self->writer.text != NULL)
    gcogen_text_store_clear (self->writer.text);
  self->writer = (GcogenWriter) { NULL };
  self->wants_room = FALSE;
  self->is_finished = TRUE;
  if (self->error == NULL)
    self->error = g_steal_pointer (&unused);
  if (self->is_closed)
    release (self);
  unlock_and_wake (self, g_steal_pointer (&self->consumer));
}

static void
clear_alarm (GcogenChannel *self)
{
  g_clear_pointer (&self->alarm, gcogen_alarm_free);
  self->alarmed = NULL;
}

/* A writer does not announce each element, so a waiting consumer looks again after the latency. If
 * there is still nothing, it asks to be told of the next one. An element that is stored just then may
 * miss the request, so it looks once more. After that an idle channel causes no wake-ups. */
static void
watch_writer (GcogenChannel *self, GcogenWaiter *waiter)
{
  gboolean has_rung = self->alarm != NULL && gcogen_alarm_has_rung (self->alarm);

  if (has_rung && self->is_hungry)
    return;

  self->is_hungry |= has_rung || self->latency == 0;
  if (self->is_hungry)
    gcogen_slice_raise (self->writer.slice);
  if (self->alarmed == waiter && !has_rung)
    return;

  clear_alarm (self);
  self->alarmed = waiter;
  self->alarm = gcogen_alarm_new (
    waiter, self->is_hungry ? MAX (self->latency, SHORTEST_SECOND_LOOK) : self->latency);
}

static gboolean
has_stored_text (GcogenChannel *self)
{
  for (gsize i = 0; self->stores_text && i < self->n_lent; i++)
    if (gcogen_text_is_stored (
          *(char **) (gpointer) ((guint8 *) self->lent + i * self->type->size)))
      return TRUE;
  return FALSE;
}

static void
lend (GcogenChannel *self, gsize n_read, GcogenRun *run)
{
  GcogenBufferLease *lease = self->lease;
  gsize count = lease->lend_read (lease->buffer, take_written (self), n_read, &self->lent);

  self->n_read += n_read;
  take_text (self, &self->put_text);
  if (self->overflow.length > 0)
    {
      drain_overflow (self);
      count = lease->lend_read (lease->buffer, 0, 0, &self->lent);
    }

  /* A buffer with a policy may drop elements, and must not keep stale ones for the next pull. */
  self->n_lent =
    self->writer.cursor != NULL && lease->full_size != G_MAXSIZE ? MIN (count, self->batch) : count;
  if (!self->type->is_plain)
    self->n_lent = MIN (self->n_lent, GCOGEN_LONGEST_OWNING_RUN);
  *run = (GcogenRun) { self->lent, self->n_lent, has_stored_text (self) ? 0 : GCOGEN_RUN_OWNED };
  if (self->overflow.length == 0 && get_size (self) == self->n_lent)
    run->flags |= GCOGEN_RUN_FLUSHED;
}

GcogenStatus
gcogen_channel_pull (GcogenChannel *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  g_autoptr (GcogenWaiter) earlier = NULL;
  GcogenStatus status = GCOGEN_STATUS_PENDING;
  GcogenWaiter *writer = NULL;
  gsize n_read = self->n_lent;

  gcogen_element_type_clear (self->type, self->lent, n_read);

  g_mutex_lock (&self->lock);
  earlier = g_steal_pointer (&self->consumer);
  self->n_puts_seen = self->n_puts;
  if (self->lease != NULL)
    lend (self, n_read, run);
  if (n_read > 0 && self->wants_room)
    {
      self->wants_room = FALSE;
      writer = gcogen_waiter_ref (self->writer.waiter);
    }

  if (self->n_lent > 0)
    {
      status = GCOGEN_STATUS_READY;
      self->is_hungry = FALSE;
      if (self->alarm != NULL && gcogen_alarm_has_rung (self->alarm))
        clear_alarm (self);
    }
  else if (self->is_finished || self->is_broken)
    {
      status = self->error != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_END;
      *error = g_steal_pointer (&self->error);
    }
  else if (waiter != NULL)
    {
      self->consumer = gcogen_waiter_ref (waiter);
      if (self->writer.cursor != NULL)
        watch_writer (self, waiter);
    }

  unlock_and_wake (self, writer);
  return status;
}

guint64
gcogen_channel_count_puts (GcogenChannel *self)
{
  return self->n_puts_seen;
}

gboolean
gcogen_channel_close (GcogenChannel *self, GcogenWaiter *waiter)
{
  g_autoptr (GcogenWaiter) earlier = NULL;
  gpointer lent = g_steal_pointer (&self->lent);
  GcogenWaiter *writer = NULL;
  gboolean is_done;

  clear_alarm (self);
  if (lent != NULL)
    gcogen_element_type_clear (self->type, lent, self->n_lent);

  g_mutex_lock (&self->lock);
  if (!self->is_closed)
    {
      self->is_closed = TRUE;
      if (self->is_finished)
        release (self);
      else if (self->writer.waiter != NULL)
        {
          gcogen_slice_raise (self->writer.slice);
          writer = gcogen_waiter_ref (self->writer.waiter);
        }
    }

  is_done = self->is_released;
  earlier = self->consumer;
  self->consumer = !is_done && waiter != NULL ? gcogen_waiter_ref (waiter) : NULL;
  unlock_and_wake (self, writer);
  return is_done;
}
