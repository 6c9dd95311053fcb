/* Progress on the terminal's last row, kept out of the rows that the program's output scrolls in.
 */
#pragma once

#include <stdbool.h>

struct status_line {
  int rows; /* the terminal's height when the row was reserved; 0 if it is not */
};

/* Whether standard error is a terminal that can show one. */
bool status_line_possible(void);

/* Shows nothing while the program has the terminal in raw mode, or we are in the background. */
void status_line_show(struct status_line *line, const char *text);
void status_line_remove(struct status_line *line);
