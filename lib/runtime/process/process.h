/* Starts and ends the profiling of this process. */
#pragma once

/* Does nothing the second time. Other libraries' constructors run before ours, and may start
 * threads or visit points, so those calls come here first. Keeps errno. */
void process_init(void);

/* Tells the conductor of an enum sample_flag that will hold for the rest of the run. */
void process_note_lasting_flag(unsigned flag);
