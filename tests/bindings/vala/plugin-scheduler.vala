/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs its work from a source on the thread-default context. */
class ValaScheduler : Object, Gcogen.Scheduler {
  class Trigger : Source {
    public WeakRef owner;

    protected override bool prepare (out int timeout) {
      timeout = -1;
      return false;
    }

    protected override bool check () {
      return false;
    }

    protected override bool dispatch (SourceFunc? callback) {
      var scheduler = (ValaScheduler?) owner.get ();

      if (scheduler != null)
        scheduler.run_slice (Gcogen.DEFAULT_TIME_SLICE, scheduler.run);
      return CONTINUE;
    }
  }

  MainContext context = MainContext.ref_thread_default ();
  Trigger trigger = new Trigger ();
  Mutex mutex;
  Gcogen.WorkQueue queue;
  Gcogen.TimerQueue timers;
  bool is_shut_down;

  construct {
    trigger.owner.set (this);
    trigger.set_priority (Priority.DEFAULT_IDLE);
    trigger.attach (context);
  }

  public override void dispose () {
    shutdown ();
    base.dispose ();
  }

  /* Under the lock. */
  void arm () {
    var due = queue.head != null ? 0 : timers.get_next_due ();

    if (!is_shut_down)
      trigger.set_ready_time (due == int64.MAX ? -1 : due);
  }

  unowned Gcogen.Work? take_work () {
    unowned Gcogen.Work? work = null;

    change (() => {
      work = timers.pop (get_monotonic_time ());
      if (work == null)
        work = queue.pop ();
    });
    return work;
  }

  void run () {
    unowned Gcogen.Work? work = null;

    /* A slice can be over as soon as it begins, so each runs at least one piece of work. */
    while ((work = take_work ()) != null) {
      work.func (work, false);
      if (Gcogen.Scheduler.need_preempt ())
        break;
    }
  }

  bool change (Gcogen.SchedulerFunc func) {
    mutex.lock ();
    var accepts = !is_shut_down;
    if (accepts)
      func ();
    arm ();
    mutex.unlock ();
    return accepts;
  }

  public bool post (Gcogen.Work work) {
    return change (() => queue.push (work));
  }

  public bool add_timer (Gcogen.Timer timer) {
    return change (() => timers.add (timer));
  }

  public bool remove_timer (Gcogen.Timer timer) {
    var was_queued = false;

    change (() => { was_queued = timers.remove (timer); });
    return was_queued;
  }

  public unowned MainContext? get_context () {
    return context;
  }

  public void shutdown () {
    var dropped = Gcogen.WorkQueue ();
    unowned Gcogen.Work? work;

    change (() => {
      is_shut_down = true;
      dropped.append (ref queue);
      timers.clear (ref dropped);
      trigger.destroy ();
    });
    while ((work = dropped.pop ()) != null)
      work.func (work, true);
  }
}

public uint gcogen_module_get_abi_version () {
  return Gcogen.PLUGIN_ABI_VERSION;
}

public Gcogen.PluginKind gcogen_module_describe (out unowned string name,
                                                 out unowned string description) {
  name = "vala-scheduler";
  description = "A scheduler written in Vala";
  return SCHEDULER;
}

public Type gcogen_module_register_type () {
  return typeof (ValaScheduler);
}
