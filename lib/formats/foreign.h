/* What the readers of other tools' files share: comments, naming the lines that cannot be read,
 * and a run whose id comes from the content, so that a repeat is recognised. */
#pragma once

#include "profile/lines.h"
#include "profile/profile.h"

struct foreign_file {
  struct profile *profile;
  struct lines *lines;
  GChecksum *content;
  size_t used_lines, skipped_lines, first_skipped_line;
  const char *first_reason;
  GString *further_skipped; /* the numbers of those that got no warning of their own */
};

void foreign_init(struct foreign_file *file, struct profile *profile, struct lines *lines);
void foreign_finish(struct foreign_file *file);

/* Moves to the next line of text that is no comment. Gives up on a file of unreadable lines. */
bool foreign_next_line(struct foreign_file *file);

/* A reader calls one of these for each line, with its text unchanged. `reason` is a constant. */
void foreign_use_line(struct foreign_file *file);
void foreign_skip_line(struct foreign_file *file, const char *reason);

/* After the last line: false if reading failed, or if too little of the file made sense. */
bool foreign_check(const struct foreign_file *file, GError **error);

struct run *foreign_add_run(struct foreign_file *file, enum run_origin origin);

/* Sets the run's id from the lines used, and from `variant`: whatever else decided their meaning.
 */
void foreign_identify_run(struct foreign_file *file, struct run *run, int64_t variant);
