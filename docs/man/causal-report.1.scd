causal-report(1)

# NAME

causal-report - rank lines by what speeding them up would gain

# SYNOPSIS

*causal report* [_OPTIONS_] [_PROFILE_...]

# DESCRIPTION

Reads each _PROFILE_, or _profile.causal_, and ranks the tested lines of each
point by the percent of time or latency saved if the line took half its time.
Each line has a 95% interval, its share of sampled time, a verdict, its function
and its source. The best lines also have their callers. A letter in brackets
marks a figure that is in doubt, and is explained under the table.

The report ends with how much longer to run, the overhead of the run, and the
samples dropped. With no predictions, it gives the reasons and the hottest lines.

# OPTIONS

*--json*
	Print JSON.

*--html* _FILE_
	Write one self-contained page, or print it if _FILE_ is *-*. The page holds
	the text of the sampled source files.

*--open*
	Show the page in a browser. Without *--html*, it is _profile.causal.html_.

*--top* _N_, *--all*
	Show the _N_ best lines of each point, or all. By default, text has the best
	ten and the hottest three; JSON and HTML have all.

*--point* _NAME_
	Report on this point only.

*--metric* *mean*|*p50*|*p90*|*p99*
	For flows, the latency to predict and rank by. The default is *mean*.

*--build* _ID_
	Use the runs of this build, not those of the latest.

*--unit* _UNIT_
	What the numbers in folded stacks are: *samples*, *ns*, *us*, *ms* or *s*.

# ENVIRONMENT

*COLUMNS*
	The width to fit.

*NO_COLOR*, *CLICOLOR_FORCE*
	Turn colour off, or on even off a terminal.

*BROWSER*
	See *causal-plot*(1).

# EXIT STATUS

0 if a report was made, even one with no predictions; 1 if a profile could not
be read, lacks the point, or the output could not be written; 2 for bad options.

# EXAMPLES

```
causal report
causal report --metric p99 --point request server.causal
causal report --html report.html --open
```

# SEE ALSO

*causal*(1), *causal-run*(1), *causal-plot*(1), *causal-hotspots*(1)
