/* A gzipped Profile message of pprof's profile.proto. Each frame is one location and one function,
 * which share the frame's number plus one as their id. */
#include <glib/gi18n.h>

#include "base/payload.h"
#include "exports/export.h"
#include "exports/stacks/weighted-stacks.h"

enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_LOCATION = 4, PROFILE_FUNCTION = 5 };
enum { PROFILE_STRING = 6, PROFILE_DURATION = 10, PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE = 14 };
enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT = 2, SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2 };
enum { LOCATION_ID = 1, LOCATION_LINE = 4, LINE_FUNCTION = 1, FUNCTION_ID = 1, FUNCTION_NAME = 2 };

typedef struct {
  GString *profile;
  GString *message; /* one of the profile's fields */
  GString *inner;   /* one of that message's fields */
  guint n_strings;
} Writer;

static void put_varint(GString *out, guint64 value) {
  guint8 bytes[TN_MAX_VARINT_SIZE];
  g_string_append_len(out, (const char *)bytes, tn_put_varint(bytes, value) - bytes);
}

static void put_number(GString *out, guint field, guint64 value) {
  put_varint(out, field << 3);
  put_varint(out, value);
}

/* Moves `bytes` into a field of `out`. */
static void put_bytes(GString *out, guint field, GString *bytes) {
  put_varint(out, field << 3 | 2);
  put_varint(out, bytes->len);
  g_string_append_len(out, bytes->str, (gssize)bytes->len);
  g_string_truncate(bytes, 0);
}

static guint put_string(Writer *self, const char *text) {
  put_bytes(self->profile, PROFILE_STRING, g_string_assign(self->inner, text));
  return self->n_strings++;
}

static void put_sample_type(Writer *self, const char *name, const char *unit, gboolean is_default) {
  guint name_index = put_string(self, name);
  put_number(self->message, VALUE_TYPE_NAME, name_index);
  put_number(self->message, VALUE_TYPE_UNIT, put_string(self, unit));
  put_bytes(self->profile, PROFILE_SAMPLE_TYPE, self->message);
  if (is_default)
    put_number(self->profile, PROFILE_DEFAULT_TYPE, name_index);
}

static void put_head(Writer *self, const TnWeightedStacks *stacks, gint64 duration_ns) {
  put_string(self, "");
  put_number(self->profile, PROFILE_COMMENT, put_string(self, stacks->title));
  put_number(self->profile, PROFILE_DURATION, duration_ns);
  put_sample_type(self, stacks->measure->count_key, "count", stacks->unit == TN_UNIT_COUNT);
  if (stacks->amount_unit == TN_UNIT_BYTES)
    put_sample_type(self, "space", "bytes", stacks->unit != TN_UNIT_COUNT);
  if (stacks->amount_unit == TN_UNIT_NANOSECONDS)
    put_sample_type(self, "time", "nanoseconds", stacks->unit != TN_UNIT_COUNT);
  for (guint id = 1; id <= stacks->frame_names->len; id++) {
    put_number(self->message, FUNCTION_NAME, put_string(self, stacks->frame_names->pdata[id - 1]));
    put_number(self->message, FUNCTION_ID, id);
    put_bytes(self->profile, PROFILE_FUNCTION, self->message);
    put_number(self->inner, LINE_FUNCTION, id);
    put_number(self->message, LOCATION_ID, id);
    put_bytes(self->message, LOCATION_LINE, self->inner);
    put_bytes(self->profile, PROFILE_LOCATION, self->message);
  }
}

static void put_sample(Writer *self, const TnWeightedStacks *stacks, guint index, GArray *frames) {
  const TnWeight *weight = &g_array_index(stacks->stacks, TnWeightedStack, index).weight;
  tn_weighted_stacks_get_frames(stacks, index, frames);
  for (guint i = 0; i < frames->len; i++)
    put_varint(self->inner, g_array_index(frames, guint32, i) + 1);
  put_bytes(self->message, SAMPLE_LOCATIONS, self->inner);
  put_number(self->message, SAMPLE_VALUES, weight->count);
  if (stacks->amount_unit != TN_UNIT_COUNT)
    put_number(self->message, SAMPLE_VALUES, weight->amount);
  put_bytes(self->profile, PROFILE_SAMPLE, self->message);
}

static gboolean write_pprof(const TnQuery *query, GOutputStream *out, GError **error) {
  g_autoptr(TnWeightedStacks) stacks = tn_weighted_stacks_new(query, error);
  if (stacks == NULL)
    return FALSE;
  g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  g_autoptr(GOutputStream) zipped =
      g_object_new(G_TYPE_CONVERTER_OUTPUT_STREAM, "base-stream", out, "converter", gzip,
                   "close-base-stream", FALSE, NULL);
  g_autoptr(GString) profile = g_string_new(NULL);
  g_autoptr(GString) message = g_string_new(NULL);
  g_autoptr(GString) inner = g_string_new(NULL);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(guint32));
  Writer self = {profile, message, inner};
  put_head(&self, stacks, tn_recording_get_outline(query->recording)->duration_ns);
  for (guint i = 0; i < stacks->stacks->len; i++) {
    put_sample(&self, stacks, i, frames);
    if (profile->len > G_MAXUINT16 && !tn_export_drain(query, profile, zipped, error))
      return FALSE;
  }
  return tn_export_drain(query, profile, zipped, error) &&
         g_output_stream_close(zipped, query->cancellable, error);
}

const TnExport tn_export_pprof = {"pprof", N_("Stacks for pprof"), ".pb.gz", TN_STACK_CONTENTS,
                                  write_pprof};
