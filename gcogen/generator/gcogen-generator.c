/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-generator.h>

/**
 * SECTION:gcogen-generator
 * @title: GcogenGenerator
 * @short_description: A lazy, asynchronous sequence of elements
 *
 * A generator gives each of its elements once, in order, and then the end, or an error and the end.
 * Nothing runs before the first pull.
 *
 * Make one from a coroutine with gcogen_generator_new(). Consume it with a #GcogenIter, or with
 * gcogen_generator_next_async() and its kin.
 *
 * It has one consumer at a time. Pulls from other threads are carried to the thread of the first
 * asynchronous pull; a fiber that a blocking pull has started refuses them. Any thread may close it or
 * drop the last reference, which closes it too.
 */

G_DEFINE_INTERFACE (GcogenGenerator, gcogen_generator, G_TYPE_OBJECT)

static void
gcogen_generator_default_init (GcogenGeneratorInterface *iface)
{
}

/**
 * gcogen_generator_get_element_type:
 * @self: a generator
 *
 * Gets the type of the elements, which never changes. Any thread may.
 *
 * Returns: the type
 *
 * Since: 1.0
 */
GType
gcogen_generator_get_element_type (GcogenGenerator *self)
{
  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), G_TYPE_INVALID);

  return GCOGEN_GENERATOR_GET_IFACE (self)->get_element_type (self);
}
