/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What introspection cannot say: the types of elements, and structs that live at one address. */

[CCode (cheader_filename = "gcogen/bindings/vala/gcogen-vala.h")]
namespace Gcogen {
  [CCode (cname = "GcogenValaPredicate")]
  public delegate bool ElementPredicate<T> (T element);

  [CCode (cname = "GcogenValaProducerFunc")]
  public delegate void ProducerFunc<T> (Producer<T> producer) throws GLib.Error;

  [CCode (cname = "GcogenValaFilterFunc")]
  public delegate bool FilterFunc<T> (T element) throws GLib.Error;

  [CCode (cname = "GcogenValaMapFunc")]
  public delegate U MapFunc<T, U> (T element) throws GLib.Error;

  [CCode (cname = "GcogenValaTapFunc")]
  public delegate void TapFunc<T> (T element) throws GLib.Error;

  [CCode (cname = "GcogenValaJoinFunc")]
  public delegate V JoinFunc<T, U, V> (T first, U second) throws GLib.Error;

  [CCode (cname = "GcogenValaMapFunc")]
  public delegate Generator<T>? RecoverFunc<T> (GLib.Error error) throws GLib.Error;

  [CCode (cname = "GcogenValaMapFunc")]
  public delegate Generator<T>? RetryFunc<T> (GLib.Error? last_error) throws GLib.Error;

  [CCode (cname = "GcogenValaBeginFunc")]
  public delegate void BeginFunc (GLib.Cancellable cancellable, GLib.AsyncReadyCallback done);

  [CCode (cname = "GcogenValaStartFunc")]
  public delegate void ElementBeginFunc<T> (T element, GLib.Cancellable cancellable, GLib.AsyncReadyCallback done);

  [CCode (cname = "GcogenValaMapFunc")]
  public delegate U EndFunc<U> (GLib.AsyncResult result) throws GLib.Error;

  public delegate void DemandFunc<T> (PushHandle<T> handle, uint n_wanted);

  [CCode (cname = "gcogen_vala_generate")]
  public Generator<T> generate<T> (owned ProducerFunc<T> func, Buffer? buffer = null);

  [CCode (cname = "gcogen_vala_generate_in_thread")]
  public Generator<T> generate_in_thread<T> (owned ProducerFunc<T> func, Buffer? buffer = null);

  [CCode (cname = "gcogen_vala_concat_all")]
  public Generator<T> concat<T> (Generator<T>[] sources);

  [CCode (cname = "gcogen_vala_merge_all")]
  public Generator<T> merge<T> (Generator<T>[] sources, MergeFlags flags = Gcogen.MergeFlags.NONE);

  [CCode (cname = "gcogen_vala_zip_all")]
  public Generator<Chunk<T>> zip<T> (Generator<T>[] sources);

  [CCode (cname = "gcogen_vala_retry")]
  public Generator<T> retry<T> (owned RetryFunc<T> func, uint attempts = 3, GLib.TimeSpan delay = GLib.TimeSpan.SECOND, GLib.TimeSpan max_delay = 0);

  [CCode (cname = "gcogen_vala_from_property")]
  public Generator<T> from_property<T> (GLib.Object object, string name) throws GLib.Error;

  [CCode (cname = "gcogen_vala_spawn")]
  public Generator<GLib.Bytes> spawn ([CCode (array_length = false, array_null_terminated = true)] string[] argv, string? cwd = null, [CCode (array_length = false, array_null_terminated = true)] string[]? envp = null, int[]? ok_codes = null);

  [CCode (cname = "gcogen_vala_spawn_both_streams")]
  public Generator<OutputLine> spawn_both_streams ([CCode (array_length = false, array_null_terminated = true)] string[] argv, string? cwd = null, [CCode (array_length = false, array_null_terminated = true)] string[]? envp = null, int[]? ok_codes = null);

  [CCode (type_id = "gcogen_base_generator_get_type ()")]
  public abstract class BaseGenerator<T> : GLib.Object, Generator<T> {
    [CCode (construct_function = "gcogen_vala_base_generator_construct", has_new_function = false)]
    protected BaseGenerator ();
    [NoWrapper]
    public abstract Status pull (Waiter waiter, out Run run) throws GLib.Error;
    [CCode (vfunc_name = "close")]
    [NoWrapper]
    public virtual bool poll_close (Waiter waiter);
  }

  [CCode (type_cname = "GcogenGeneratorInterface", type_id = "gcogen_generator_get_type ()")]
  public interface Generator<T> : GLib.Object {
    [NoWrapper]
    public abstract Status pull (Waiter waiter, out Run run) throws GLib.Error;
    [CCode (vfunc_name = "close")]
    [NoWrapper]
    public virtual bool poll_close (Waiter waiter);

    [CCode (cname = "gcogen_vala_cast")]
    public Generator<U> cast<U> () throws GLib.Error;
    [CCode (cname = "gcogen_vala_iterator_new")]
    public Iterator<T> iterator ();
    [CCode (cname = "gcogen_vala_next")]
    public bool next (out unowned T element, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (cname = "gcogen_vala_next_timeout")]
    public Status next_timeout (GLib.TimeSpan timeout, out unowned T element, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (finish_name = "gcogen_vala_next_finish")]
    public async bool next_async (GLib.Cancellable? cancellable, out unowned T element) throws GLib.Error;
    [CCode (finish_name = "gcogen_vala_next_batch_finish")]
    public async Batch<T>? next_batch_async (uint max_size = 0, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (cname = "gcogen_vala_foreach_async", finish_name = "gcogen_generator_foreach_finish")]
    public async void foreach_async (owned ElementPredicate<T> func, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (cname = "gcogen_vala_fold")]
    public U fold<U> (U initial, JoinFunc<U, T, U> func, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (cname = "gcogen_vala_fold_async", finish_name = "gcogen_vala_fold_finish")]
    public async U fold_async<U> (U initial, owned JoinFunc<U, T, U> func, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (cname = "gcogen_vala_first")]
    public bool first (out unowned T element, GLib.Cancellable? cancellable = null) throws GLib.Error;
    [CCode (finish_name = "gcogen_vala_first_finish")]
    public async bool first_async (GLib.Cancellable? cancellable, out unowned T element) throws GLib.Error;

    [CCode (cname = "gcogen_vala_filter")]
    public Generator<T> filter (owned FilterFunc<T> func);
    [CCode (cname = "gcogen_vala_take_while")]
    public Generator<T> take_while (owned FilterFunc<T> func);
    [CCode (cname = "gcogen_vala_skip_while")]
    public Generator<T> skip_while (owned FilterFunc<T> func);
    [CCode (cname = "gcogen_vala_distinct")]
    public Generator<T> distinct ();
    [CCode (cname = "gcogen_vala_distinct_by")]
    public Generator<T> distinct_by<K> (owned MapFunc<T, K> key);
    [CCode (cname = "gcogen_vala_tap")]
    public Generator<T> tap (owned TapFunc<T> func);
    [CCode (cname = "gcogen_vala_scan")]
    public Generator<U> scan<U> (U initial, owned JoinFunc<U, T, U> func);
    [CCode (cname = "gcogen_vala_map")]
    public Generator<U> map<U> (owned MapFunc<T, U> func);
    [CCode (cname = "gcogen_vala_parallel_map")]
    public Generator<U> parallel_map<U> (owned MapFunc<T, U> func, Scheduler? scheduler = null, uint max_jobs = 0, uint max_ahead = 0);
    [CCode (cname = "gcogen_vala_flat_map")]
    public Generator<U> flat_map<U> (owned MapFunc<T, Generator<U>> func);
    [CCode (cname = "gcogen_vala_switch_to_latest")]
    public Generator<U> switch_to_latest<U> (owned MapFunc<T, Generator<U>> func);
    [CCode (cname = "gcogen_vala_zip")]
    public Generator<V> zip<U, V> (Generator<U> other, owned JoinFunc<T, U, V> func);
    [CCode (cname = "gcogen_vala_combine_latest")]
    public Generator<V> combine_latest<U, V> (Generator<U> other, owned JoinFunc<T, U, V> func);
    [CCode (cname = "gcogen_vala_concurrent_map")]
    public Generator<U> concurrent_map<U> (owned ElementBeginFunc<T> begin, owned EndFunc<U> end, uint max_jobs = 0, ConcurrentFlags flags = Gcogen.ConcurrentFlags.NONE);
    [CCode (cname = "gcogen_vala_catch")]
    public Generator<T> @catch (owned RecoverFunc<T> func);
    [CCode (cname = "gcogen_vala_tee")]
    public Generator<T>[] tee (uint n_branches = 2, uint max_ahead = 0);
    [CCode (cname = "gcogen_vala_group_adjacent")]
    public Generator<Chunk<T>> group_adjacent ();
    [CCode (cname = "gcogen_vala_group_adjacent_by")]
    public Generator<Chunk<T>> group_adjacent_by<K> (owned MapFunc<T, K> key);
    [CCode (cname = "gcogen_input_stream_new")]
    public GLib.InputStream to_input_stream ();
  }

  [CCode (type_id = "gcogen_chunk_get_type ()")]
  public sealed class Chunk<T> : GLib.Object {
    public int size { [CCode (cname = "gcogen_vala_chunk_get_size")] get; }
    [CCode (cname = "gcogen_vala_chunk_get")]
    public unowned T @get (int index);
  }

  [CCode (cname = "GcogenValaEqualFunc")]
  public delegate bool EqualFunc<T> (T first, T second);

  [CCode (cname = "GcogenValaCompareFunc")]
  public delegate int CompareFunc<T> (T first, T second);

  [CCode (cname = "GcogenValaMapFunc")]
  public delegate Generator? SearchFunc<T> (T query) throws GLib.Error;

  [CCode (type_id = "gcogen_list_model_get_type ()")]
  public sealed class ListModel : GLib.Object {
    [CCode (cname = "gcogen_vala_list_model_set_key_func")]
    public void set_key_func<T, K> (owned MapFunc<T, K>? func);
    [CCode (cname = "gcogen_vala_list_model_set_remove_func")]
    public void set_remove_func<T> (owned FilterFunc<T>? func);
    [CCode (cname = "gcogen_vala_list_model_set_equal_func")]
    public void set_equal_func<T> (owned EqualFunc<T>? func);
    [CCode (cname = "gcogen_vala_list_model_set_sort_key_func")]
    public void set_sort_key_func<T, K> (owned MapFunc<T, K>? func);
    [CCode (cname = "gcogen_vala_list_model_set_compare_func")]
    public void set_compare_func<T> (owned CompareFunc<T>? func);
    [CCode (cname = "gcogen_vala_list_model_search")]
    public void search<T> (Generator<T> queries, owned SearchFunc<T> func);
  }

  [CCode (type_id = "gcogen_item_get_type ()")]
  public sealed class Item : GLib.Object {
    [CCode (cname = "gcogen_vala_item_get_element")]
    public unowned T get_element<T> ();
  }

  [CCode (type_id = "gcogen_push_handle_get_type ()")]
  public sealed class PushHandle<T> : GLib.Object {
    [CCode (cname = "gcogen_vala_push_handle_new", has_construct_function = false)]
    public PushHandle (Buffer? buffer = null);
    [CCode (cname = "gcogen_vala_push")]
    public void push (T element) throws GLib.Error;
    public void set_demand_func (owned DemandFunc<T> func);
  }

  [CCode (cname = "GcogenValaIterator", lower_case_cprefix = "gcogen_vala_iterator_")]
  [Compact]
  public class Iterator<T> {
    public bool next () throws GLib.Error;
    public unowned T @get ();
  }

  [CCode (cname = "GcogenValaBatch", lower_case_cprefix = "gcogen_vala_batch_")]
  [Compact]
  public class Batch<T> {
    public int size { get; }
    public unowned T @get (int index);
  }

  [CCode (cname = "GcogenValaProducer", free_function = "", lower_case_cprefix = "gcogen_vala_producer_")]
  [Compact]
  public class Producer<T> {
    public GLib.Cancellable cancellable { get; }
    public bool @yield (T element);
    public void yield_from (Generator<T> generator) throws GLib.Error;
    public unowned GLib.AsyncResult @await (BeginFunc begin);
    public bool flush ();
    public void sleep (GLib.TimeSpan delay) throws GLib.Error;
    public void maybe_preempt () throws GLib.Error;
  }

  [CCode (const_cname = "const GcogenElementType", free_function = "")]
  [Compact]
  [Immutable]
  public class ElementType {
    public GLib.Type gtype;
    public size_t size;
    public static unowned ElementType? @get (GLib.Type gtype);
    public void clear (void* elements, size_t n_elements);
  }

  [CCode (type_cname = "GcogenBufferInterface", type_id = "gcogen_buffer_get_type ()")]
  public interface Buffer : GLib.Object {
    [NoWrapper]
    public abstract bool prepare (ElementType type) throws GLib.Error;
    [NoWrapper]
    public abstract size_t lend_write (size_t n_written, size_t n_read, out void* slots);
    [NoWrapper]
    public abstract size_t lend_read (size_t n_written, size_t n_read, out void* elements);
    public static void* allocate (ElementType type, size_t n_elements) throws GLib.Error;
  }

  [CCode (type_cname = "GcogenSchedulerInterface", type_id = "gcogen_scheduler_get_type ()")]
  public interface Scheduler : GLib.Object {
    [NoWrapper]
    public abstract bool post (Work work);
    [NoWrapper]
    public virtual bool defer (Work work);
    [NoWrapper]
    public virtual bool add_timer (Timer timer);
    [NoWrapper]
    public virtual bool remove_timer (Timer timer);
  }

  [CCode (has_target = false)]
  public delegate void WorkFunc (Work work, bool dropped);

  [CCode (free_function = "")]
  [Compact]
  public class Work {
    public WorkFunc func;
  }

  [CCode (free_function = "")]
  [Compact]
  public class Timer : Work {
    public int64 due;
  }

  [CCode (has_type_id = false)]
  public struct WorkQueue {
    public unowned Work? head;
    public void push (Work work);
    public unowned Work? pop ();
    public void append (ref WorkQueue other);
  }

  [CCode (has_type_id = false)]
  public struct TimerQueue {
    public void add (Timer timer);
    public bool remove (Timer timer);
    public int64 get_next_due ();
    public unowned Timer? pop (int64 now);
    public void clear (ref WorkQueue dropped);
  }
}
