/* Any bytes may arrive on the channel. Each line must be one message, and none may jam it. */
#include "common/channel.h"
#include "target.h"

#include <fcntl.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  struct channel channel;
  channel_init(&channel, open(fuzz_file(data, size), O_RDONLY));
  size_t messages = 0, lines = 0;
  while (channel.descriptor >= 0) {
    channel_fill(&channel);
    for (char *word = NULL, *text = NULL; channel_take(&channel, &word, &text); messages++) {
      g_assert_null(strpbrk(word, " \n"));
      g_free(word);
      g_free(text);
    }
  }
  for (size_t i = 0; i < size; i++) lines += data[i] == '\n';
  g_assert_cmpuint(messages, ==, lines);
  channel_finish(&channel);
  return 0;
}
