#include "analysis/explain/loops.h"

enum { TAB_COLUMNS = 8, NO_CODE = G_MAXINT };

static const char *code_of(const GPtrArray *text, uint32_t line) {
  const char *start = text->pdata[line - 1];
  return start + strspn(start, " \t");
}

static bool is_label(const char *code) {
  static const char *const clauses[] = {"else:", "try:", "except:", "finally:", NULL};
  const char *end = code;
  while (g_ascii_isalnum(*end) || *end == '_') end++;
  return end > code && !strcmp(end, ":") && !g_strv_contains(clauses, code);
}

/* Blank lines, directives, labels and lone opening braces do not end a block. */
static int indent_of(const GPtrArray *text, uint32_t line) {
  const char *code = code_of(text, line);
  if (!*code || *code == '#' || !strcmp(code, "{") || is_label(code)) return NO_CODE;
  int columns = 0;
  for (const char *at = text->pdata[line - 1]; at < code; at++)
    columns += *at == '\t' ? TAB_COLUMNS - columns % TAB_COLUMNS : 1;
  return columns;
}

static bool opens_loop(const char *code) {
  static const char *const keywords[] = {"for", "while", "do", "loop", "foreach", "async for"};
  for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
    size_t length = strlen(keywords[i]);
    if (!g_ascii_strncasecmp(code, keywords[i], length) && strchr(" \t({", code[length]))
      return true;
  }
  return false;
}

static uint32_t end_of_block(const GPtrArray *text, uint32_t first) {
  uint32_t last = first;
  int indent = indent_of(text, first);
  for (uint32_t line = first + 1; line <= text->len && last - first <= LONGEST_LOOP; line++) {
    if (indent_of(text, line) <= indent)
      return *code_of(text, line) == '}' && indent_of(text, line) == indent ? line : last;
    if (indent_of(text, line) != NO_CODE) last = line;
  }
  return last;
}

bool loop_around(const GPtrArray *text, uint32_t line, struct line_span *loop) {
  if (!line || line > text->len) return false;
  /* The condition of a do loop stands beside its closing brace. */
  int enclosing = *code_of(text, line) == '}' ? indent_of(text, line) + 1 : NO_CODE;
  for (uint32_t first = line; first && line - first < LONGEST_LOOP; first--) {
    if (indent_of(text, first) >= enclosing || (*code_of(text, first) == '}')) continue;
    enclosing = indent_of(text, first);
    if (!opens_loop(code_of(text, first))) continue;
    *loop = (struct line_span){first, end_of_block(text, first)};
    return loop->last >= line && loop->last - first < LONGEST_LOOP;
  }
  return false;
}
