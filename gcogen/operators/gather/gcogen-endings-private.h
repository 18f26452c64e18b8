/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/operators/gcogen-endings.h>

/* For an ending that wants no more of @generator, which @iter reads. The iter's next pull closes it,
 * and gives the end once an operator would: after the cleanup, unless that is a thread producer's. */
void gcogen_iter_stop_early (GcogenIter *iter, GcogenGenerator *generator,
                             GCancellable *cancellable);
