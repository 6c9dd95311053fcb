// library: modules_library.c
// plugin: modules_plugin.c
// run: --binary-scope %/modules%
/* The work is in a shared library, and in a plug-in that is loaded after the start. */
#include "truth.h"
#include <dlfcn.h>

void library_work(void);

int main(void) {
  void *plugin = dlopen("modules_plugin.so", RTLD_NOW);
  MUST(plugin);
  void (*plugin_work)(void) = (void (*)(void))dlsym(plugin, "plugin_work");
  truth_begin();
  for (;;) {
    WORK(own, 300);
    library_work();
    plugin_work();
    truth_item();
  }
}
