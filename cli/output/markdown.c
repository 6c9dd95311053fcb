#include "output/markdown.h"

#include "common/text.h"

#include <stdio.h>

static bool chosen;

void markdown_choose(void) { chosen = true; }
bool markdown_is_chosen(void) { return chosen; }

/* At the start of a line, these would open a list or a heading. */
static bool opens_block(const char *start, const char *at) {
  if (at == start) return strchr("-+=", *at) && !g_ascii_isdigit(at[1]);
  return strchr(".)", *at) && at[1] == ' ' && start + strspn(start, "0123456789") == at;
}

char *markdown_text(const char *text) {
  g_autofree char *safe = g_strstrip(text_printable(text));
  GString *escaped = g_string_new(NULL);
  for (const char *at = safe; *at; at++) {
    if (strchr("\\`*_[]<>|&~#$", *at) || opens_block(safe, at)) g_string_append_c(escaped, '\\');
    g_string_append_c(escaped, *at);
    /* Forges notify @NAME and link #NUMBER even when escaped, but not across a word joiner. */
    if (*at == '@' || *at == '#') g_string_append(escaped, "&#8288;");
  }
  return g_string_free(escaped, FALSE);
}

char *markdown_code_cell(const char *text) {
  g_autofree char *safe = text_printable(text);
  if (!*safe) return g_strdup("");
  size_t most_ticks = 0;
  for (const char *at = safe; *at; at++) most_ticks = MAX(most_ticks, strspn(at, "`"));
  g_autofree char *fence = g_strnfill(most_ticks + 1, '`');
  g_autoptr(GString) code = g_string_new(safe);
  g_string_replace(code, "|", "\\|", 0);
  const char *padding = most_ticks ? " " : "";
  return g_strconcat(fence, padding, code->str, padding, fence, NULL);
}

/* The commands that our own messages name stay code. Other backticks are the user's text. */
static char *markdown_prose(const char *text) {
  g_autofree char *escaped = markdown_text(text);
  g_autoptr(GRegex) command = g_regex_new("\\\\`(causal [A-Za-z -]+)\\\\`", 0, 0, NULL);
  return g_regex_replace(command, escaped, -1, 0, "`\\1`", 0, NULL);
}

void markdown_print_paragraph(const char *lead, const char *text) {
  g_autofree char *one_line = g_strdelimit(g_strdup(text), "\n", ' ');
  g_autofree char *safe_lead = markdown_text(lead), *safe_text = markdown_prose(one_line);
  if (*safe_lead) printf("**%s** ", safe_lead);
  printf("%s\n\n", safe_text);
}
