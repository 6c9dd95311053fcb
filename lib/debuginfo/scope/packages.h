/* Tells a language's libraries from the user's own code, by where they are installed. */
#pragma once

#include <stdbool.h>

/* Whether a source file is part of Go's standard library, or of a module that was fetched. */
bool is_go_library(const char *path);

/* Whether a binary is in the `lib` folder of a conda environment, and not in a Python package. */
bool is_conda_library(const char *path);

/* A new string: the top-level module or package that a file of Python's standard library or of an
 * installed package belongs to. NULL for any other file, and for a package that pip installed from
 * a folder on this machine, which is taken to be the user's. */
char *python_library_of(const char *path);
