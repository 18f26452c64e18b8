/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/tools/gcogen-conformance-private.h>

typedef struct
{
  const GcogenConformanceRule *rule;
  GcogenSubject subject;
} RuleTest;

static inline void
test_rule (gconstpointer data)
{
  const RuleTest *test = data;
  GcogenSubject subject = test->subject;
  g_autoptr (GError) error = NULL;
  gboolean passed;

  subject.seed = g_test_rand_int ();
  passed = test->rule->check (&subject, &error);
  g_assert_no_error (error);
  g_assert_true (passed);
}

/* Adds the test /conformance/@group/@name/RULE for each of @rules. @make is given @name. */
static inline void
test_add_rules (const GcogenConformanceRule *rules, const char *group, const char *name,
                GcogenSubjectFunc make)
{
  for (const GcogenConformanceRule *rule = rules; rule->name != NULL; rule++)
    {
      g_autofree char *path = g_strdup_printf ("/conformance/%s/%s/%s", group, name, rule->name);
      RuleTest test = { rule, { make, g_intern_string (name) } };

      g_test_add_data_func_full (path, g_memdup2 (&test, sizeof test), test_rule, g_free);
    }
}
