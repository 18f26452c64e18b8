/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "expected.h"

static void
append (Expected *self, int value)
{
  g_assert_cmpint (self->length, <, EXPECTED_MAX);
  self->values[self->length++] = value;
  self->may_fail[self->length] = FALSE;
}

/* Returns FALSE if the operator ends at this element. */
static gboolean
pass_element (Expected *self, const Node *node, int index, int value)
{
  switch (node->kind)
    {
    case NODE_MAP:
    case NODE_PARALLEL_MAP:
    case NODE_NESTED_MAP:
      append (self, plan_map (value));
      return TRUE;
    case NODE_FILTER:
    case NODE_TAKE_WHILE:
      if (!plan_passes (node, value))
        return node->kind == NODE_FILTER;
      break;
    case NODE_SKIP:
      if (index < node->number)
        return TRUE;
      break;
    case NODE_FLAT_MAP:
      for (int i = 0; i < plan_count_inner (value); i++)
        append (self, value + i);
      return TRUE;
    case NODE_MERGE_ZEROS:
      value = 0;
      break;
    default:
      break;
    }
  append (self, value);
  return TRUE;
}

static void
pass_all (Expected *self, const Node *node, const Expected *input)
{
  self->may_end = TRUE;
  for (int i = 0; node->kind != NODE_TAKE || i < node->number; i++)
    {
      self->may_fail[self->length] |= input->may_fail[i];
      if (i == input->length)
        {
          self->may_end = input->may_end;
          return;
        }
      if (!pass_element (self, node, i, input->values[i]))
        return;
    }
}

static void
zip (Expected *self, const Expected *first, const Expected *second)
{
  int length = MIN (first->length, second->length);

  for (int i = 0; i <= length; i++)
    {
      self->may_fail[i] = first->may_fail[i] || second->may_fail[i];
      if (i < length)
        append (self, plan_zip (first->values[i], second->values[i]));
    }
  self->may_end =
    (first->length == length && first->may_end) || (second->length == length && second->may_end);
}

/* After n elements, `fits[i]` says whether they can be i of @first's and n - i of @second's. */
static void
merge (Expected *self, const Node *node, const Expected *first, const Expected *second)
{
  g_autofree gboolean *fits = g_new0 (gboolean, first->length + 1);

  fits[0] = TRUE;
  for (int n = 0;; n++)
    {
      gboolean any_fits = FALSE;
      int value;

      for (int i = 0; i <= first->length; i++)
        if (fits[i])
          {
            any_fits = TRUE;
            self->may_fail[n] |= first->may_fail[i] || second->may_fail[n - i];
          }
      if (!any_fits)
        g_error ("Element %d of merge #%d is the next of neither input", n - 1, node->id);
      if (n == (int) node->order->len)
        break;

      value = g_array_index (node->order, int, n);
      append (self, value);
      for (int i = first->length; i >= 0; i--)
        fits[i] = (fits[i] && n - i < second->length && second->values[n - i] == value)
                  || (i > 0 && fits[i - 1] && first->values[i - 1] == value);
    }
  self->may_end =
    first->may_end && second->may_end && self->length == first->length + second->length;
}

Expected *
expected_new (const Node *node, gboolean may_fail_anywhere)
{
  g_autofree Expected *input =
    node->input != NULL ? expected_new (node->input, may_fail_anywhere) : NULL;
  g_autofree Expected *other =
    node->other != NULL ? expected_new (node->other, may_fail_anywhere) : NULL;
  Expected *self = g_new (Expected, 1);

  self->length = self->may_fail[0] = 0;
  if (input == NULL)
    {
      for (int i = 0; i < node->number; i++)
        append (self, node->first + i);
      self->may_end = node->fate == FATE_END;
      self->may_fail[self->length] = node->fate == FATE_FAIL;
    }
  else if (other != NULL && node->kind == NODE_ZIP)
    zip (self, input, other);
  else if (other != NULL && node->kind == NODE_MERGE)
    merge (self, node, input, other);
  else
    pass_all (self, node, input);

  if (other != NULL
      && (node->kind == NODE_MERGE_ZEROS || (node->kind == NODE_CONCAT && input->may_end)))
    {
      pass_all (self, node, other);
      self->may_end &= input->may_end;
    }

  /* A chunk that is not full is held back until the input is over. */
  if (node->kind == NODE_CHUNK && !self->may_end && !may_fail_anywhere)
    while (self->length % node->number != 0 && !self->may_fail[self->length])
      self->length--;
  return self;
}
