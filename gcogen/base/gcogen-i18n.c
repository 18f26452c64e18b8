/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <libintl.h>

/* A constructor, because there is no init call. It is not static, so that a static link can ask
 * for it by name. */
__attribute__ ((constructor)) void gcogen_bind_text_domain (void);

void
gcogen_bind_text_domain (void)
{
  bindtextdomain (GETTEXT_PACKAGE, GCOGEN_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}
