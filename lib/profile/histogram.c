#include "profile/histogram.h"

struct histogram *histogram_new(void) {
  struct histogram *histogram = g_new0(struct histogram, 1);
  histogram->entries = g_array_new(FALSE, FALSE, sizeof(struct histogram_entry));
  return histogram;
}

void histogram_free(struct histogram *histogram) {
  if (!histogram) return;
  g_array_unref(histogram->entries);
  g_free(histogram);
}

static struct histogram_entry *entry_at(const struct histogram *histogram, guint index) {
  return &g_array_index(histogram->entries, struct histogram_entry, index);
}

/* The index of the first entry that is not below `bucket`. */
static guint find_entry(const struct histogram *histogram, uint32_t bucket) {
  guint low = 0, high = histogram->entries->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (entry_at(histogram, middle)->bucket < bucket)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void histogram_add_bucket(struct histogram *histogram, uint32_t bucket, int64_t count) {
  count = MIN(count, INT64_MAX - histogram->count);
  if (count <= 0) return;
  histogram->count += count;
  guint index = find_entry(histogram, bucket);
  if (index < histogram->entries->len && entry_at(histogram, index)->bucket == bucket) {
    entry_at(histogram, index)->count += count;
    return;
  }
  struct histogram_entry entry = {bucket, count};
  g_array_insert_val(histogram->entries, index, entry);
}

void histogram_add(struct histogram *histogram, duration_ns duration) {
  histogram_add_bucket(histogram, bucket_of(duration), 1);
  histogram->total_ns = sum_capped(histogram->total_ns, duration);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other) {
  for (guint i = 0; i < other->entries->len; i++)
    histogram_add_bucket(histogram, entry_at(other, i)->bucket, entry_at(other, i)->count);
  histogram->total_ns = sum_capped(histogram->total_ns, other->total_ns);
}

double histogram_quantile(const struct histogram *histogram, double quantile) {
  double rank = quantile * (double)histogram->count;
  for (guint i = 0; i < histogram->entries->len; i++) {
    const struct histogram_entry *entry = entry_at(histogram, i);
    if (rank <= (double)entry->count || i + 1 == histogram->entries->len)
      return bucket_point(entry->bucket, MIN(rank / (double)entry->count, 1));
    rank -= (double)entry->count;
  }
  return 0;
}
