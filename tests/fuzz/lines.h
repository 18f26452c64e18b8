/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/seeded.h"

/* Has the line splitter read a random text in random pieces. It aborts if the lines or the error
 * differ from those of a plain loop over the whole text. */
void lines_run (Dice *dice);
