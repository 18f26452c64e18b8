/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The C++20 baseline: an asynchronous generator, with and without a buffer. */
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <coroutine>
#include <deque>
#include <exception>
#include <span>
#include <utility>

namespace baseline
{

/* A reactor's timer would raise this. Nothing does here, but every check is still a real load. */
inline constinit thread_local std::atomic<bool> preempt_flag{ false };
inline thread_local std::deque<std::coroutine_handle<>> run_queue;

inline bool
need_preempt () noexcept
{
  return preempt_flag.load (std::memory_order_relaxed);
}

[[gnu::cold, gnu::noinline]] inline std::coroutine_handle<>
schedule (std::coroutine_handle<> next) noexcept
{
  run_queue.push_back (next);
  return std::noop_coroutine ();
}

inline std::coroutine_handle<>
transfer (std::coroutine_handle<> next) noexcept
{
  if (need_preempt ()) [[unlikely]]
    return schedule (next);
  return next;
}

/* Owns a coroutine's frame. */
template <typename Promise> class Frame
{
public:
  using promise_type = Promise;

  Frame (std::coroutine_handle<Promise> coroutine) noexcept : handle (coroutine)
  {
  }
  Frame (Frame &&other) noexcept : handle (std::exchange (other.handle, nullptr))
  {
  }

  ~Frame ()
  {
    if (handle)
      handle.destroy ();
  }

protected:
  std::coroutine_handle<Promise> handle;
};

template <typename Promise> struct LazyPromise
{
  std::exception_ptr error;

  std::coroutine_handle<Promise>
  get_return_object () noexcept
  {
    return std::coroutine_handle<Promise>::from_promise (static_cast<Promise &> (*this));
  }

  std::suspend_always
  initial_suspend () noexcept
  {
    return {};
  }

  void
  unhandled_exception () noexcept
  {
    error = std::current_exception ();
  }

  void
  rethrow ()
  {
    if (error)
      std::rethrow_exception (std::exchange (error, nullptr));
  }
};

template <typename T> struct TaskPromise : LazyPromise<TaskPromise<T>>
{
  T result{};

  std::suspend_always
  final_suspend () noexcept
  {
    return {};
  }

  void
  return_value (T value) noexcept
  {
    result = value;
  }
};

/* A consumer. */
template <typename T> struct Task : Frame<TaskPromise<T>>
{
  using Frame<TaskPromise<T>>::Frame;

  T
  run ()
  {
    this->handle.resume ();
    for (; !run_queue.empty (); run_queue.pop_front ())
      {
        preempt_flag.store (false, std::memory_order_relaxed);
        run_queue.front ().resume ();
      }
    this->handle.promise ().rethrow ();
    return this->handle.promise ().result;
  }
};

/* Passes control from a producer to its consumer. */
struct HandOver : std::suspend_always
{
  template <typename Promise>
  std::coroutine_handle<>
  await_suspend (std::coroutine_handle<Promise> producer) noexcept
  {
    return transfer (producer.promise ().consumer);
  }
};

struct HandOverUnless : HandOver
{
  bool go_on;

  bool
  await_ready () const noexcept
  {
    return go_on;
  }
};

template <typename Promise> struct ProducerPromise : LazyPromise<Promise>
{
  std::coroutine_handle<> consumer;

  HandOver
  final_suspend () noexcept
  {
    return {};
  }

  void
  return_void () noexcept
  {
  }
};

/* Lends the consumer the producer's own value. */
template <typename T> struct UnbufferedPromise : ProducerPromise<UnbufferedPromise<T>>
{
  const T *value = nullptr;

  HandOver
  yield_value (const T &yielded) noexcept
  {
    value = &yielded;
    return {};
  }

  static bool
  has_element () noexcept
  {
    return false;
  }

  const T *
  take (bool ended)
  {
    if (!ended) [[likely]]
      return value;
    this->rethrow ();
    return nullptr;
  }
};

/* Lets the producer run on until an inline ring is full. The ring is always drained before it is
 * filled again, so both cursors go back to its start then, and neither has to wrap. */
template <typename T, unsigned Capacity>
struct RingPromise : ProducerPromise<RingPromise<T, Capacity>>
{
  std::array<T, Capacity> ring;
  T *head = ring.data ();
  T *tail = ring.data ();
  /* What did not fit of a yielded span. The consumer refills from it without a transfer. */
  std::span<const T> rest;

  bool
  can_go_on () const noexcept
  {
    return tail != ring.end () && !need_preempt ();
  }

  void
  fill_from_rest () noexcept
  {
    std::size_t count = std::min (rest.size (), std::size_t (ring.end () - tail));

    tail = std::copy_n (rest.begin (), count, tail);
    rest = rest.subspan (count);
  }

  HandOverUnless
  yield_value (T element) noexcept
  {
    *tail++ = std::move (element);
    return { {}, can_go_on () };
  }

  HandOverUnless
  yield_value (std::span<const T> elements) noexcept
  {
    rest = elements;
    fill_from_rest ();
    return { {}, can_go_on () };
  }

  bool
  has_element () noexcept
  {
    if (head != tail) [[likely]]
      return true;
    head = tail = ring.data ();
    if (rest.empty ())
      return false;
    fill_from_rest ();
    return true;
  }

  const T *
  take (bool /* ended */)
  {
    if (head != tail) [[likely]]
      return head++;
    this->rethrow ();
    return nullptr;
  }
};

/* `co_await generator ()` lends the next element, or gives null at the end. */
template <typename Promise> struct Generator : Frame<Promise>
{
  using Frame<Promise>::Frame;

  struct Pull
  {
    std::coroutine_handle<Promise> producer;

    bool
    await_ready () noexcept
    {
      return producer.promise ().has_element () || producer.done ();
    }

    std::coroutine_handle<>
    await_suspend (std::coroutine_handle<> consumer) noexcept
    {
      producer.promise ().consumer = consumer;
      return transfer (producer);
    }

    auto
    await_resume ()
    {
      return producer.promise ().take (producer.done ());
    }
  };

  Pull
  operator() () noexcept
  {
    return { this->handle };
  }
};

using Unbuffered = Generator<UnbufferedPromise<int>>;
using Ring16 = Generator<RingPromise<int, 16>>;

}
