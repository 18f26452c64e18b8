/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One file, because each file that includes Asio takes many seconds to compile. The executor types
 * are concrete and the contexts know their thread counts, which is how Asio runs fastest. */
#include <bench-echo.h>
#include <bench-ints.h>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <latch>
#include <optional>
#include <vector>

namespace
{

namespace asio = boost::asio;

using Executor = asio::io_context::executor_type;
using Clock = std::chrono::steady_clock;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
template <typename T> using Awaitable = asio::awaitable<T, Executor>;

constexpr asio::use_awaitable_t<Executor> use_awaitable;

std::optional<asio::io_context> context;
std::optional<asio::thread_pool> pool;
std::vector<Timer> timers;
std::vector<Socket> clients;
std::vector<Socket> servers;

void
set_up_context (gsize /* n */)
{
  context.emplace (1);
}

void
tear_down ()
{
  timers.clear ();
  clients.clear ();
  servers.clear ();
  context.reset ();
  pool.reset ();
}

void
start (Awaitable<void> coroutine)
{
  asio::co_spawn (context->get_executor (), std::move (coroutine),
                  [] (const std::exception_ptr &error) {
                    if (error)
                      std::rethrow_exception (error);
                  });
}

guint64
run_post (gsize n)
{
  guint64 sum = 0;

  /* From inside the context, where a post takes no lock. */
  asio::post (*context, [&sum, n] {
    for (gsize i = 0; i < n; i++)
      asio::post (*context, [&sum, i] { sum += i; });
  });
  context->run ();
  return sum;
}

Awaitable<void>
add (guint64 *sum, gsize i)
{
  *sum += i;
  co_return;
}

Awaitable<void>
spawn_and_join (guint64 *sum, gsize n)
{
  for (gsize i = 0; i < n; i++)
    co_await asio::co_spawn (context->get_executor (), add (sum, i), use_awaitable);
}

guint64
run_spawn (gsize n)
{
  guint64 sum = 0;

  start (spawn_and_join (&sum, n));
  context->run ();
  return sum;
}

void
set_up_pool (gsize /* n */)
{
  pool.emplace (BENCH_THREADS);
}

guint64
run_strand (gsize n)
{
  auto strand = asio::make_strand (*pool);
  /* Keeps one thread from taking both shares. */
  std::latch all_threads (BENCH_THREADS);
  guint64 sum = 0;

  for (gsize thread = 0; thread < BENCH_THREADS; thread++)
    asio::post (*pool, [&, thread] {
      all_threads.arrive_and_wait ();
      for (gsize i = thread; i < n; i += BENCH_THREADS)
        asio::post (strand, [&sum, i] { sum += i; });
    });
  pool->join ();
  return sum;
}

void
set_up_timers (gsize n)
{
  set_up_context (n);
  timers.reserve (n);
  for (gsize i = 0; i < n; i++)
    timers.emplace_back (context->get_executor ());
}

guint64
run_timers (gsize n)
{
  guint64 sum = 0;

  asio::post (*context, [&sum, n] {
    auto now = Clock::now ();

    for (gsize i = 0; i < n; i++)
      {
        timers[i].expires_at (now + std::chrono::milliseconds (bench_timer_delay_ms (i)));
        timers[i].async_wait ([&sum, i] (boost::system::error_code error) {
          if (error == asio::error::operation_aborted)
            sum += i;
        });
      }
    for (Timer &timer : timers)
      timer.cancel ();
  });
  context->run ();
  return sum;
}

template <gsize Count>
void
set_up_echo (gsize n)
{
  g_autofree BenchConnection *connections = bench_echo_connect (Count);

  set_up_context (n);
  for (gsize i = 0; i < Count; i++)
    {
      clients.emplace_back (context->get_executor (), asio::ip::tcp::v4 (), connections[i].client);
      servers.emplace_back (context->get_executor (), asio::ip::tcp::v4 (), connections[i].server);
    }
}

Awaitable<void>
serve (gsize connection, gsize n)
{
  guint8 message[BENCH_ECHO_SIZE];

  for (gsize trip = connection; trip < n; trip += servers.size ())
    {
      co_await asio::async_read (servers[connection], asio::buffer (message), use_awaitable);
      co_await asio::async_write (servers[connection], asio::buffer (message), use_awaitable);
    }
}

Awaitable<void>
ask (gsize connection, gsize n, guint64 *sum)
{
  guint8 request[BENCH_ECHO_SIZE];
  guint8 reply[BENCH_ECHO_SIZE];

  for (gsize trip = connection; trip < n; trip += clients.size ())
    {
      bench_echo_fill (request, trip);
      co_await asio::async_write (clients[connection], asio::buffer (request), use_awaitable);
      co_await asio::async_read (clients[connection], asio::buffer (reply), use_awaitable);
      *sum += bench_echo_checksum (reply);
    }
}

guint64
run_echo (gsize n)
{
  guint64 sum = 0;

  for (gsize connection = 0; connection < clients.size (); connection++)
    {
      start (serve (connection, n));
      start (ask (connection, n, &sum));
    }
  context->run ();
  return sum;
}

const BenchSide sides[] = {
  { "post", &bench_items, run_post, set_up_context, tear_down },
  { "spawn", &bench_items, run_spawn, set_up_context, tear_down },
  { "strand", &bench_items, run_strand, set_up_pool, tear_down },
  { "timers", &bench_timers, run_timers, set_up_timers, tear_down },
  { "echo-1", &bench_echo, run_echo, set_up_echo<1>, tear_down },
  { "echo-1000", &bench_echo, run_echo, set_up_echo<BENCH_ECHO_MANY>, tear_down },
};

}

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
