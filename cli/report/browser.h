/* Shows a file in the user's browser. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Starts $BROWSER, or else xdg-open, and does not wait for it. */
bool browser_open(const char *path, GError **error);
