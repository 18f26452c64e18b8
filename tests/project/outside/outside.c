/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A program outside the tree. It prints the name and the file of each plugin. */

#include <gcogen/gcogen.h>

int
main (void)
{
  g_autoptr (GPtrArray) plugins = gcogen_plugin_list ();

  for (guint i = 0; i < plugins->len; i++)
    {
      const char *filename = gcogen_plugin_get_filename (plugins->pdata[i]);

      g_print ("%s\t%s\n", gcogen_plugin_get_name (plugins->pdata[i]),
               filename != NULL ? filename : "linked in");
    }

  return 0;
}
