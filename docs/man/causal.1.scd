causal(1)

# NAME

causal - predict what making each line of a program faster would gain

# SYNOPSIS

*causal run* [_options_] *---* _program_ [_arguments_]

*causal* _command_ [_options_] [_profile_...]

*causal* *--help* | *--version*

# DESCRIPTION

*causal* runs experiments on a live program. In each, it makes some code seem
faster by pausing every other thread and process while that code runs, and it
measures the effect on a _point_: a place that marks a finished unit of work, or
the beginning and end of a request. The report ranks lines by the predicted
_program speedup_, the share of time or latency that would be saved.

The program must be dynamically linked, and native code built with *-g*. Python,
Node, Java and Go programs get their own lines too.

# COMMANDS

Each has its own page, such as *causal-run*(1), and takes *--help*.

*run*
	Profile a program, and add the results to a profile.

*attach*
	Profile a process that is already running.

*report*
	Rank lines by what speeding them up would gain.

*plot*
	Open the report in a browser.

*hotspots*
	Show where time goes, beside predicted gain.

*whatif*
	Predict several changes together.

*annotate*
	Show source with samples and gain per line.

*flows*
	Show how requests move through asynchronous code.

*diff*
	Compare two profiles.

*merge*
	Join profiles into one.

*export*
	Convert to other tools' formats.

*points*
	Suggest progress points for an unmodified program.

*doctor*
	Check this machine, and a program.

# POINTS

*<causal.h>* serves C and C++. It needs no link flag, and its macros do nothing
without the profiler. Names are string constants. To mark a point without
rebuilding, see *--progress* in *causal-run*(1).

*CAUSAL_PROGRESS*, *CAUSAL_PROGRESS_NAMED*(_name_)
	A unit of work is done.

*CAUSAL_BEGIN*(_name_), *CAUSAL_END*(_name_)
	A request begins, or ends. The two may be in different threads or processes.

*CAUSAL_FLOW_BEGIN*(_name_) and its relatives
	Follow one request through asynchronous code; see *causal-flows*(1).

*CAUSAL_WAIT_BEGIN*(), *CAUSAL_WAIT_END*(), *CAUSAL_WAKE*()
	Mark a hand-made wait, such as a spin loop, and the store that is about to
	end one.

# ENVIRONMENT

*CAUSAL_DEBUG_PATH*
	Folders to search for separate debug files before _/usr/lib/debug_, with
	colons between them.

*CAUSAL_OUTPUT* and the like
	The options of *causal-run*(1).

*NO_COLOR*, *COLUMNS*
	Turn colour off; set the width of text.

# FILES

_profile.causal_
	The profile that commands write and read by default, in the current folder.

# EXAMPLE

A batch program or a server needs no point:

```
cc -O2 -g -pthread app.c -o app
causal run --- ./app
causal report
```

# SEE ALSO

*causal-run*(1), *causal-report*(1), *causal-doctor*(1), *perf*(1)
