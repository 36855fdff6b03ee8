/* Every reason: its name, its code, its status, its flags and its sentence, in which each %s stands
 * for an argument. Codes are written to files, so a released one keeps its meaning and arguments.
 * The includer defines REASON(). */

/* Gaps: no value for now, though nothing is wrong. The last two take their cause's status. */
REASON(COUNTED_ELSEWHERE, "counted-elsewhere", OK, 0,
       N_("It counts once, in the row of its first CPU."))
REASON(COUNTER_RESET, "counter-reset", OK, 0, N_("The counter was reset."))
REASON(COUNTS_LOST, "counts-lost", OK, 0, N_("The kernel stopped counting for a moment."))
REASON(DEVICES_CHANGED, "devices-changed", OK, 0,
       N_("A device came, went or was reset, so this period's total is not known."))
REASON(IOWAIT_REVISED, "iowait-revised", OK, 0,
       N_("The kernel moved earlier time between idling and waiting for I/O."))
REASON(LINK_SLOW, "link-slow", OK, 0,
       N_("The link to %s was too slow, so this period was not sent."))
REASON(NOT_COUNTED_BY_PERF, "not-counted-by-perf", OK, 0,
       N_("perf did not count this then: the program did not run, or no counter was free."))
REASON(NOT_SUPPORTED_BY_PERF, "not-supported-by-perf", OK, 0,
       N_("perf could not count this on that machine."))
REASON(NOT_FOLLOWED, "not-followed", OK, 0, N_("Not counted then: another branch was followed."))
REASON(NOT_RECORDED, "not-recorded", OK, 0,
       N_("The recording does not say why this value is missing."))
REASON(NOT_SENT, "not-sent", OK, 0, N_("The other machine does not say why this is missing."))
REASON(NOT_WATCHED, "not-watched", OK, 0, N_("This was not being counted then."))
REASON(NO_TIME, "no-time", OK, 0, N_("No time passed between the two readings."))
REASON(NO_TURN, "no-turn", OK, PMON_CONTENDED,
       N_("Its turn on the shared counters did not come in this interval."))
REASON(OUT_OF_RANGE, "out-of-range", OK, 0,
       N_("Withheld: the result lies outside 0 to 100 percent, so its events were not measured "
          "alike."))
REASON(OVERFLOW, "overflow", OK, 0, N_("The result is too large for a number."))
REASON(STARTING, "starting", OK, 0, N_("Starting…"))
REASON(SUSPENDED, "suspended", OK, 0, N_("The machine was suspended."))
REASON(THREAD_ABSENT, "thread-absent", OK, 0, N_("This thread had ended, or was not known yet."))
REASON(TOO_COARSE, "too-coarse", OK, 0,
       N_("This is counted in ticks of %s ms, which are too coarse for so short a time."))
REASON(ZERO_DIVISOR, "zero-divisor", OK, 0, N_("Nothing to divide by in this interval."))
REASON(ON_CORE_TYPE, "on-core-type", OK, 0, N_("On %s cores: %s"))
REASON(ON_CORE_TYPE_AMONG_CPUS, "on-core-type-among-cpus", OK, 0,
       N_("On %s cores: %s Watch cores of one type, or each CPU apart."))

/* Notes on sampling. The first has only a cause. */
REASON(SAMPLES_BY_CPU_TIME, "samples-by-cpu-time", OK, 0, N_("%s CPU time is sampled instead."))
REASON(SAMPLES_FORGOTTEN, "samples-forgotten", OK, 0,
       N_("Older samples of this period are no longer stored."))
REASON(WAITS_FORGOTTEN, "waits-forgotten", OK, 0,
       N_("Older waits of this period are no longer stored."))
REASON(SAMPLES_IMPRECISE, "samples-imprecise", OK, 0,
       N_("This processor takes no precise samples of %s, so a sample may lie some instructions "
          "after its cause."))
REASON(PRECISION_LOCKED, "precision-locked", OK, 0,
       N_("Precise samples of %s need the permission for call stacks, so a sample may lie some "
          "instructions after its cause."))
REASON(SAMPLES_LACK_NAMES, "samples-lack-names", OK, 0,
       N_("Names are missing: /proc is missing, or is that of another PID namespace."))
REASON(SAMPLES_LACK_THREADS, "samples-lack-threads", OK, 0,
       N_("Threads started too fast while sampling was set up, so some may be left out."))
REASON(SAMPLES_LEFT_OVER, "samples-left-over", OK, 0,
       N_("What no sample covers is ranked as [unsampled]: threads and processes ended before "
          "their next "
          "sample was due, or samples were lost."))
REASON(SAMPLES_LOST, "samples-lost", OK, 0,
       N_("The kernel did not deliver all of this period's samples."))
REASON(SAMPLES_OF_OTHER_EVENT, "samples-of-other-event", OK, 0,
       N_("Some of this period was sampled by %s, which is left out. pmon profile -i ranks it, if "
          "-e names it."))
REASON(SAMPLES_SLOWED, "samples-slowed", OK, 0,
       N_("The rate is lowered to %s samples a second, since "
          "kernel.perf_event_max_sample_rate is %s."))
REASON(SAMPLES_THINNED, "samples-thinned", OK, 0,
       N_("Unwinding fell behind, so the rate was lowered for some of this period."))
REASON(SAMPLES_TOO_MANY, "samples-too-many", OK, 0,
       N_("Some of this period's samples came faster than they could be stored."))
REASON(SAMPLES_UNEXPLAINED, "samples-unexplained", OK, 0,
       N_("Something is missing, and the samples do not say why."))
REASON(SAMPLES_WITHOUT_WAITS, "samples-without-waits", OK, 0,
       N_("Waits were not sampled for some of this period."))

/* Notes on names. The first two have a module's name, and then a cause. */
REASON(MODULE_LACKS_LINES, "module-lacks-lines", OK, 0, N_("Source lines of %s are missing. %s"))
REASON(MODULE_LACKS_NAMES, "module-lacks-names", OK, 0,
       N_("Source lines or demangled names of %s are missing. %s"))
REASON(DEBUG_FILE_CHANGED, "debug-file-changed", OK, 0,
       N_("Its debug information was overwritten."))
REASON(DEBUG_FILE_UNREADABLE, "debug-file-unreadable", OK, 0,
       N_("Its debug information is damaged, is of a form that this libdw does not know, or takes "
          "more than 1 GiB or 10 s to read."))
REASON(NO_WORKER, "no-worker", OK, 0, N_("The process that reads them could not start: %s."))
REASON(SYMBOL_UNREADABLE, "symbol-unreadable", OK, 0,
       N_("The process that reads them failed on one of its symbols."))

/* Advice on runtimes. */
REASON(JAVA_LACKS_BOTH, "java-lacks-both", OK, 0,
       N_("For the callers of Java's methods, start it with -XX:+PreserveFramePointer. For their "
          "names, run “jcmd %s Compiler.perfmap”, or add -XX:+UnlockDiagnosticVMOptions "
          "-XX:+DumpPerfMapAtExit."))
REASON(JAVA_LACKS_FRAME_POINTERS, "java-lacks-frame-pointers", OK, 0,
       N_("For the callers of Java's methods, start it with -XX:+PreserveFramePointer."))
REASON(JAVA_LACKS_MAP, "java-lacks-map", OK, 0,
       N_("For the names of Java's methods, run “jcmd %s Compiler.perfmap”, or start it with "
          "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit."))
REASON(NODE_LACKS_FRAMES, "node-lacks-frames", OK, 0,
       N_("For the names of the JavaScript functions that Node interprets, start it with "
          "--interpreted-frames-native-stack."))
REASON(NODE_LACKS_MAP, "node-lacks-map", OK, 0,
       N_("For the names of JavaScript functions, start Node with %s."))
REASON(OTHER_USERS_CODE, "other-users-code", OK, 0,
       N_("For the functions of another user's process, sample as root or as that user."))
REASON(PYTHON_LACKS_MAP, "python-lacks-map", OK, 0,
       N_("For Python's own functions in call stacks, start it with -X perf."))
REASON(PYTHON_TOO_OLD, "python-too-old", OK, 0,
       N_("For Python's own functions in call stacks, use Python 3.12 or later, with -X perf."))

/* No counter. */
REASON(CANNOT_SHARE, "cannot-share", NO_COUNTER, 0,
       N_("With any events before it, this needs more counters at once than the processor has, and "
          "Linux miscounts when a Pentium 4 shares them."))
REASON(COUNTERS_LENT, "counters-lent", NO_COUNTER, 0,
       N_("The Bottleneck view has the counters while it is open."))
REASON(COUNTERS_TAKEN, "counters-taken", NO_COUNTER, PMON_CONTENDED,
       N_("No counter is free: another program holds them."))
REASON(COUNTERS_TAKEN_AND_USED, "counters-taken-and-used", NO_COUNTER, PMON_CONTENDED,
       N_("No counter is free: another program or the kernel holds some, and the events before "
          "this one take the rest."))
REASON(
    COUNTERS_TAKEN_IN_PART, "counters-taken-in-part", NO_COUNTER, PMON_CONTENDED,
    N_("Another program held the counters for part of the time. Share counters for an estimate."))
REASON(COUNTERS_USED, "counters-used", NO_COUNTER, 0,
       N_("No counter is free: the events before this one take them. Change one of those, or share "
          "counters."))
REASON(SAMPLE_NO_COUNTER, "sample-no-counter", NO_COUNTER, PMON_CONTENDED,
       N_("No counter is free for sampling."))
REASON(TOO_FEW_COUNTERS, "too-few-counters", NO_COUNTER, 0,
       N_("This needs more counters at once than the processor has. Share counters for an "
          "estimate."))
REASON(WATCHDOG, "watchdog", NO_COUNTER, 0,
       N_("The NMI watchdog holds a counter that this needs. Free it with “sudo sysctl "
          "kernel.nmi_watchdog=0”."))
REASON(WATCHDOG_AND_USED, "watchdog-and-used", NO_COUNTER, 0,
       N_("No counter is free: the NMI watchdog holds one, and the events before this one take the "
          "rest. Change one of those, or free the watchdog's with “sudo sysctl "
          "kernel.nmi_watchdog=0”."))

/* No counter, because the process has run out of something else. */
REASON(FILE_LIMIT, "file-limit", NO_COUNTER, PMON_EXHAUSTED,
       N_("The limit of %s open files is reached. Raise it (ulimit -n), or watch fewer events or "
          "CPUs."))
REASON(NO_MEMORY, "no-memory", NO_COUNTER, PMON_EXHAUSTED,
       N_("There is not enough memory. Free some, or raise the limit (ulimit -v, ulimit -d)."))
REASON(SAMPLE_NO_MEMORY, "sample-no-memory", NO_COUNTER, PMON_EXHAUSTED,
       N_("No locked memory is left for samples. Close other profilers, or raise the limit (ulimit "
          "-l)."))
REASON(SYSTEM_FILE_LIMIT, "system-file-limit", NO_COUNTER, PMON_EXHAUSTED,
       N_("The system's limit on open files (fs.file-max) is reached."))
REASON(THREAD_LIMIT, "thread-limit", NO_COUNTER, PMON_EXHAUSTED,
       N_("The limit on processes and threads is reached. Raise it (ulimit -u, or the cgroup's "
          "pids.max)."))

/* Unsupported. */
REASON(BAD_CONFIG, "bad-config", UNSUPPORTED, 0,
       N_("The kernel's %s driver does not accept config%s=%s with this event: it has bits that "
          "this processor lacks."))
REASON(BAD_LIST_FIELD, "bad-list-field", UNSUPPORTED, 0,
       N_("The list's %s for this event is not a valid number."))
REASON(BAD_SCALE, "bad-scale", UNSUPPORTED, 0,
       N_("The kernel gives this event an unreadable scale."))
REASON(BAD_VENDOR_FORMULA, "bad-vendor-formula", UNSUPPORTED, 0,
       N_("Its formula in %s cannot be used. %s"))
REASON(CANNOT_COUNT, "cannot-count", UNSUPPORTED, 0,
       N_("This processor or kernel cannot count this event."))
REASON(CANNOT_SAMPLE, "cannot-sample", UNSUPPORTED, 0,
       N_("This processor or kernel cannot sample this event."))
REASON(DESCRIBED_MACHINE, "described-machine", UNSUPPORTED, 0,
       N_("A described machine cannot be asked."))
REASON(EVENT_OF_OTHER_PROCESSOR, "event-of-other-processor", UNSUPPORTED, 0,
       N_("This event is for another processor (%s)."))
REASON(EVENT_OF_OTHER_TYPE, "event-of-other-type", UNSUPPORTED, 0,
       N_("This event is only for %s cores."))
REASON(FOREIGN_CODE, "foreign-code", UNSUPPORTED, 0,
       N_("The described machine is not this one, where the same code would count another event."))
REASON(FOREIGN_PROC, "foreign-proc", UNSUPPORTED, 0,
       N_("The threads of process %s cannot be listed: /proc is missing, or is that of another PID "
          "namespace. Mount this one's."))
REASON(FREE_RUNNING, "free-running", UNSUPPORTED, 0,
       N_("The list gives no code for this free-running counter. Use the kernel's name for it."))
REASON(KERNEL_MODE_ONLY, "kernel-mode-only", UNSUPPORTED, 0,
       N_("%s happens in kernel mode, so user mode would read a false 0."))
REASON(KERNEL_REFUSED, "kernel-refused", UNSUPPORTED, 0, N_("The kernel refused this event: %s."))
REASON(LIBPFM_ENERGY, "libpfm-energy", UNSUPPORTED, 0,
       N_("libpfm4 encodes energy events wrongly. Use package-power or power/energy-pkg/."))
REASON(LIBPFM_INACTIVE, "libpfm-inactive", UNSUPPORTED, 0,
       N_("libpfm4 did not detect %s. Set LIBPFM_ENCODE_INACTIVE=1 to use its events."))
REASON(LIST_FOR_OTHER_PROCESSOR, "list-for-other-processor", UNSUPPORTED, 0,
       N_("%s is for another processor than this one (%s)."))
REASON(LIST_FOR_OTHER_TYPE, "list-for-other-type", UNSUPPORTED, 0,
       N_("%s is for another type of core than this one (%s)."))
REASON(METRIC_LACKS_EVENT, "metric-lacks-event", UNSUPPORTED, 0,
       N_("This machine lacks an event that this metric needs."))
REASON(MODULE_NOT_LOADED, "module-not-loaded", UNSUPPORTED, 0,
       N_("This machine has no PMU “%s”. Where the processor has one, the kernel's %s module "
          "provides it: try “sudo modprobe %s”."))
REASON(NEEDS_PROCESS, "needs-process", UNSUPPORTED, 0,
       N_("This is a process's own counter. Follow a whole process (-p) or a command."))
REASON(NEEDS_CGROUP, "needs-cgroup", UNSUPPORTED, 0,
       N_("This is a cgroup's own counter. Watch a container or a service (-G)."))
REASON(
    NEEDS_CPUS, "needs-cpus", UNSUPPORTED, 0,
    N_("This is known for CPUs, and in “pmon stat” for a command's whole run. Use task-clock for "
       "a program, or os.cgroup.user-time and os.cgroup.system-time for a cgroup."))
REASON(NEEDS_LISTED_EVENT, "needs-listed-event", UNSUPPORTED, 0,
       N_("It needs the event %s, which no list here has. Add the vendor's event lists too."))
REASON(NEEDS_RETIRE_LATENCY, "needs-retire-latency", UNSUPPORTED, 0,
       N_("It needs the retire latency of %s, which cannot be counted. Where Intel publishes a "
          "retire_latency.json for this processor, add that too."))
REASON(NEEDS_UNKNOWN_TERM, "needs-unknown-term", UNSUPPORTED, 0,
       N_("It needs %s, which PerfMonitor cannot provide."))
REASON(NOT_A_THREADS, "not-a-threads", UNSUPPORTED, 0, N_("This is not counted for each thread."))
REASON(NOT_IN_FILE, "not-in-file", UNSUPPORTED, 0, N_("%s does not hold this counter."))
REASON(NOT_IN_THIS_WAY, "not-in-this-way", UNSUPPORTED, 0,
       N_("The kernel can count this event, but not in the way asked for."))
REASON(NO_CGROUP_EVENTS, "no-cgroup-events", UNSUPPORTED, 0,
       N_("This kernel cannot count events for a cgroup: its hierarchy lacks the perf_event "
          "controller."))
REASON(NO_CGROUP_V2, "no-cgroup-v2", UNSUPPORTED, 0,
       N_("This counter needs the cgroup to be in the unified hierarchy (cgroup v2)."))
REASON(NO_CONSTANT, "no-constant", UNSUPPORTED, 0, N_("This machine does not tell its %s."))
REASON(NO_CPU_LIMIT, "no-cpu-limit", UNSUPPORTED, 0,
       N_("The cgroup has no CPU limit of its own. One above it may have."))
REASON(NO_DOMAIN, "no-domain", UNSUPPORTED, 0, N_("%s has no counter in this part of the machine."))
REASON(NO_EVENT_IN_METRIC, "no-event-in-metric", UNSUPPORTED, 0,
       N_("It uses no event on this machine, so there is nothing to measure."))
REASON(NO_FORMULA, "no-formula", UNSUPPORTED, 0,
       N_("No events are known that measure this on this type of core."))
REASON(NO_HARDWARE, "no-hardware", UNSUPPORTED, 0,
       N_("The kernel found no hardware counters, as in most virtual machines."))
REASON(NO_MEMORY_PMU, "no-memory-pmu", UNSUPPORTED, 0,
       N_("This machine has no PMU “%s”. The kernel's amd_uncore module provides it from Linux 6.7 "
          "on, where the processor has one."))
REASON(NO_MODES, "no-modes", UNSUPPORTED, 0, N_("%s cannot tell user mode from kernel mode."))
REASON(NO_PERF_EVENTS, "no-perf-events", UNSUPPORTED, 0,
       N_("This kernel was built without perf events."))
REASON(NO_REGISTER, "no-register", UNSUPPORTED, 0,
       N_("This event needs a register that the kernel does not offer."))
REASON(NO_ROOM_FOR_TERM, "no-room-for-term", UNSUPPORTED, 0,
       N_("The kernel's %s has no room for this event's %s."))
REASON(NO_SUCH_EVENT, "no-such-event", UNSUPPORTED, 0, N_("This machine has no event %s."))
REASON(NO_SUCH_FILE, "no-such-file", UNSUPPORTED, 0, N_("The kernel does not provide %s here."))
REASON(NO_SUCH_PMU, "no-such-pmu", UNSUPPORTED, 0, N_("This machine has no PMU “%s”."))
REASON(NO_TOPDOWN, "no-topdown", UNSUPPORTED, 0,
       N_("This processor has no known events that tell where its pipeline's slots go."))
REASON(NO_TOPDOWN_EVENTS, "no-topdown-events", UNSUPPORTED, 0,
       N_("The kernel lacks this processor's top-down events, as it does in many virtual "
          "machines."))
REASON(NO_TRACEFS, "no-tracefs", UNSUPPORTED, 0,
       N_("Tracepoints need tracefs, which is not mounted on /sys/kernel/tracing."))
REASON(ONLY_OTHER_TYPE, "only-other-type", UNSUPPORTED, 0,
       N_("Only another type of core has this event."))
REASON(OTHER_MEANING, "other-meaning", UNSUPPORTED, 0,
       N_("This measures something else there, “%s”."))
REASON(STACKS_UNSUPPORTED, "stacks-unsupported", UNSUPPORTED, 0,
       N_("Call stacks and waits are sampled only on x86-64 and arm64."))
REASON(SAMPLE_NOT_EVERYWHERE, "sample-not-everywhere", UNSUPPORTED, 0,
       N_("Not every watched core can count this event."))
REASON(SAMPLE_NO_SINGLE_EVENT, "sample-no-single-event", UNSUPPORTED, 0,
       N_("%s has no single event of a CPU that could be sampled."))
REASON(SAMPLE_TOO_MANY_THREADS, "sample-too-many-threads", UNSUPPORTED, 0,
       N_("Process %s has too many threads to sample on this many CPUs. Watch the CPUs instead."))
REASON(SAMPLE_UNTRACEABLE, "sample-untraceable", UNSUPPORTED, 0,
       N_("This event can be counted, but not traced to the code that ran."))
REASON(SEGMENT_TOO_NEW, "segment-too-new", UNSUPPORTED, 0,
       N_("%s publishes in a layout that this PerfMonitor does not know. Update PerfMonitor."))
REASON(TOPDOWN_MODIFIER, "topdown-modifier", UNSUPPORTED, 0,
       N_("Top-down's own events take no counter mask or other modifier."))
REASON(UNKNOWN_CODE, "unknown-code", UNSUPPORTED, 0,
       N_("The kernel's %s driver has no event with the code %s."))

/* Denied. */
REASON(CANNOT_READ, "cannot-read", DENIED, 0, N_("Cannot read %s: %s."))
REASON(CGROUPS_LOCKED, "cgroups-locked", DENIED, PMON_UNLOCKABLE,
       N_("Counting a cgroup needs a permission of its own."))
REASON(HELPER_STOPPED, "helper-stopped", DENIED, PMON_UNLOCKABLE,
       N_("The helper that opens counters has stopped."))
REASON(OTHER_USERS_COUNTERS, "other-users-counters", DENIED, 0,
       N_("Only root may read another user's counters."))
REASON(OTHER_USERS_PROCESS, "other-users-process", DENIED, 0,
       N_("Process %s belongs to another user."))
REASON(PARANOID, "paranoid", DENIED, PMON_UNLOCKABLE,
       N_("The kernel keeps this counter for administrators (kernel.perf_event_paranoid is %s)."))
REASON(POLICY_FORBIDS, "policy-forbids", DENIED, 0,
       N_("A container or a security policy forbids this counter."))
REASON(PRIVILEGED_EXEC, "privileged-exec", DENIED, 0,
       N_("The kernel stopped counting where %s started, as it does for a program that is setuid, "
          "setgid, has file capabilities or cannot be read. Watch the CPUs instead."))
REASON(PROCESS_PROTECTED, "process-protected", DENIED, 0,
       N_("%s is setuid, privileged or protected from inspection, so the kernel keeps its counts "
          "from this user. Watch the CPUs instead."))
REASON(STACKS_LOCKED, "stacks-locked", DENIED, PMON_UNLOCKABLE,
       N_("Call stacks and waits need a permission of their own."))
REASON(WAIT_STACKS_LOCKED, "wait-stacks-locked", DENIED, PMON_UNLOCKABLE,
       N_("The stack at the start of a wait needs permission for kernel mode, so only long waits "
          "can have one."))
REASON(SAMPLING_LOCKED, "sampling-locked", DENIED, PMON_UNLOCKABLE,
       N_("Sampling needs a permission of its own."))
REASON(SEGMENT_NOT_PRIVATE, "segment-not-private", DENIED, 0,
       N_("%s is not its user's private file, so it is ignored. Remove it."))
REASON(TRACEFS_DENIED, "tracefs-denied", DENIED, 0,
       N_("Tracepoints need read access to /sys/kernel/tracing."))

/* Offline. */
REASON(CANNOT_OPEN, "cannot-open", OFFLINE, 0, N_("Cannot open %s at present."))
REASON(CGROUP_REMOVED, "cgroup-removed", OFFLINE, 0,
       N_("The cgroup %s was removed, as happens when its service or container stops or restarts."))
REASON(CPUS_OFFLINE, "cpus-offline", OFFLINE, 0, N_("The watched CPUs are offline."))
REASON(CPU_NOT_LISTED, "cpu-not-listed", OFFLINE, 0,
       N_("The CPUs in /proc/stat are not those that are online, as happens in a container with "
          "lxcfs, so the time of CPU %s is not known."))
REASON(CPU_OFFLINE, "cpu-offline", OFFLINE, 0, N_("Logical CPU %s is offline."))
REASON(CPU_WENT_OFFLINE, "cpu-went-offline", OFFLINE, 0, N_("The CPU went offline."))
REASON(LINK_DOWN, "link-down", OFFLINE, 0, N_("The link to %s was lost."))
REASON(NOT_PUBLISHED, "not-published", OFFLINE, 0, N_("%s is not running, or does not publish %s."))
REASON(
    NOT_PUBLISHED_BY_ROOT, "not-published-by-root", OFFLINE, 0,
    N_("%s is not running as root, or does not publish %s. For another user's program, add @USER."))
REASON(REFUSED_THERE, "refused-there", OFFLINE, 0, N_("%s cannot count this. %s"))
REASON(NO_ANSWER, "no-answer", OFFLINE, 0, N_("%s has not answered yet."))
REASON(NO_SUCH_DEVICE, "no-such-device", OFFLINE, 0, N_("There is no device %s at present."))
REASON(PROCESS_ENDED, "process-ended", OFFLINE, 0, N_("Process %s has ended."))
REASON(SEGMENT_DAMAGED, "segment-damaged", OFFLINE, 0, N_("%s is damaged. Restart %s."))

/* A spec that is wrong; the argument is the parser's message. */
REASON(INVALID_SPEC, "invalid-spec", INVALID, 0, "%s")
