/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/coroutine/gcogen-coroutine.h>
#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/iter/gcogen-iter.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenGenerator *gcogen_generator_new (GType element_type, GcogenBuffer *buffer, GcogenBody body);

#ifndef __GI_SCANNER__
#ifndef __GTK_DOC_IGNORE__
GCOGEN_API
void gcogen_iter_start_ (GcogenIter *iter, GType element_type, GcogenBuffer *buffer,
                         const GcogenBody *body);
#endif

/**
 * gcogen_iter_start: (skip)
 * @iter: an iter that has not been started, or has been cleared
 * @element_type: the type of the elements
 * @buffer: (nullable): a buffer that is not in use, or %NULL to hand over each element by itself
 * @body: a GCOGEN_FIBER(), a GCOGEN_FRAME() or a GCOGEN_THREAD()
 *
 * Starts @iter on a producer of its own. Unless that is a thread, no object is made, and once the
 * pools are warm nothing is allocated. The producer first runs at the first pull.
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ void
gcogen_iter_start (GcogenIter *iter, GType element_type, GcogenBuffer *buffer, GcogenBody body)
{
  gcogen_iter_start_ (iter, element_type, buffer, &body);
}
#endif

G_END_DECLS
