/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/seeded.h"

/* Has a random producer meet random consumers on random schedulers. It aborts if they disagree with a
 * plain count, and does not return before everything has been cleaned up and freed. */
void model_run (Dice *dice);
