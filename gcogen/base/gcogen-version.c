/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/base/gcogen-version.h>

/**
 * SECTION:gcogen-version
 * @title: Version
 * @short_description: the version at build time and at run time
 *
 * The macros describe the headers that a program was built with, and the functions the library
 * that it runs with.
 */

/**
 * gcogen_get_version:
 *
 * Gets the version of the library in use.
 *
 * Returns: (transfer none): a version such as "1.2.3"
 *
 * Since: 1.0
 */
const char *
gcogen_get_version (void)
{
  return GCOGEN_VERSION_STRING;
}

/**
 * gcogen_check_version:
 * @major: a major version
 * @minor: a minor version
 * @micro: a micro version
 *
 * Compares the library in use with a version.
 *
 * Returns: %TRUE if the library is of this version or a later one
 *
 * Since: 1.0
 */
gboolean
gcogen_check_version (guint major, guint minor, guint micro)
{
  const gint64 wanted[] = { major, minor, micro };

  return GCOGEN_CHECK_VERSION (wanted[0], wanted[1], wanted[2]);
}
