/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/walk/gcogen-folder-private.h>

GcogenPage *
gcogen_page_new (GcogenFolder *folder)
{
  GcogenPage *self = g_new (GcogenPage, 1);

  *self = (GcogenPage) { .folder = folder, .link.data = self, .size = sizeof *self };
  return self;
}

static gboolean
may_enter (const GcogenEntry *entry, guint max_depth)
{
  return entry->file_type == G_FILE_TYPE_DIRECTORY
         && (entry->depth < max_depth || entry->depth == 0);
}

void
gcogen_page_find_subfolders (GcogenPage *self, guint max_depth)
{
  GcogenFolder *subfolder;

  for (guint i = 0; i < self->n_entries; i++)
    self->n_subfolders += may_enter (&self->entries[i], max_depth);
  if (self->n_subfolders == 0)
    return;

  self->size += self->n_subfolders * (sizeof (GcogenFolder) + sizeof (GcogenPage));
  subfolder = self->subfolders = g_new (GcogenFolder, self->n_subfolders);
  for (guint i = 0; i < self->n_entries; i++)
    if (may_enter (&self->entries[i], max_depth))
      *subfolder++ = (GcogenFolder) { self->folder, &self->entries[i] };
}

void
gcogen_page_free (GcogenPage *self)
{
  for (guint i = 0; i < self->n_entries; i++)
    {
      GcogenEntry *entry = &self->entries[i];

      if (self->paths != NULL && entry->info == NULL && entry->error == NULL)
        continue;
      if (self->paths != NULL)
        entry->path = NULL;
      gcogen_entry_clear (entry);
    }
  g_clear_error (&self->error);
  g_free (self->subfolders);
  g_free (self->entries);
  g_free (self);
}

/* It recurses only as deep as the walk has listed ahead, if the innermost folder is cleared first. */
void
gcogen_folder_clear (GcogenFolder *self)
{
  while (self->page != NULL)
    {
      GcogenPage *page = self->page;

      self->page = page->next;
      for (guint i = 0; i < page->n_subfolders; i++)
        gcogen_folder_clear (&page->subfolders[i]);
      gcogen_page_free (page);
    }

  g_clear_pointer (&self->dir, closedir);
  if (self->children != NULL)
    g_file_enumerator_close (self->children, NULL, NULL);
  g_clear_object (&self->children);
  g_clear_pointer (&self->remote_id, g_free);
  g_clear_error (&self->error);
}
