causal-export(1)

# NAME

causal-export - convert to other tools' formats

# SYNOPSIS

*causal export* *--format* _FORMAT_ [_OPTIONS_] [_INPUT_...]

# DESCRIPTION

Writes the samples of each _INPUT_, pooled, in another tool's format. An input is
a profile, a Coz profile or folded stacks; its content tells which. It may be
gzip or UTF-16. *-* is standard input, and the default is _profile.causal_,
or where there is none, a redirected standard input.
A line that cannot be read is named on standard error.

# OPTIONS

*-f*, *--format* _FORMAT_
	*folded* for flame graph tools, *pprof* for go tool pprof, *callgrind* for
	*callgrind_annotate*(1) and KCachegrind, or *trace* for the slowest flows in
	Perfetto.

*-o*, *--output* _FILE_
	Write to _FILE_, not standard output. It is replaced only if all went well,
	and never if it is a profile.

*--threshold* _FRACTION_
	Cut each subtree whose inclusive time is below this share of the total, such
	as 0.005, down to its topmost frame. The total does not change.

*--off-cpu*
	Export waits and sleeps, not time on the CPU.

*--thread* _NAME_|_ID_
	Export only this thread.

*--by-flow*
	Start each stack with its flow and its step, or with [no flow].

*--unit* _UNIT_
	What the numbers in folded stacks are, both read and written: *samples*,
	*ns*, *us*, *ms* or *s*. The default is samples, but microseconds are written
	with *--off-cpu*, and for input that holds only times.

*--build* _ID_
	Use this build's runs, not the latest's.

# EXIT STATUS

0 on success, even with warnings; 1 if an input cannot be read, there is nothing
to export, or the output cannot be written; 2 for bad usage.

# EXAMPLES

```
causal export --format folded | flamegraph.pl > flames.svg
causal export --format pprof --threshold 0.01 -o stacks.pb.gz stacks.txt
```

# SEE ALSO

*causal*(1), *causal-hotspots*(1), *causal-merge*(1)
