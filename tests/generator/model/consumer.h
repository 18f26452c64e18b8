/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "scene.h"

/* Starts a random consumer on @venue, or with @is_blocking runs one here. It takes @generator; if
 * that is NULL, it starts the producer from its iter. */
void consumer_start (Scene *scene, Dice *dice, GcogenGenerator *generator, StageVenue venue,
                     gboolean is_blocking, GCancellable *cancellable);
