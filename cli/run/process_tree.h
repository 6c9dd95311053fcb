/* A process and its descendants, remembered so that they can be ended even once orphaned. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* g_array_unref frees it. */
GArray *process_tree_new(pid_t root);

/* Adds the descendants that members have by now, and sends the signal to all. */
void process_tree_signal(GArray *tree, int number);

bool process_tree_lives(const GArray *tree);
