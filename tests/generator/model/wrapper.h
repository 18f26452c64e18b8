/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "scene.h"

/* May put gcogen_generator_run_on(), and operators that change no element, around the generator. */
void wrapper_add_some (Scene *scene, Dice *dice, int n_venues);
