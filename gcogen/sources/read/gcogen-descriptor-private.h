/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* A file that is open for reading, and the calls on it that are sure not to wait. */

typedef enum
{
  GCOGEN_STORAGE_UNKNOWN,
  GCOGEN_STORAGE_DISK,   /* a regular file, for which the kernel asks no daemon or server */
  GCOGEN_STORAGE_MEMORY, /* the same, and no disk either */
  GCOGEN_STORAGE_OTHER,
} GcogenStorage;

typedef struct
{
  int fd;
  GcogenStorage storage;
  goffset size; /* when the storage became known */
} GcogenDescriptor;

#define GCOGEN_DESCRIPTOR_INIT { -1 }

static inline gboolean
gcogen_descriptor_is_local (const GcogenDescriptor *self)
{
  return self->storage == GCOGEN_STORAGE_DISK || self->storage == GCOGEN_STORAGE_MEMORY;
}

/* A named pipe does not wait for a writer, and its reads give EAGAIN. */
gboolean gcogen_descriptor_open (GcogenDescriptor *self, const char *path, GError **error);

/* Opens an absolute @path only if the kernel knows all of it, and a file on the same local file system has
 * just been examined. */
gboolean gcogen_descriptor_open_cached (GcogenDescriptor *self, const char *path);

/* Finds out the storage and the size, unless they are known. This may wait. */
void gcogen_descriptor_examine (GcogenDescriptor *self);

/* Like read(), but it fails in place of waiting. */
gssize gcogen_descriptor_read_cached (GcogenDescriptor *self, gpointer room, gsize size);

/* Returns FALSE in place of waiting, unless it @may_wait. */
gboolean gcogen_descriptor_close (GcogenDescriptor *self, gboolean may_wait);

/* Linux tells the reader of a pseudo-terminal by EIO that the other side has been closed. */
gboolean gcogen_is_hung_up_terminal (int fd);

void gcogen_set_error_from_errno (GError **error);
void gcogen_prefix_error_with_file (GError **error, GFile *file);
