/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/sources/gcogen-follow.h>
#include <gcogen/sources/gcogen-read.h>
#include <gcogen/sources/read/gcogen-descriptor-private.h>
#include <gcogen/sources/read/gcogen-read-ahead-private.h>
#include <gcogen/sources/read/gcogen-splitter-private.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

/**
 * SECTION:gcogen-follow
 * @title: Following a file
 * @short_description: The bytes of a file as it grows
 *
 * gcogen_follow() does what `tail -F` does. Give it to gcogen_read_lines() to follow a log.
 */

/* A monitor misses what another machine writes, and what goes to the target of a link or to a file that
 * has been moved away. */
#define UNANNOUNCED_CHANGE_MS 1000

/* A file that was truncated may have grown past the old offset by the next look. It then seldom has
 * the same bytes just before that offset. */
#define OVERLAP_SIZE 256

typedef struct
{
  GcogenBlockingInput input;
  GFile *file;
  GcogenSplitter splitter;

  GcogenDescriptor descriptor;
  goffset offset;
  GByteArray *overlap; /* the bytes just before the offset */
  gboolean starts_over;

  /* These are made at the first wait. Whichever thread reads runs the context. */
  GMainContext *context;
  GFileMonitor *monitor; /* nullable */
  gulong cancel_id;
} Follower;

static void
start_over (Follower *self)
{
  self->starts_over |= self->offset > 0;
  self->offset = 0;
  g_byte_array_set_size (self->overlap, 0);
}

static gboolean
is_truncated (Follower *self)
{
  guint8 now[OVERLAP_SIZE];
  gssize length = self->overlap->len;
  gssize n_read = length > 0 ? pread (self->descriptor.fd, now, length, self->offset - length) : -1;

  return n_read >= 0 && (n_read < length || memcmp (now, self->overlap->data, length) != 0);
}

static void
advance (Follower *self, const guint8 *bytes, gsize length)
{
  gsize n_kept = MIN (length, OVERLAP_SIZE);

  self->offset += (goffset) length;
  g_byte_array_append (self->overlap, bytes + length - n_kept, n_kept);
  if (self->overlap->len > OVERLAP_SIZE)
    g_byte_array_remove_range (self->overlap, 0, self->overlap->len - OVERLAP_SIZE);
}

/* Returns FALSE if there is nothing to give. */
static gboolean
read_block (Follower *self, GcogenReadBatch *batch)
{
  gsize size;
  guint8 *room = gcogen_splitter_get_room (&self->splitter, &size);
  gssize n_read = pread (self->descriptor.fd, room, size, self->offset);

  if (n_read < 0 && errno != EINTR)
    {
      gcogen_set_error_from_errno (&batch->error);
      return TRUE;
    }

  /* This comes second, so that no bytes from the middle of a new text slip through. */
  if (is_truncated (self))
    {
      start_over (self);
      return read_block (self, batch);
    }
  if (n_read <= 0)
    return FALSE;

  advance (self, room, n_read);
  gcogen_splitter_split (&self->splitter, n_read, batch);
  batch->starts_over = self->starts_over;
  self->starts_over = FALSE;
  return TRUE;
}

/* A writer goes on with the old file until it is told of the new one, which is empty until then. */
static gboolean
is_replaced (Follower *self)
{
  struct stat opened;
  struct stat named;

  return stat (g_file_peek_path (self->file), &named) == 0 && named.st_size > 0
         && fstat (self->descriptor.fd, &opened) == 0
         && (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev);
}

/* A missing file is waited for, unless its folder is missing from the beginning too. */
static gboolean
open_file (Follower *self, GError **error)
{
  g_autoptr (GFile) folder = NULL;

  if (!g_file_is_native (self->file))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         _("Only a file that has a path can be followed"));
  else if (gcogen_descriptor_open (&self->descriptor, g_file_peek_path (self->file), error))
    return TRUE;

  if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
      && (self->context != NULL || self->starts_over
          || g_file_query_exists (folder = g_file_get_parent (self->file), NULL)))
    g_clear_error (error);
  return FALSE;
}

static gboolean
do_nothing (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

/* A cancellable's own source would not do: a cancellation may still be using it, and its context, after
 * the reading thread has freed them. */
static void
wake_context (GCancellable *cancellable, gpointer context)
{
  g_main_context_wakeup (context);
}

/* Any event of the context is a reason to look again, so nothing is connected to the monitor. The first
 * call does not wait, since the file may have changed before there was one. */
static void
wait_for_change (Follower *self)
{
  g_autoptr (GSource) timeout = NULL;

  if (self->context != NULL)
    {
      g_main_context_iteration (self->context, TRUE);
      return;
    }

  self->context = g_main_context_new ();
  self->cancel_id =
    g_cancellable_connect (self->input.cancellable, G_CALLBACK (wake_context), self->context, NULL);
  timeout = g_timeout_source_new (UNANNOUNCED_CHANGE_MS);
  g_source_set_callback (timeout, do_nothing, NULL, NULL);
  g_source_attach (timeout, self->context);

  g_main_context_push_thread_default (self->context);
  self->monitor = g_file_monitor_file (self->file, G_FILE_MONITOR_NONE, NULL, NULL);
  g_main_context_pop_thread_default (self->context);
  if (self->monitor != NULL)
    g_file_monitor_set_rate_limit (self->monitor, 0);
}

static void
follower_read (GcogenBlockingInput *input, GcogenReadCaller caller, GcogenReadBatch *batch)
{
  Follower *self = (Follower *) input;

  if (self->descriptor.fd < 0 && !open_file (self, &batch->error))
    {
      if (batch->error == NULL)
        wait_for_change (self);
    }
  else if (!read_block (self, batch))
    {
      /* The old file may have got its last bytes just now. */
      if (!is_replaced (self))
        wait_for_change (self);
      else if (!read_block (self, batch))
        {
          gcogen_descriptor_close (&self->descriptor, TRUE);
          start_over (self);
        }
    }
  gcogen_prefix_error_with_file (&batch->error, self->file);
}

static gboolean
follower_close (GcogenBlockingInput *input, GcogenReadCaller caller)
{
  Follower *self = (Follower *) input;

  g_cancellable_disconnect (input->cancellable, self->cancel_id);
  self->cancel_id = 0;
  if (self->monitor != NULL)
    gcogen_file_monitor_drop (g_steal_pointer (&self->monitor), self->context);
  g_clear_pointer (&self->context, g_main_context_unref);
  self->descriptor.size = MAX (self->descriptor.size, self->offset);
  return gcogen_descriptor_close (&self->descriptor, caller != GCOGEN_READ_CALLER_CANNOT_WAIT);
}

static void
follower_free (GcogenBlockingInput *input)
{
  Follower *self = (Follower *) input;

  gcogen_splitter_clear (&self->splitter);
  g_byte_array_unref (self->overlap);
  g_object_unref (self->file);
  g_free (self);
}

/* If the file cannot be opened now, the first pull tries again and tells why. */
static void
skip_to_end (Follower *self)
{
  g_autoptr (GError) error = NULL;
  guint8 last[OVERLAP_SIZE];
  gssize n_read;

  if (!open_file (self, &error))
    return;
  gcogen_descriptor_examine (&self->descriptor);
  self->offset = MAX (self->descriptor.size - OVERLAP_SIZE, 0);
  n_read = pread (self->descriptor.fd, last, sizeof last, self->offset);
  advance (self, last, MAX (n_read, 0));
}

/**
 * gcogen_follow:
 * @file: a file that has a path
 * @flags: where to begin
 *
 * Gives the bytes of @file, and then those that are appended, without end. A thread waits for them on a
 * #GFileMonitor, so any kind of pull works.
 *
 * If the file is truncated, the generator goes on from its start. If another file takes its name, the
 * generator goes over to that one once it holds something, after the rest of the old one.
 * gcogen_read_lines() and its kin then end a half-written line, and start afresh.
 *
 * A file that does not exist yet is waited for. If its folder is missing too, or the file cannot be
 * read, the generator fails with a #G_IO_ERROR that begins with its name.
 *
 * With %GCOGEN_FOLLOW_FROM_END this call opens the file, so that nothing written before the first pull
 * is missed. Otherwise the first pull does.
 *
 * Returns: (transfer full): a generator of #GBytes
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_follow (GFile *file, GcogenFollowFlags flags)
{
  static const GcogenBlockingInputFuncs funcs = { follower_read, follower_close, follower_free };
  Follower *self;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  self = g_new (Follower, 1);
  *self = (Follower) {
    .input = { &funcs, GCOGEN_WAIT_UNBOUNDED },
    .file = g_object_ref (file),
    .splitter = { GCOGEN_SPLIT_BLOCKS, GCOGEN_DEFAULT_BLOCK_SIZE },
    .descriptor = GCOGEN_DESCRIPTOR_INIT,
    .overlap = g_byte_array_new (),
  };
  gcogen_splitter_open (&self->splitter, NULL);
  if (flags & GCOGEN_FOLLOW_FROM_END)
    skip_to_end (self);
  return gcogen_read_ahead_new (G_TYPE_BYTES, &self->input);
}
