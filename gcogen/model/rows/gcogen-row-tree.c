/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A node is split when it is full and freed when it is empty; neighbours are not joined. So there
 * are never more leaves than rows, and the height grows only with the logarithm of the insertions. */

#include "config.h"

#include <gcogen/model/rows/gcogen-row-tree-private.h>
#include <string.h>

#define WIDTH 64

typedef struct _Branch Branch;

typedef struct
{
  Branch *parent;
  guint length;
  gboolean is_branch;
  GcogenRow *rows[WIDTH]; /* in a branch, the first row below each child */
} Node;

struct _Branch
{
  Node node;
  guint counts[WIDTH];
  Node *children[WIDTH];
};

static Node *
node_new (gboolean is_branch)
{
  Node *node = g_malloc (is_branch ? sizeof (Branch) : sizeof (Node));

  node->parent = NULL;
  node->length = 0;
  node->is_branch = is_branch;
  return node;
}

static guint
find_row (const Node *node, const GcogenRow *row)
{
  guint index = 0;

  while (node->rows[index] != row)
    index++;
  return index;
}

static guint
find_in_parent (const Node *node)
{
  guint index = 0;

  while (node->parent->children[index] != node)
    index++;
  return index;
}

/* How many rows lie in or below the entries before @index. */
static guint
count_before (const Node *node, guint index)
{
  guint count = 0;

  if (!node->is_branch)
    return index;
  for (guint i = 0; i < index; i++)
    count += ((const Branch *) node)->counts[i];
  return count;
}

/* Tells the ancestors of @node that it has gained or lost a row, or has another first one. */
static void
update_ancestors (Node *node, int change)
{
  for (; node->parent != NULL; node = &node->parent->node)
    {
      guint index = find_in_parent (node);

      node->parent->counts[index] += change;
      node->parent->node.rows[index] = node->rows[0];
    }
}

/* Moves the entries of @from that start at @start, to start at @to_start in @to. */
static void
move_entries (Node *to, guint to_start, Node *from, guint start)
{
  guint count = from->length - start;

  memmove (to->rows + to_start, from->rows + start, count * sizeof (gpointer));
  if (from->is_branch)
    {
      memmove (((Branch *) to)->counts + to_start, ((Branch *) from)->counts + start,
               count * sizeof (guint));
      memmove (((Branch *) to)->children + to_start, ((Branch *) from)->children + start,
               count * sizeof (gpointer));
    }
  from->length = start;
  to->length = to_start + count;
}

static void
set_child (Branch *branch, guint index, Node *child)
{
  branch->node.rows[index] = child->rows[0];
  branch->counts[index] = count_before (child, child->length);
  branch->children[index] = child;
  child->parent = branch;
}

/* Moves the entries from @start on to a new node after @node. */
static void
split (GcogenRowTree *self, Node *node, guint start)
{
  Node *next = node_new (node->is_branch);
  guint index;

  if (node->parent == NULL)
    {
      Node *root = self->root = node_new (TRUE);

      root->length = 1;
      set_child ((Branch *) root, 0, node);
    }
  else if (node->parent->node.length == WIDTH)
    split (self, &node->parent->node, WIDTH / 2);

  move_entries (next, 0, node, start);
  for (guint i = 0; i < next->length; i++)
    if (next->is_branch)
      ((Branch *) next)->children[i]->parent = (Branch *) next;
    else
      next->rows[i]->leaf = next;

  index = find_in_parent (node);
  move_entries (&node->parent->node, index + 2, &node->parent->node, index + 1);
  set_child (node->parent, index, node);
  set_child (node->parent, index + 1, next);
}

/* Finds the leaf of @position, which may be the length, and makes it a position in that leaf. */
static Node *
find_leaf (const GcogenRowTree *self, guint *position)
{
  Node *node = self->root;

  while (node->is_branch)
    {
      const Branch *branch = (Branch *) node;
      guint index = 0;

      while (index + 1 < node->length && *position >= branch->counts[index])
        *position -= branch->counts[index++];
      node = branch->children[index];
    }
  return node;
}

GcogenRow *
gcogen_row_tree_get (const GcogenRowTree *self, guint position)
{
  const Node *leaf;

  g_assert (position < self->length);
  leaf = find_leaf (self, &position);
  return leaf->rows[position];
}

guint
gcogen_row_tree_get_position (const GcogenRow *row)
{
  const Node *node = row->leaf;
  guint position = find_row (node, row);

  for (; node->parent != NULL; node = &node->parent->node)
    position += count_before (&node->parent->node, find_in_parent (node));
  return position;
}

guint
gcogen_row_tree_search (const GcogenRowTree *self, const GcogenRow *row,
                        GcogenRowPrecedesFunc precedes, gpointer data)
{
  guint position = 0;

  for (const Node *node = self->root; node != NULL;)
    {
      guint low = node->is_branch ? 1 : 0;
      guint high = node->length;

      while (low < high)
        {
          guint middle = (low + high) / 2;

          /* In a long list each row is a miss of the cache, so ask for both that may come next. */
          __builtin_prefetch (node->rows[(low + middle) / 2]->sort_key);
          __builtin_prefetch (node->rows[(middle + high) / 2]->sort_key);
          if (precedes (row, node->rows[middle], data))
            high = middle;
          else
            low = middle + 1;
        }

      if (!node->is_branch)
        return position + low;
      position += count_before (node, low - 1);
      node = ((const Branch *) node)->children[low - 1];
    }
  return 0;
}

void
gcogen_row_tree_insert (GcogenRowTree *self, guint position, GcogenRow *row)
{
  guint index = position;
  Node *leaf;

  g_assert (position <= self->length);
  if (self->root == NULL)
    self->root = node_new (FALSE);

  leaf = find_leaf (self, &index);
  if (leaf->length == WIDTH)
    {
      /* Rows that come in order leave full leaves behind. */
      split (self, leaf, index == WIDTH ? WIDTH - 1 : WIDTH / 2);
      index = position;
      leaf = find_leaf (self, &index);
    }

  move_entries (leaf, index + 1, leaf, index);
  leaf->rows[index] = row;
  row->leaf = leaf;
  update_ancestors (leaf, 1);
  self->length++;
}

void
gcogen_row_tree_remove (GcogenRowTree *self, GcogenRow *row)
{
  Node *node = row->leaf;
  guint index = find_row (node, row);

  self->length--;
  while (node->length == 1 && node->parent != NULL)
    {
      Node *parent = &node->parent->node;

      index = find_in_parent (node);
      g_free (node);
      node = parent;
    }

  move_entries (node, index, node, index + 1);
  update_ancestors (node, -1);

  while ((node = self->root)->is_branch && node->length == 1)
    {
      self->root = ((Branch *) node)->children[0];
      ((Node *) self->root)->parent = NULL;
      g_free (node);
    }
  if (self->length == 0)
    g_clear_pointer (&self->root, g_free);
}

void
gcogen_row_tree_replace (GcogenRow *row, GcogenRow *replacement)
{
  Node *leaf = replacement->leaf = row->leaf;

  leaf->rows[find_row (leaf, row)] = replacement;
  if (leaf->rows[0] == replacement)
    update_ancestors (leaf, 0);
}

gboolean
gcogen_row_tree_shrink (GcogenRowTree *self)
{
  Node *node = self->root;

  if (node == NULL)
    return FALSE;
  while (node->is_branch && node->length > 0)
    node = ((Branch *) node)->children[node->length - 1];

  if (node->parent != NULL)
    node->parent->node.length--;
  else
    *self = (GcogenRowTree) { NULL };
  g_free (node);
  return TRUE;
}
