#include "formats/folded.h"

#include "common/error.h"
#include "common/numbering.h"
#include "formats/import.h"
#include "profile/schema.h"
#include "profile/stack_index.h"

/* A count in billionths, so that fractions add up exactly. */
typedef __int128 amount;
#define ONE ((amount)SECOND)
#define MAX_AMOUNT (ONE * MAX_TOTAL)

enum { MAX_DEPTH = 1 << 20, MAX_DIGITS = 28, MAX_EXPONENT = 400, FRACTION_DIGITS = 9 };

struct folded_reader {
  struct run *run;
  GHashTable *frames; /* by name */
  struct stack_index *stacks;
  GArray *amounts; /* of amount, by stack */
  amount total;
};

static bool scale(amount *value, gint64 exponent) {
  for (; exponent > 0 && *value <= MAX_AMOUNT; exponent--) *value *= 10;
  for (; exponent < 0 && *value; exponent++) *value = (*value + (exponent == -1 ? 5 : 0)) / 10;
  return *value <= MAX_AMOUNT;
}

/* Such as "12", "0.5" or "1.5e+06". A double would round large counts. */
static bool parse_amount(const char *text, amount *value) {
  gint64 exponent = FRACTION_DIGITS, written_exponent = 0;
  int digits = 0;
  bool in_fraction = false, has_digit = false;
  *value = 0;
  for (text += *text == '+'; g_ascii_isdigit(*text) || (*text == '.' && !in_fraction); text++) {
    if (*text == '.') {
      in_fraction = true;
    } else if (digits < MAX_DIGITS) {
      *value = *value * 10 + (*text - '0');
      digits += *value != 0;
      exponent -= in_fraction;
      has_digit = true;
    } else {
      exponent += !in_fraction;
    }
  }
  if (*text && (g_ascii_tolower(*text) != 'e' ||
                !g_ascii_string_to_signed(text + 1, 10, -MAX_EXPONENT, MAX_EXPONENT,
                                          &written_exponent, NULL)))
    return false;
  return has_digit && scale(value, exponent + written_exponent);
}

/* Returns the length of the stack, or 0 if the line is not a stack and a count. */
static size_t split_line(const char *line, amount *value) {
  size_t length = strlen(line);
  while (length && !g_ascii_isspace(line[length - 1])) length--;
  if (!parse_amount(line + length, value)) return 0;
  while (length && (g_ascii_isspace(line[length - 1]) || line[length - 1] == ';')) length--;
  return length;
}

bool folded_recognises(const char *line) {
  amount value = 0;
  return split_line(line, &value) != 0;
}

static uint32_t find_frame(struct folded_reader *reader, const char *name) {
  struct run *run = reader->run;
  uint32_t index = names_number(reader->frames, name, run->frames->len);
  if (index < run->frames->len) return index;
  struct frame frame = {run_intern(run, name),
                        NO_INDEX,
                        0,
                        NO_INDEX,
                        .inlined = g_str_has_suffix(name, "_[i]"),
                        .kernel = g_str_has_suffix(name, "_[k]")};
  frame.in_scope = !frame.kernel;
  g_array_append_val(run->frames, frame);
  return index;
}

static bool is_too_deep(const char *names) {
  size_t depth = 1;
  for (; *names; names++) depth += *names == ';';
  return depth > MAX_DEPTH;
}

static void add_stack(struct folded_reader *reader, char *names, amount value) {
  uint32_t stack = NO_INDEX;
  while (names) {
    char *name = strsep(&names, ";");
    stack = stack_index_add(reader->stacks, stack, find_frame(reader, g_strstrip(name)));
  }
  g_array_set_size(reader->amounts, reader->run->stacks->len);
  g_array_index(reader->amounts, amount, stack) += value;
  reader->total += value;
}

static bool read_stacks(struct folded_reader *reader, struct foreign_file *file, duration_ns unit,
                        GError **error) {
  struct lines *lines = file->lines;
  while (foreign_next_line(file)) {
    amount value = 0;
    size_t length = split_line(lines->text, &value);
    if (!length) {
      foreign_skip_line(file, "it is not a stack followed by a count, such as \"main;work 12\"");
      continue;
    }
    if (reader->total + value > MAX_AMOUNT / MAX(unit, 1))
      return FAIL(error, "%s:%zu: the counts add up to more than the limit.\nIs --unit right?",
                  lines->name, lines->number);
    if (is_too_deep(lines->text) || reader->run->stacks->len > MAX_ENTRIES - MAX_DEPTH)
      return FAIL(error, "%s:%zu: beyond the limit of %d frames in a stack, or %d in a file.",
                  lines->name, lines->number, MAX_DEPTH, MAX_ENTRIES);
    foreign_use_line(file);
    lines->text[length] = '\0';
    add_stack(reader, lines->text, value);
  }
  return foreign_check(file, error);
}

/* Rounds the running sum, not each part, so that the total is kept. */
static int64_t whole_part(amount sum_before, amount part, int64_t factor) {
  return (int64_t)(((sum_before + part) * factor + ONE / 2) / ONE -
                   (sum_before * factor + ONE / 2) / ONE);
}

static duration_ns finest_weight(amount total) {
  duration_ns weight = SECOND;
  while (weight > 1 && total > MAX_AMOUNT / weight) weight /= 10;
  return weight;
}

static void add_samples(const struct folded_reader *reader, duration_ns unit) {
  struct run *run = reader->run;
  run->times_unknown = unit == UNIT_SAMPLES;
  if (run->times_unknown) run->sample_weight = finest_weight(reader->total);
  amount sum = 0;
  for (uint32_t stack = 0; stack < reader->amounts->len; stack++) {
    amount part = g_array_index(reader->amounts, amount, stack);
    if (!part) continue;
    bool kernel = RUN_AT(run, frames, frame, RUN_AT(run, stacks, stack, stack)->frame)->kernel;
    struct sample sample = {
        stack,
        NO_INDEX,
        NO_INDEX,
        kernel ? SAMPLE_KERNEL : SAMPLE_USER,
        .count = run->times_unknown ? whole_part(sum, part, 1) : 0,
        .time_ns = whole_part(sum, part, run->times_unknown ? run->sample_weight : unit)};
    g_array_append_val(run->samples, sample);
    sum += part;
  }
}

bool folded_read(struct foreign_file *file, duration_ns unit, GError **error) {
  struct run *run = foreign_add_run(file, ORIGIN_FOLDED);
  g_autoptr(GHashTable) frames = names_new();
  g_autoptr(GArray) amounts = g_array_new(FALSE, TRUE, sizeof(amount));
  struct folded_reader reader = {run, frames, stack_index_new(run), amounts};
  bool read = read_stacks(&reader, file, unit, error);
  stack_index_free(reader.stacks);
  add_samples(&reader, unit);
  foreign_identify_run(file, run, unit);
  return read;
}

static void reweigh(struct run *run, duration_ns weight) {
  amount sum = 0;
  for (unsigned i = 0; i < run->samples->len; i++) {
    struct sample *sample = RUN_AT(run, samples, sample, i);
    amount before = sum;
    sum += sample->time_ns;
    sample->time_ns =
        (int64_t)(sum * weight / run->sample_weight - before * weight / run->sample_weight);
  }
  run->sample_weight = weight;
}

void folded_align_weights(struct profile *profile) {
  amount total = 0;
  duration_ns weight = SECOND;
  for (unsigned i = 0; i < profile->runs->len; i++) {
    const struct run *run = profile->runs->pdata[i];
    if (!run->times_unknown) continue;
    for (unsigned j = 0; j < run->samples->len; j++)
      total += RUN_AT(run, samples, sample, j)->time_ns * ONE / run->sample_weight;
    weight = MIN(weight, MIN(run->sample_weight, finest_weight(total)));
  }
  for (unsigned i = 0; i < profile->runs->len; i++) {
    struct run *run = profile->runs->pdata[i];
    if (run->times_unknown && run->sample_weight != weight) reweigh(run, weight);
  }
}
