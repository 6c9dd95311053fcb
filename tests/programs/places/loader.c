/* loader STEP...: "+FILE" loads a library, "!" runs the last one's `entry`, "-FILE" deletes a file,
 * "/FOLDER" changes to a folder below, "^FOLDER" makes one the root, and "?FILE" creates "waiting"
 * and waits for a file. */
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv) {
  void *library = NULL;
  for (int i = 1; i < argc; i++) {
    const char step = argv[i][0], *name = argv[i] + 1;
    if (step == '+' && !(library = dlopen(name, RTLD_NOW))) return 1;
    if (step == '!') ((void (*)(void))dlsym(library, *name ? name : "entry"))();
    if ((step == '-' && unlink(name)) || (step == '/' && chdir(name))) return 1;
    if (step == '^' && chroot(name)) return 1;
    if (step == '?') close(creat("waiting", 0666));
    for (int naps = 0; step == '?' && access(name, F_OK) && naps < 6000; naps++) usleep(10000);
  }
  return 0;
}
