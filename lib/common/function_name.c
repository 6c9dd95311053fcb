#include "common/function_name.h"

#include "common/demangle.h"

#include <glib.h>

/* One part of a qualified name: `Basket<long>[abi:cxx11]` has the word "Basket". */
struct part {
  char *word;
  char *arguments; /* of a template, without spaces; "" if there are none */
};

struct function_name {
  GArray *parts; /* of struct part, outermost first */
  char *word;
};

enum { DEEPEST_NESTING = 16 };

struct text {
  const char *at, *end;
};

static void clear_part(void *data) {
  struct part *part = data;
  g_free(part->word);
  g_free(part->arguments);
}

static bool starts_with(struct text text, const char *prefix) {
  size_t length = strlen(prefix);
  return (size_t)(text.end - text.at) >= length && !memcmp(text.at, prefix, length);
}

static bool is_word_character(char character) {
  return g_ascii_isalnum(character) || character == '_' || character & 0x80;
}

static bool is_opening(char character) { return character && strchr("<([{", character); }

/* Just past the bracket that closes the one at the start of `text`. */
static const char *past_group(struct text text) {
  int depth = 0;
  for (const char *at = text.at; at < text.end; at++) {
    if (is_opening(*at))
      depth++;
    else if (strchr(">)]}", *at) && !(*at == '>' && at[-1] == '-') && !--depth)
      return at + 1;
  }
  return text.end;
}

/* The first `needle` outside any brackets, or the end. */
static const char *find_outside_groups(struct text text, const char *needle) {
  while (text.at < text.end && !starts_with(text, needle))
    text.at = is_opening(*text.at) ? past_group(text) : text.at + 1;
  return text.at;
}

static char *without_spaces(struct text text) {
  GString *copy = g_string_new(NULL);
  for (; text.at < text.end; text.at++)
    if (*text.at != ' ') g_string_append_c(copy, *text.at);
  return g_string_free(copy, FALSE);
}

static size_t separator_length(struct text text) {
  return starts_with(text, "::") ? 2 : starts_with(text, ".");
}

/* An operator's own brackets are part of its word, and so are the qualifiers of a conversion. */
static const char *past_operator(struct text text) {
  static const char *const bracketed[] = {"<=>", "<<=", ">>=", "->*", "()", "[]", "<<",
                                          ">>",  "<=",  ">=",  "->",  "<",  ">"};
  text.at += strlen("operator");
  while (starts_with(text, " ")) text.at++;
  for (size_t i = 0; i < G_N_ELEMENTS(bracketed); i++)
    if (starts_with(text, bracketed[i])) return text.at + strlen(bracketed[i]);
  while (text.at < text.end && !strchr("<(", *text.at) && !starts_with(text, "[abi:")) text.at++;
  return text.at;
}

static const char *past_word(struct text text) {
  if (starts_with(text, "operator") && !is_word_character(text.at[strlen("operator")]))
    return past_operator(text);
  if (is_opening(*text.at)) return past_group(text);
  while (text.at < text.end && !is_opening(*text.at) && !separator_length(text)) text.at++;
  return text.at;
}

/* Steps over template arguments, ABI tags, parameters and "const". Returns the first of these. */
static struct text take_decorations(struct text *text) {
  struct text arguments = {text->at, text->at};
  while (text->at < text->end) {
    /* Rust writes a function's arguments as `total::<u64>`. */
    if (starts_with(*text, "::<") && !starts_with(*text, "::<impl ")) text->at += 2;
    if (separator_length(*text)) break;
    const char *next = is_opening(*text->at) ? past_group(*text) : text->at + 1;
    if (*text->at == '<' && arguments.at == arguments.end)
      arguments = (struct text){text->at, next};
    text->at = next;
  }
  return arguments;
}

/* Rust names a method `<Type as Trait>::f`, `<Type>::f` or `module::<impl Trait for Type>::f`. */
static struct text side_of_impl(struct text inside, bool by_trait) {
  bool is_impl = starts_with(inside, "impl ");
  if (is_impl) inside.at += strlen("impl ");
  const char *joint = is_impl ? " for " : " as ";
  const char *middle = find_outside_groups(inside, joint);
  if (middle < inside.end && is_impl == by_trait)
    inside.end = middle;
  else if (middle < inside.end)
    inside.at = middle + strlen(joint);
  static const char *const prefixes[] = {"&", "*", "mut ", "const ", "dyn "};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (starts_with(inside, prefixes[i])) inside.at += strlen(prefixes[i]);
  return inside;
}

static void add_parts(GArray *parts, struct text text, bool by_trait, int depth) {
  while (text.at < text.end) {
    struct text word = {text.at, past_word(text)};
    text.at = word.end;
    /* Without "::" it is a name of its own, such as Python's <module>. */
    if (*word.at == '<' && starts_with(text, "::") && depth < DEEPEST_NESTING &&
        word.end - word.at > 2) {
      add_parts(parts, side_of_impl((struct text){word.at + 1, word.end - 1}, by_trait), by_trait,
                depth + 1);
    } else {
      struct text arguments = take_decorations(&text);
      struct part part = {without_spaces(word), without_spaces(arguments)};
      if (*part.word)
        g_array_append_val(parts, part);
      else
        clear_part(&part);
    }
    text.at += separator_length(text);
  }
}

static GArray *split(const char *name, bool by_trait) {
  GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
  g_array_set_clear_func(parts, clear_part);
  add_parts(parts, (struct text){name, name + strlen(name)}, by_trait, 0);
  return parts;
}

static const struct part *part_at(const GArray *parts, guint index) {
  return &g_array_index(parts, struct part, index);
}

/* Reports write "<>" for any template arguments. */
static bool part_covers(const struct part *wanted, const struct part *part) {
  return !strcmp(wanted->word, part->word) &&
         (!*wanted->arguments || !strcmp(wanted->arguments, "<>") ||
          !strcmp(wanted->arguments, part->arguments));
}

/* Qualifiers that the source does not spell. */
static bool is_unspoken(const struct part *part) {
  static const char *const words[] = {
      "(anonymousnamespace)", "__cxx11", "__1", "_V2", "<locals>", NULL};
  return g_strv_contains(words, part->word);
}

static bool is_async_body(const struct part *part) {
  return g_str_has_prefix(part->word, "{async_");
}

/* Whether `wanted` is the end of the first `count` of `parts`. */
static bool ends_with_parts(const GArray *parts, guint count, const GArray *wanted) {
  guint left = wanted->len;
  for (; left && count; count--) {
    if (part_covers(part_at(wanted, left - 1), part_at(parts, count - 1)))
      left--;
    else if (left == wanted->len || !is_unspoken(part_at(parts, count - 1)))
      return false;
  }
  return !left;
}

static bool covers_as(const struct function_name *name, const char *function, bool by_trait) {
  g_autoptr(GArray) parts = split(function, by_trait);
  for (guint count = parts->len; count; count--) {
    if (ends_with_parts(parts, count, name->parts)) return true;
    if (!is_async_body(part_at(parts, count - 1))) break;
  }
  return false;
}

/* The innermost plain identifier. Mangling spells operators, lambdas and parts of std otherwise. */
static char *telling_word(const GArray *parts, const char *name) {
  for (guint i = parts->len; i--;) {
    const char *word = part_at(parts, i)->word;
    if (*word == '~') word++;
    bool plain = !g_str_has_prefix(word, "operator") && !g_str_has_prefix(word, "basic_") &&
                 strcmp(word, "std") != 0 && strcmp(word, "allocator") != 0;
    for (const char *at = word; *at; at++) plain &= g_ascii_isalnum(*at) || *at == '_';
    if (plain && strstr(name, word)) return g_strdup(word);
  }
  return g_strdup("");
}

struct function_name *function_name_new(const char *name) {
  g_autofree char *bare = g_strndup(name, strcspn(name, "."));
  g_autofree char *demangled = demangle(name) ?: demangle(bare);
  struct function_name *parsed = g_new(struct function_name, 1);
  parsed->parts = split(demangled ?: name, false);
  parsed->word = telling_word(parsed->parts, demangled ?: name);
  return parsed;
}

void function_name_free(struct function_name *name) {
  g_array_unref(name->parts);
  g_free(name->word);
  g_free(name);
}

const char *function_name_word(const struct function_name *name) { return name->word; }

static bool covers_one(const struct function_name *name, const char *function) {
  return covers_as(name, function, false) ||
         (strchr(function, '<') && covers_as(name, function, true));
}

bool function_name_covers(const struct function_name *name, const char *function) {
  if (!function || !name->parts->len || !strstr(function, name->word)) return false;
  const char *sharers = strstr(function, SHARERS_OPENING);
  if (!sharers) return covers_one(name, function);
  g_autofree char *first = g_strndup(function, (size_t)(sharers - function));
  sharers += strlen(SHARERS_OPENING);
  g_autofree char *rest = g_strndup(sharers, MAX(strlen(sharers), 1) - 1);
  g_auto(GStrv) others = g_strsplit(rest, SHARERS_SEPARATOR, -1);
  bool covered = covers_one(name, first);
  for (char **other = others; *other; other++) covered |= covers_one(name, *other);
  return covered;
}

bool functions_are_one(const char *first, const char *second) {
  g_autoptr(GArray) a = split(first, false);
  g_autoptr(GArray) b = split(second, false);
  bool alike = a->len == b->len;
  for (guint i = 0; alike && i < a->len; i++)
    alike = !strcmp(part_at(a, i)->word, part_at(b, i)->word);
  return alike;
}

bool function_has_name(const char *function, const char *name) {
  struct function_name *parsed = function_name_new(name);
  bool covered = function_name_covers(parsed, function);
  function_name_free(parsed);
  return covered;
}
