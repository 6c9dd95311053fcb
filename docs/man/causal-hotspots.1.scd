causal-hotspots(1)

# NAME

causal-hotspots - show where time goes, beside predicted gain

# SYNOPSIS

*causal hotspots* [_OPTIONS_] [_PROFILE_...]

# DESCRIPTION

Lists functions, lines or threads by their share of sampled time. _PROFILE_ is
*profile.causal* by default, *-* for standard input, or a file of folded stacks.

*Self* is time in the function or line itself, and *+/-* is half the width of
its 95% interval. *Inclusive* adds what it calls, and counts recursion once.
*Gain* is the time saved at a point if the code took half its time. A function's
gain includes its callees, unless *Where* names one line.

Inlined functions have rows of their own. Kernel time is marked *[kernel]*.

# OPTIONS

With *--by user-line*, time in a library or the kernel falls to the line in scope
that called it, as in an experiment.

# ENVIRONMENT

*COLUMNS*
	The width to fit. The default is the terminal's, or else 120.

*NO_COLOR*, *CLICOLOR_FORCE*
	Never use colour, or use it even off a terminal. *NO_COLOR* wins.

# EXIT STATUS

0 on success. 1 if a profile cannot be read, or lacks the function, thread or
point named. 2 for a wrong option.

# EXAMPLES

```
causal hotspots --by user-line
causal hotspots --function parse
causal hotspots --off-cpu
```

# SEE ALSO

*causal*(1), *causal-annotate*(1), *causal-report*(1)
