/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <dirent.h>
#include <gcogen/sources/walk/gcogen-entry-private.h>

/* What a walk has found and not yet given: folders, each a chain of pages of entries, some of which
 * are folders again. */

typedef struct _GcogenFolder GcogenFolder;
typedef struct _GcogenPage GcogenPage;

/* A page goes through these in order, and skips those that the walk has no use for. */
typedef enum
{
  GCOGEN_PAGE_UNLISTED, /* it is empty, and stands for the rest of its folder */
  GCOGEN_PAGE_LISTING,
  GCOGEN_PAGE_UNEXAMINED, /* its entries lack their attributes */
  GCOGEN_PAGE_EXAMINING,
  GCOGEN_PAGE_UNASKED, /* the consumer has yet to say which of its folders are pruned */
  GCOGEN_PAGE_READY,
  GCOGEN_PAGE_REACHED, /* the consumer has come to it, and is its only user */
} GcogenPageState;

struct _GcogenPage
{
  GcogenFolder *folder;
  GcogenPage *next;
  GcogenPageState state;
  GcogenEntry *entries;
  char *paths;              /* follows the entries; NULL if each owns its path */
  GcogenFolder *subfolders; /* for the entries that the walk may enter */
  guint n_entries;
  guint n_subfolders;
  gsize size;    /* about how much memory it takes */
  GError *error; /* why the folder could not be listed to its end */

  /* For the lookahead. */
  GList link;
  gsize size_after; /* of the ready pages between this one and the next that is not */
};

typedef struct
{
  dev_t device;
  ino_t inode;
} GcogenFileId;

struct _GcogenFolder
{
  GcogenFolder *parent;
  GcogenEntry *entry; /* in a page of the parent, which lasts longer */
  GcogenPage *page;   /* the first that the consumer has not passed; NULL if it is not entered */
  gboolean is_pruned;

  DIR *dir;
  int fd;                    /* that of dir, while it is open */
  guint n_dir_users;         /* an unlisted page, and each subfolder that has yet to be opened */
  GcogenFileId id;           /* set only where it is needed */
  GFileEnumerator *children; /* for a folder that is not native, as is the next */
  char *remote_id;

  /* For the consumer. */
  guint next_entry;
  guint next_subfolder;
  GError *error;
};

GcogenPage *gcogen_page_new (GcogenFolder *folder);

/* Gives a subfolder to each folder among the entries that lies above @max_depth, and to a root. */
void gcogen_page_find_subfolders (GcogenPage *self, guint max_depth);

/* Frees a page whose subfolders have been passed or cleared. */
void gcogen_page_free (GcogenPage *self);

/* Closes the folder, and frees all that lies below it. This may block. */
void gcogen_folder_clear (GcogenFolder *self);
