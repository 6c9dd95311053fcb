causal-whatif(1)

# NAME

causal-whatif - predict several changes together

# SYNOPSIS

*causal whatif* [_OPTIONS_] *--faster* _TARGET_=_PERCENT_... [_PROFILE_...]

# DESCRIPTION

Predicts the time saved at each point if every _TARGET_ took _PERCENT_ less time,
and names the thread and function that then set the pace. Where targets overlap,
the largest percentage counts. With no *--faster*, it shows the change that
*causal run --faster* tested.

A _TARGET_ is one of these, and may end in *@caller=*_FUNCTION_ or
*@thread=*_NAME_:

_FILE_:_LINE_, _FILE_:_FIRST_-_LAST_, _FILE_, _FOLDER_/
	Those lines, with the libraries that they call.

_FUNCTION_
	With all that it calls.

*thread:*_NAME_
	A kind of thread, as the report names it.

*everything*
	All the program's code.

# OPTIONS

With *--json*, each of _points_ has _name_, _program_speedup_, _low_, _high_,
_without_bends_, _limited_, _at_most_, _basis_, _method_ and _next_bottleneck_.

# EXIT STATUS

1 if a profile cannot be read, or has no sample or no experiment in any target. 2
for a wrong option.

# SEE ALSO

*causal*(1), *causal-report*(1), *causal-run*(1)
