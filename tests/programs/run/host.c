/* Works in a library that it links to, and in ./plugin.so, until a file called "stop" appears. */
#include "work.h"

#include <causal.h>
#include <dlfcn.h>

void part(void);

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  void (*plugin_part)(void) = plugin ? (void (*)(void))dlsym(plugin, "part") : NULL;
  if (!plugin_part) return 1;
  while (goes_on()) {
    part();        /* line: library call */
    plugin_part(); /* line: plug-in call */
    CAUSAL_PROGRESS;
  }
  return 0;
}
