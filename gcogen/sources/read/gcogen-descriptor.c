/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/sources/read/gcogen-descriptor-private.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#if __has_include(<linux/openat2.h>)
#include <linux/openat2.h>
#endif
#endif

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOCTTY)

#define MOST_FREED_AT_ONCE ((goffset) 256 * 1024)

/* Asking for the type of a file system waits for its daemon, if it has one. So the answers that threads
 * get are kept, by device. The number of a device is used again after an unmount, so they soon expire. */
#define N_KNOWN_DEVICES 31
#define DEVICE_LIFETIME G_TIME_SPAN_SECOND

typedef struct
{
  dev_t device;
  GcogenStorage storage;
  gint64 expiry;
} KnownDevice;

/* It is only ever tried, since a fork() may leave it locked. */
static GMutex devices_lock;
static KnownDevice known_devices[N_KNOWN_DEVICES];
static KnownDevice known_root;

static GcogenStorage
query_storage (int fd)
{
#ifdef __linux__
  struct statfs status;

  /* The numbers are those of statfs(2). */
  switch (fstatfs (fd, &status) == 0 ? (guint32) status.f_type : 0)
    {
    case 0xef53:     /* ext2, ext3 and ext4 */
    case 0x58465342: /* XFS */
    case 0x9123683e: /* Btrfs */
    case 0xf2f52010: /* F2FS */
      return GCOGEN_STORAGE_DISK;
    case 0x01021994: /* tmpfs */
      return GCOGEN_STORAGE_MEMORY;
    default:
      break;
    }
#endif
  return GCOGEN_STORAGE_OTHER;
}

static void
remember (KnownDevice known)
{
  struct stat root;
  gboolean is_root = stat ("/", &root) == 0 && root.st_dev == known.device;

  if (!g_mutex_trylock (&devices_lock))
    return;
  known_devices[known.device % N_KNOWN_DEVICES] = known;
  if (is_root)
    known_root = known;
  g_mutex_unlock (&devices_lock);
}

void
gcogen_descriptor_examine (GcogenDescriptor *self)
{
  struct stat status;

  if (self->storage != GCOGEN_STORAGE_UNKNOWN)
    return;
  self->storage = GCOGEN_STORAGE_OTHER;
  if (fstat (self->fd, &status) != 0 || !S_ISREG (status.st_mode))
    return;

  self->storage = query_storage (self->fd);
  self->size = status.st_size;
  if (self->storage != GCOGEN_STORAGE_OTHER)
    remember (
      (KnownDevice) { status.st_dev, self->storage, g_get_monotonic_time () + DEVICE_LIFETIME });
}

gboolean
gcogen_descriptor_open (GcogenDescriptor *self, const char *path, GError **error)
{
  /* A file that another process has leased refuses the first open; the kernel limits that wait. */
  *self = (GcogenDescriptor) { open (path, OPEN_FLAGS | O_NONBLOCK) };
  while (self->fd < 0 && (errno == EWOULDBLOCK || errno == EINTR))
    self->fd = open (path, OPEN_FLAGS);
  if (self->fd < 0)
    gcogen_set_error_from_errno (error);
  return self->fd >= 0;
}

#if defined(RESOLVE_CACHED) && defined(SYS_openat2) && defined(STATX_SIZE)

static KnownDevice
recall (const KnownDevice *entry)
{
  KnownDevice known = { 0 };

  if (g_mutex_trylock (&devices_lock))
    {
      known = *entry;
      g_mutex_unlock (&devices_lock);
    }
  return known.expiry > 0 && known.expiry > g_get_monotonic_time () ? known : (KnownDevice) { 0 };
}

static int
open_resolved (const char *path, int flags, guint resolve)
{
  struct open_how how = { .flags = flags, .resolve = RESOLVE_CACHED | resolve };

  return (int) syscall (SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

/* gcogen_descriptor_examine() from what is at hand. */
static void
examine_cached (GcogenDescriptor *self)
{
  struct statx status;
  KnownDevice known;
  dev_t device;

  if (statx (self->fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_SIZE, &status)
        != 0
      || !S_ISREG (status.stx_mode))
    return;

  device = makedev (status.stx_dev_major, status.stx_dev_minor);
  known = recall (&known_devices[device % N_KNOWN_DEVICES]);
  self->storage = known.device == device ? known.storage : GCOGEN_STORAGE_UNKNOWN;
  self->size = (goffset) status.stx_size;
}

/* RESOLVE_CACHED covers only the path: on FUSE or NFS, the open itself still waits. So the path must
 * not leave a root that is local; or else O_PATH, which opens nothing, first tells where it leads. */
gboolean
gcogen_descriptor_open_cached (GcogenDescriptor *self, const char *path)
{
  int flags = OPEN_FLAGS | O_NONBLOCK;

  if (recall (&known_root).storage != GCOGEN_STORAGE_UNKNOWN
      && (self->fd = open_resolved (path, flags, RESOLVE_NO_XDEV)) >= 0)
    examine_cached (self);
  else if ((self->fd = open_resolved (path, O_PATH | O_CLOEXEC, 0)) >= 0)
    {
      examine_cached (self);
      close (self->fd);
      self->fd = self->storage != GCOGEN_STORAGE_UNKNOWN ? open_resolved (path, flags, 0) : -1;
    }
  return self->fd >= 0;
}

#else

gboolean
gcogen_descriptor_open_cached (GcogenDescriptor *self, const char *path)
{
  return FALSE;
}

#endif

gssize
gcogen_descriptor_read_cached (GcogenDescriptor *self, gpointer room, gsize size)
{
  if (self->storage == GCOGEN_STORAGE_MEMORY)
    return read (self->fd, room, size);
#ifdef RWF_NOWAIT
  return preadv2 (self->fd, &(struct iovec) { room, size }, 1, -1, RWF_NOWAIT);
#else
  return -1;
#endif
}

/* The last close of a file that has been deleted frees its blocks. */
static gboolean
closes_at_once (const GcogenDescriptor *self)
{
  struct stat status;

  return gcogen_descriptor_is_local (self)
         && (self->size <= MOST_FREED_AT_ONCE
             || (fstat (self->fd, &status) == 0 && status.st_nlink > 0));
}

gboolean
gcogen_descriptor_close (GcogenDescriptor *self, gboolean may_wait)
{
  if (self->fd >= 0 && (may_wait || closes_at_once (self)))
    {
      close (self->fd);
      *self = (GcogenDescriptor) GCOGEN_DESCRIPTOR_INIT;
    }
  return self->fd < 0;
}

gboolean
gcogen_is_hung_up_terminal (int fd)
{
  GPollFD polled = { fd, G_IO_IN };
  struct stat status;

  return g_poll (&polled, 1, 0) == 1 && (polled.revents & G_IO_HUP) && fstat (fd, &status) == 0
         && S_ISCHR (status.st_mode) && (isatty (fd) || errno == EIO);
}

void
gcogen_set_error_from_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
}

void
gcogen_prefix_error_with_file (GError **error, GFile *file)
{
  g_autofree char *name = *error != NULL ? g_file_get_parse_name (file) : NULL;

  g_prefix_error (error, "%s: ", name ?: "");
}
