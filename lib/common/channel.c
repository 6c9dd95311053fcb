#include "common/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

void channel_init(struct channel *channel, int descriptor) {
  *channel = (struct channel){descriptor, g_string_new(NULL)};
}

static void hang_up(struct channel *channel) {
  if (channel->descriptor >= 0) close(channel->descriptor);
  channel->descriptor = -1;
}

void channel_finish(struct channel *channel) {
  hang_up(channel);
  g_string_free(channel->unread, TRUE);
}

void channel_say(struct channel *channel, const char *word, const char *text) {
  if (channel->descriptor < 0) return;
  g_autofree char *escaped = text ? g_strescape(text, NULL) : NULL;
  g_autofree char *line = g_strconcat(word, text ? " " : "", escaped ?: "", "\n", NULL);
  send(channel->descriptor, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void channel_fill(struct channel *channel) {
  char bytes[4096];
  ssize_t count = read(channel->descriptor, bytes, sizeof bytes);
  if (count > 0)
    g_string_append_len(channel->unread, bytes, count);
  else if (count == 0 || errno != EINTR)
    hang_up(channel);
}

/* GLib would complain on standard error of a text that stops inside an escape. */
static char *unescape(char *text) {
  for (char *c = text; (c = strchr(c, '\\')); c += 2)
    if (!c[1]) {
      *c = '\0';
      break;
    }
  return g_strcompress(text);
}

bool channel_take(struct channel *channel, char **word, char **text) {
  char *line = channel->unread->str, *end = memchr(line, '\n', channel->unread->len);
  if (!end) return false;
  *end = '\0';
  char *space = strchr(line, ' ');
  *text = space ? unescape(space + 1) : g_strdup("");
  *word = g_strndup(line, (gsize)((space ?: end) - line));
  g_string_erase(channel->unread, 0, end + 1 - line);
  return true;
}
