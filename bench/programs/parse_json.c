/* Parses each line of a file with Jansson, and does nothing else: the yardstick for a report. */
#include "truth.h"
#include <jansson.h>

int main(int argc, char **argv) {
  FILE *file = fopen(truth_argument(argc, argv, "profile.causal"), "r");
  MUST(file);
  char *line = NULL;
  for (size_t size = 0; getline(&line, &size, file) > 0;) json_decref(json_loads(line, 0, NULL));
  free(line);
  fclose(file);
}
