#include "output/layout.h"

#include "common/text.h"
#include "output/markdown.h"
#include "output/spelling.h"

enum { MAX_PROSE_WIDTH = 100 };

static int character_columns(const char *character) {
  gunichar code = g_utf8_get_char(character);
  if (g_unichar_iszerowidth(code)) return 0;
  return g_unichar_iswide(code) ? 2 : 1;
}

static int printable_columns(const char *text) {
  int columns = 0;
  for (; *text; text = g_utf8_next_char(text)) columns += character_columns(text);
  return columns;
}

int terminal_columns(const char *text) {
  g_autofree char *safe = text_printable(text);
  return printable_columns(safe);
}

/* The longest start of `text` that fits, in bytes. */
static size_t fitting_bytes(const char *text, int columns) {
  const char *end = text;
  while (*end && (columns -= character_columns(end)) >= 0) end = g_utf8_next_char(end);
  return (size_t)(end - text);
}

static char *shorten(const char *safe, int columns, bool keep_tail) {
  int excess = printable_columns(safe) - columns;
  if (excess <= 0) return g_strdup(safe);
  const char *mark = g_get_charset(NULL) ? "…" : "~";
  if (!keep_tail)
    return g_strdup_printf("%.*s%s", (int)fitting_bytes(safe, columns - 1), safe, mark);
  for (; excess >= 0; safe = g_utf8_next_char(safe)) excess -= character_columns(safe);
  return g_strconcat(mark, safe, NULL);
}

static char *shorten_name(const char *safe, int columns) {
  if (printable_columns(safe) <= columns) return g_strdup(safe);
  g_autofree char *brief = brief_function_name(safe);
  /* The name says more than the marks that place_label puts around it. */
  if (printable_columns(brief) > columns && g_str_has_suffix(brief, INLINED_MARK))
    brief[strlen(brief) - strlen(INLINED_MARK)] = '\0';
  const char *rest = brief, *next = NULL;
  if (printable_columns(rest) > columns && g_str_has_prefix(rest, KERNEL_MARK))
    rest += strlen(KERNEL_MARK);
  while (printable_columns(rest) > columns && (next = strstr(rest, "::"))) rest = next + 2;
  return shorten(rest, columns, true);
}

char *terminal_fit(const char *text, int columns, enum fit fit) {
  if (columns <= 0) return g_strdup("");
  g_autofree char *safe = text_printable(text);
  g_autofree char *cut =
      fit == FIT_NAME ? shorten_name(safe, columns) : shorten(safe, columns, fit == FIT_TAIL);
  int padding = columns - printable_columns(cut);
  if (fit == FIT_RIGHT) return g_strdup_printf("%*s%s", padding, "", cut);
  return g_strdup_printf("%s%*s", cut, padding, "");
}

/* Breaks at the last space that fits, or else inside the word. */
static size_t first_line_bytes(const char *text, int columns) {
  size_t length = fitting_bytes(text, columns);
  if (!text[length]) return length;
  for (size_t space = length; space > 0; space--)
    if (text[space] == ' ') return space;
  return length;
}

void terminal_print_wrapped(const char *prefix, enum style prefix_style, const char *text) {
  if (markdown_is_chosen()) {
    markdown_print_paragraph(prefix, text);
    return;
  }
  g_autofree char *safe_prefix = text_printable(prefix);
  g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
  int indent = printable_columns(safe_prefix), width = terminal_width(), pending_indent = 0;
  int columns = MAX(MIN(width, MAX_PROSE_WIDTH) - indent, TERMINAL_MIN_WIDTH / 2);
  if (indent)
    printf("%s%s%s", terminal_style(prefix_style), safe_prefix, terminal_style(STYLE_PLAIN));
  if (!*text) putchar('\n');
  for (char **paragraph = paragraphs; *paragraph; paragraph++) {
    g_autofree char *safe = text_printable(*paragraph);
    for (const char *rest = safe; *rest; rest += strspn(rest, " ")) {
      size_t length = first_line_bytes(rest, columns);
      printf("%*s%.*s\n", pending_indent, "", (int)length, rest);
      pending_indent = indent;
      rest += length;
    }
  }
}

void terminal_print_warnings(const GPtrArray *warnings) {
  if (warnings->len) putchar('\n');
  for (guint i = 0; i < warnings->len; i++)
    terminal_print_wrapped("Warning: ", STYLE_WARNING, warnings->pdata[i]);
}
