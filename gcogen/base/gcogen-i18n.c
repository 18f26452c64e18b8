/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-plugin-module-private.h>
#include <libintl.h>

/* A constructor, because there is no init call. It is not static, so that a static link can ask
 * for it by name. */
__attribute__ ((constructor)) void gcogen_bind_text_domain (void);

void
gcogen_bind_text_domain (void)
{
  g_autofree char *folder = gcogen_library_dup_folder (GCOGEN_LOCALE_DIR_FROM_LIBRARY, "../po");

  bindtextdomain (GETTEXT_PACKAGE, folder != NULL ? folder : GCOGEN_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}
