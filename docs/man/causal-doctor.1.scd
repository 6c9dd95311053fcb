causal-doctor(1)

# NAME

causal-doctor - check this machine, and a program

# SYNOPSIS

*causal doctor* [*--json*] [_PROGRAM_]

# DESCRIPTION

Says what stands in the way of profiling, and gives the cure. Each check is *ok*,
a *warning* (profiling works, but gives less) or a *problem* (it does not work).
Run it as the user who will profile, and in the same container.

_PROGRAM_ is searched for in PATH, and is not run. The libraries that it links
are checked too, if they are in the default scope. Those that it would load with
*dlopen*(3) are not.

# OPTIONS

The JSON has _status_, the worst of all, and _checks_, each with a _name_, a
_status_, a _message_ and a _cure_ (null if it is "ok").

# CHECKS OF THE MACHINE

*installation*
	libcausal.so and causal-conductor are where the command expects them.

*glibc*
	It is 2.35 or later.

*unwinder*
	libunwind can be loaded.

*sampler*
	Perf events are allowed, on Linux 5.18 or later. Otherwise a CPU-time timer
	takes the samples, at the scheduler's tick.

*kernel_samples*
	Perf events may sample the kernel, which is safe from Linux 6.15, and in
	6.12 from 6.12.24. Otherwise a timer places the time spent there.

*breakpoints*
	A hardware breakpoint counts a call. They serve points that cannot be patched.

*trial*
	A real run of 60 ms gets samples.

*load*
	The load average is at most half the number of cores.

# CHECKS OF THE PROGRAM

*program*
	It exists, is executable, and is linked dynamically with glibc for this
	architecture. It gains no privilege from set-uid, set-gid or file
	capabilities, which would make the loader refuse the profiler.

*libraries*
	Shown only if a library that it needs is missing.

*runtime*
	Shown only for an interpreter or a JIT, or a script for one: time can be given
	to the lines of the code that it runs.

*lines*
	It has line information, or a debug file of the same build has. A program
	without any is only a warning if one of its libraries has some. No debuginfod
	server is asked.

*sources*
	The main source file of each compilation unit is where the compiler said.

*optimisation*
	Shown only if the compiler recorded its options, and nothing was optimised.

*points*
	It was built with <causal.h> or <coz.h>. Otherwise a run measures its requests
	or its work.

# ENVIRONMENT

*CAUSAL_DEBUG_PATH*
	Folders to search for debug files before /usr/lib/debug, separated by colons.

# EXIT STATUS

0 if there is no problem, even with warnings; 1 if there is one; 2 for bad usage.

# EXAMPLE

```
causal doctor ./server
```

# SEE ALSO

*causal*(1), *causal-run*(1)
