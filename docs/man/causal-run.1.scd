causal-run(1)

# NAME

causal-run - profile a program

# SYNOPSIS

*causal run* [_OPTION_...] *---* _PROGRAM_ [_ARGUMENT_...]

*LD_PRELOAD=libcausal.so* _PROGRAM_ [_ARGUMENT_...]

# DESCRIPTION

Runs _PROGRAM_ and every process that it starts, experiments on their lines, and
appends the results to a profile. *--* does the same as *---*.

The program keeps its standard streams and its terminal, and signals sent to
*causal* are passed on to it. Messages go to standard error. On a terminal there
is also a status line, and the best lines follow the run.

Progress is a server's requests or a batch program's work, unless a macro from
*causal*(1), *--progress* or *--end-to-end* gives a point. A run that gives no
prediction says why.

# OPTIONS

_POINT_ is _FUNCTION_, _FILE_:_LINE_, *latency:*_FUNCTION_, *call:*_NAME_,
*usdt:*[_PROVIDER_:]_NAME_ or *requests*[:_PORT_|:*unix*]. Limit any but the last
by appending
*@program=*_NAME_, *@thread=*_NAME_ or *@caller=*_FUNCTION_.

*--progress*, *--fixed-line*, *--fixed-function*, *--faster*, the scopes and
*--source-map* may be repeated. _FILE_ in a line is any trailing part of its path; a scope's
pattern matches a whole path. Each launch of *-n* gets the same standard input,
unless that is a terminal, and the first to fail is the last. *--duration* and
*--until-settled* send SIGTERM to the program and its descendants, and SIGKILL
5 s later. Baselines are always taken, and *--speedups 0* takes nothing else.

# ENVIRONMENT

Each option from *--output* on has a variable: *CAUSAL_* and its long name in
capitals, with underscores, as in *CAUSAL_FIXED_LINE*. A flag outranks its
variable. A switch is on unless its variable is empty or *0*. A list has commas
between its values, or line breaks if the values hold commas.

Under a bare *LD_PRELOAD*, *CAUSAL_DURATION* and *CAUSAL_UNTIL_SETTLED* end only
the profiling, and *CAUSAL_END_TO_END* is refused. After a bad value the program
runs unprofiled.

*CAUSAL_DEBUG_PATH*
	See *causal*(1).

*CAUSAL_DEBUG*
	Keep the conductor's standard error, to see why it crashes.

*CAUSAL_STAGE*
	Set in the program's environment. A process joins the run if it has both
	this and *LD_PRELOAD*.

# EXIT STATUS

That of the program's last launch; if a signal killed it, the same signal kills
*causal*. 0 if *--duration* or *--until-settled* ended it.

2 for bad usage; 125 if it cannot be profiled; 126 if it cannot be executed; 127
if it is not found.

# EXAMPLES

```
causal run --until-settled --- ./app input.txt
causal run --duration 20 --progress handle_request --- ./server-and-load.sh
causal run --fixed-line parse.c:88 --speedups 0,50 --- ./app
causal run --end-to-end -n 40 --- ./tool small.txt
```

# SEE ALSO

*causal*(1), *causal-report*(1), *causal-points*(1), *causal-merge*(1),
*causal-doctor*(1)
