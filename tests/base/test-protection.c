/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs fibers and hops under the processor's checks of calls and returns. */

#include "config.h"

#include <errno.h>
#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/gcogen.h>
#include <pthread.h>
#include <signal.h>
#include <support/shortage.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static gboolean yield_nested (GcogenCoroutine *co, gpointer depth, GError **error);

/* Leaves the fiber unfinished, so that it is closed. */
static void
pull_some (gpointer depth)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (yield_nested, depth, NULL));
  for (int i = 0; i < 3; i++)
    {
      g_assert_true (gcogen_iter_next_int (&iter, &value, NULL));
      g_assert_cmpint (value, ==, i);
    }
}

static gboolean
yield_nested (GcogenCoroutine *co, gpointer depth, GError **error)
{
  gpointer deeper = GINT_TO_POINTER (GPOINTER_TO_INT (depth) - 1);

  for (int i = 0; gcogen_yield_int (co, i); i++)
    if (depth != NULL && i == 0)
      gcogen_hop (pull_some, deeper);
    else if (depth != NULL)
      pull_some (deeper);
  return TRUE;
}

static void
use_fibers (void)
{
  pull_some (GINT_TO_POINTER (2));
}

#define N_FIBERS 7

/* Returns TRUE in a fresh process. The stubs that bind symbols lazily need not have landing pads. */
static gboolean
in_subprocess (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_setenv ("LD_BIND_NOW", "1", TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  return FALSE;
}

#ifdef __x86_64__

/* Few machines have shadow stacks on. So the processor traps before each instruction, and the handler
 * does what Intel's manual and Linux say of them. The library finds them on, as it would for real. */

#define TRAP_FLAG 0x100
#define MAP_SHADOW_STACK 453
#define TOKEN_64_BIT 1
#define TOKEN_OF_PREVIOUS 2

static struct
{
  guint64 first_stack[4096];
  guint64 *pointer;
  gboolean is_on;
  gboolean is_shown; /* to rdssp */
  gboolean has_called;
  gboolean needs_landing_pad;
  guint n_mapped;
} volatile shadow;

static void
require (gboolean condition, const char *fault)
{
  if (!condition)
    _exit (write (STDERR_FILENO, fault, strlen (fault)) > 0 ? 1 : 2);
}

static greg_t
make_system_call (const greg_t *registers)
{
  guint8 *top;
  long result;

  if (registers[REG_RAX] != MAP_SHADOW_STACK)
    {
      result =
        syscall (registers[REG_RAX], registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                 registers[REG_R10], registers[REG_R8], registers[REG_R9]);
      return result == -1 ? -errno : result;
    }

  require (registers[REG_RDX] == 1, "no token was asked for");
  top = mmap (NULL, registers[REG_RSI], PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  top += registers[REG_RSI];
  ((guint64 *) (gpointer) top)[-1] = (guint64) top | TOKEN_64_BIT;
  shadow.n_mapped++;
  return (greg_t) top - registers[REG_RSI];
}

/* Returns the length of the instruction, if it has done its work. */
static int
emulate (greg_t *registers, const guint8 *code)
{
  static const int numbers[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX,
                                 REG_RSP, REG_RBP, REG_RSI, REG_RDI };

  if (memcmp (code, "\x0f\x05", 2) == 0)
    {
      registers[REG_RAX] = make_system_call (registers);
      return 2;
    }
  if (memcmp (code, "\xf3\x48\x0f\x1e", 4) == 0 && shadow.is_shown) /* rdssp */
    {
      registers[numbers[code[4] & 7]] = (greg_t) shadow.pointer;
      return 5;
    }
  if (memcmp (code, "\xf3\x0f\x01\xea", 4) == 0) /* saveprevssp */
    {
      guint64 token = *shadow.pointer++;
      guint64 *previous = (guint64 *) (token & ~(guint64) 3);

      require (token & TOKEN_OF_PREVIOUS, "no token of the previous stack");
      previous[-1] = (guint64) previous | TOKEN_64_BIT;
      return 4;
    }
  if (memcmp (code, "\xf3\x0f\x01", 3) == 0 && code[3] >> 3 == 5) /* rstorssp */
    {
      guint64 *token = (guint64 *) registers[numbers[code[3] & 7]];

      require (*token == ((guint64) (token + 1) | TOKEN_64_BIT), "a wrong token");
      *token = (guint64) shadow.pointer | TOKEN_OF_PREVIOUS | TOKEN_64_BIT;
      shadow.pointer = token;
      return 4;
    }
  return 0;
}

/* The system's libraries need not have landing pads, and the compiler sees to those of C functions. */
static gboolean
is_tracked (const guint8 *code)
{
#if defined(__CET__) && __CET__ & 1
  return code >= (guint8 *) gcogen_switch_resume && code <= (guint8 *) gcogen_switch_call + 32;
#else
  return FALSE;
#endif
}

static void
follow_branch (const guint8 *code, const guint64 *stack)
{
  gboolean is_exempt = FALSE;
  int operation;

  for (; strchr ("\x3e\x66\x67\xf2\xf3", *code) != NULL || *code >> 4 == 4; code++)
    is_exempt |= *code == 0x3e;
  operation = *code == 0xff ? code[1] >> 3 & 7 : 0;

  shadow.has_called = *code == 0xe8 || operation == 2;
  shadow.needs_landing_pad = (operation == 2 || operation == 4) && !is_exempt;
  /* The calls that were under way at the start are not known. */
  if (*code == 0xc3 && shadow.pointer != shadow.first_stack + G_N_ELEMENTS (shadow.first_stack))
    require (*shadow.pointer++ == *stack, "a return to the wrong place");
}

static void
step (int number, siginfo_t *info, void *context)
{
  static const guint8 *last;
  greg_t *registers = ((ucontext_t *) context)->uc_mcontext.gregs;
  const guint64 *stack = (guint64 *) registers[REG_RSP];
  const guint8 *code = (guint8 *) registers[REG_RIP];

  if (shadow.has_called)
    *--shadow.pointer = *stack;
  if (shadow.needs_landing_pad && (is_tracked (last) || is_tracked (code)))
    require (memcmp (code, "\xf3\x0f\x1e\xfa", 4) == 0, "no landing pad");

  for (int length; (length = emulate (registers, code)) > 0;)
    code += length;
  follow_branch (code, stack);

  last = code;
  registers[REG_RIP] = (greg_t) code;
  registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (shadow.is_on ? TRAP_FLAG : 0);
}

static void
use_fibers_in_steps (gboolean is_shown)
{
  shadow.pointer = (guint64 *) shadow.first_stack + G_N_ELEMENTS (shadow.first_stack);
  shadow.is_shown = is_shown;
  /* The first use is long, and starts a thread, which the handler could not. */
  use_fibers ();
  test_refuse_threads (TRUE);
  sigaction (SIGTRAP, &(struct sigaction) { .sa_sigaction = step, .sa_flags = SA_SIGINFO }, NULL);

  shadow.is_on = TRUE;
  raise (SIGTRAP);
  use_fibers ();
  shadow.is_on = FALSE;
}

static void
test_protected (void)
{
  if (in_subprocess ())
    {
      use_fibers_in_steps (TRUE);
      g_assert_cmpuint (shadow.n_mapped, ==, N_FIBERS);
      return;
    }
  g_test_trap_assert_stderr ("");
  g_test_trap_assert_passed ();
}

/* The usual switch gets as far as a return, and so its jumps have passed. */
static void
test_checks_are_on (void)
{
  if (in_subprocess ())
    {
      use_fibers_in_steps (FALSE);
      return;
    }
  g_test_trap_assert_stderr ("a return to the wrong place");
}

#else

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
extern char __executable_start[];
extern char __etext[];
/* NOLINTEND(bugprone-reserved-identifier) */

/* The C library's is linked into the program, and may lack a landing pad. Nothing forks here. */
int
pthread_atfork (void (*prepare) (void), void (*parent) (void), void (*child) (void))
{
  return 0;
}

/* The loader does this only if the C library's start-up files have landing pads too. */
static void
check_branch_targets (void)
{
  g_assert_cmpuint (getauxval (AT_HWCAP) & HWCAP_PACA, !=, 0);
  g_assert_no_errno (
    mprotect (__executable_start, __etext - __executable_start, PROT_READ | PROT_EXEC | PROT_BTI));
}

#define HAS_SHADOW_STACKS (G_GUINT64_CONSTANT (1) << 32)
#define SET_SHADOW_STACK_STATUS 75

/* The new shadow stack is empty, so nothing that has been called so far can return. */
__attribute__ ((always_inline)) static inline void
turn_shadow_stack_on (void)
{
  __asm__ volatile ("mov x8, %0; mov x0, %1; mov x1, 1; mov x2, 0; mov x3, 0; mov x4, 0; svc 0"
                    :
                    : "i"(SYS_prctl), "i"(SET_SHADOW_STACK_STATUS)
                    : "x0", "x1", "x2", "x3", "x4", "x8", "memory");
  g_assert_true (gcogen_switch_has_shadow_stack ());
}

/* qemu has shadow stacks from version 10.2. */
static void
test_protected (void)
{
  if (in_subprocess ())
    {
      check_branch_targets ();
      if ((getauxval (AT_HWCAP) & HAS_SHADOW_STACKS) != 0)
        turn_shadow_stack_on ();
      use_fibers ();
      _exit (0);
    }
  g_test_trap_assert_passed ();
}

__attribute__ ((target ("branch-protection=none"))) static void
leave_without_landing_pad (void)
{
  _exit (0);
}

static void
test_checks_are_on (void)
{
  void (*volatile func) (void) = leave_without_landing_pad;

  if (in_subprocess ())
    {
      check_branch_targets ();
      g_print ("checking\n");
      func ();
    }
  g_test_trap_assert_stdout ("*checking*");
  g_test_trap_assert_failed ();
}

#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/protection/fibers-and-hops-keep-to-it", test_protected);
  g_test_add_func ("/protection/a-breach-is-noticed", test_checks_are_on);
  return g_test_run ();
}
