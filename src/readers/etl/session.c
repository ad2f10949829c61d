/* The first pass goes through the files in order, for names, late stacks and each buffer's earliest
 * time. The second takes the buffers by that time, so that few are in memory at once. */
#include "readers/etl/session.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "readers/etl/kernel.h"
#include "readers/etl/loader.h"
#include "readers/etl/schemas.h"
#include "readers/etl/stacks.h"
#include "readers/trace/sorter.h"
#include "util/input-limits.h"

#define SKIMMING_SHARE 0.35
#define BUFFERS_AT_ONCE 2048

typedef struct {
  TnSource *source;
  TnTrace *trace;
  TnEtlSchemas *schemas;
  TnEtlStacks *stacks;
  TnKernel kernel;
  GArray *buffers;
  gint64 pid;
  guint64 total_bytes, skimmed_bytes, unpacked_bytes;
} Session;

static gboolean report_progress(Session *self, double fraction, GError **error) {
  tn_source_set_progress(self->source, fraction);
  return !g_cancellable_set_error_if_cancelled(tn_source_get_cancellable(self->source), error);
}

static TnTraceEvent to_event(Session *self, const TnEtlRecord *record, gint64 time_ns) {
  return (TnTraceEvent){time_ns,
                        tn_etl_schemas_get_kind(self->schemas, record),
                        record->payload.next,
                        NULL,
                        record->thread != G_MAXUINT32 ? record->thread : 0,
                        record->pid,
                        tn_payload_left(&record->payload)};
}

/* Returns FALSE if the buffer is damaged. */
static gboolean skim_buffer(Session *self, TnEtlBuffer buffer, TnPayload records) {
  const TnClock *clock = &buffer.file->clock;
  gboolean is_whole = tn_payload_left(&records) == buffer.size;
  buffer.first_ns = G_MAXINT64;
  tn_etl_stacks_begin_buffer(self->stacks, clock);
  for (TnEtlRecord record; tn_etl_next_record(&records, &record);) {
    if (record.style == TN_ETL_OTHER)
      continue;
    TnProvider provider = tn_etl_get_provider(&record);
    gint64 time_ns = tn_clock_to_ns(clock, record.ticks);
    buffer.first_ns = MIN(buffer.first_ns, time_ns);
    if (tn_etl_stacks_take(self->stacks, &record, provider, time_ns))
      continue;
    if (record.style == TN_ETL_KERNEL) {
      tn_kernel_skim(&self->kernel, &record);
    } else if (provider == TN_PROVIDER_OTHER) {
      tn_etl_schemas_skim(self->schemas, &record);
    } else if (record.id >= 128) { /* no earlier event names anything */
      TnTraceEvent event = to_event(self, &record, time_ns);
      tn_trace_skim(self->trace, &event);
    }
  }
  if (buffer.first_ns != G_MAXINT64)
    g_array_append_val(self->buffers, buffer);
  return is_whole && !records.overrun;
}

static gboolean skim_buffers(Session *self, const TnEtlBuffer *buffers, guint n_buffers,
                             GError **error) {
  g_autoptr(TnEtlLoader) loader = tn_etl_loader_new(buffers, n_buffers);
  for (const TnEtlBuffer *buffer = buffers; buffer < buffers + n_buffers; buffer++) {
    if (!skim_buffer(self, *buffer, tn_etl_loader_next(loader)) &&
        buffer->offset + buffer->stored_bytes <= buffer->file->size)
      tn_trace_note_loss(self->trace, _("Parts of the trace are damaged, and were skipped."));
    self->skimmed_bytes += buffer->stored_bytes;
    double share = (double)self->skimmed_bytes / (double)self->total_bytes;
    if (!report_progress(self, SKIMMING_SHARE * MIN(share, 1), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean check_unpacked_size(const Session *self, GError **error) {
  guint64 limit_bytes = tn_get_max_unpacked_bytes(self->total_bytes);
  g_autofree char *limit = g_format_size(limit_bytes);
  return self->unpacked_bytes <= limit_bytes ||
         tn_fail(error, TN_ERROR_LIMIT, _("its buffers unpack to more than the limit of %s"),
                 limit);
}

static gboolean skim_file(Session *self, const TnEtlFile *file, GError **error) {
  g_autofree TnEtlBuffer *found = g_new(TnEtlBuffer, BUFFERS_AT_ONCE);
  guint64 offset = 0, n_buffers = 0;
  for (guint n_found = BUFFERS_AT_ONCE; n_found == BUFFERS_AT_ONCE; n_buffers += n_found) {
    for (n_found = 0;
         n_found < BUFFERS_AT_ONCE && tn_etl_file_find_buffer(file, offset, &found[n_found]);)
      offset += found[n_found++].stored_bytes;
    for (guint i = 0; i < n_found; i++)
      self->unpacked_bytes += found[i].is_compressed ? found[i].size : 0;
    if (!check_unpacked_size(self, error))
      return FALSE;
    if (!skim_buffers(self, found, n_found, error))
      return FALSE;
  }
  /* A file of fixed size has room to spare after its last buffer. */
  gboolean lacks_buffers = n_buffers < file->n_buffers_written;
  if (offset > file->size || (lacks_buffers && !file->wraps) ||
      (offset < file->size && file->n_buffers_written == 0))
    tn_trace_note_cut(self->trace, MIN(offset, file->size));
  else if (lacks_buffers)
    tn_trace_note_loss(self->trace, _("The trace's file was circular, and its earliest events "
                                      "were overwritten."));
  if (file->n_events_lost > 0 || file->n_buffers_lost > 0)
    tn_trace_note_loss(self->trace,
                       _("Windows lost %u events and %u buffers while recording. Record again "
                         "with more buffers (logman's -nb and -bs) or fewer keywords."),
                       file->n_events_lost, file->n_buffers_lost);
  return TRUE;
}

static void emit(const TnTraceEvent *sorted, gpointer data) {
  Session *self = data;
  if (sorted->kind == NULL) {
    tn_etl_stacks_expect(self->stacks, sorted);
    return;
  }
  TnTraceEvent event = *sorted;
  const TnEventKind *kind = &event.kind->stored;
  gboolean is_kernel = event.kind->is_kernel;
  if (is_kernel)
    tn_kernel_attribute(&self->kernel, &event);
  if (self->pid != TN_UNKNOWN && event.pid != self->pid)
    return;

  const TnRawStack *inner = tn_etl_stacks_attach(self->stacks, &event);
  gboolean is_sample = is_kernel && kind->event_id == TN_KERNEL_SAMPLE && event.thread != 0;
  TnRawStack instruction = {event.payload, 1, kind->pointer_size};
  if (is_sample && inner == NULL && event.stack == NULL)
    inner = &instruction;
  tn_trace_feed(self->trace, &event, inner);
  if (is_sample)
    tn_trace_count_sample(self->trace);
}

static int compare_buffers(gconstpointer a, gconstpointer b) {
  const TnEtlBuffer *first = a, *second = b;
  return TN_COMPARE(first->first_ns, second->first_ns);
}

static void sort_buffer(Session *self, TnSorter *sorter, const TnClock *clock, TnPayload loaded) {
  gsize size = tn_payload_left(&loaded);
  TnPayload records =
      tn_payload_over(memcpy(tn_sorter_begin_batch(sorter, size), loaded.next, size), size);
  tn_etl_stacks_begin_buffer(self->stacks, clock);
  for (TnEtlRecord record; tn_etl_next_record(&records, &record);) {
    gint64 time_ns = tn_clock_to_ns(clock, record.ticks);
    if (record.style == TN_ETL_OTHER ||
        tn_etl_stacks_take(self->stacks, &record, tn_etl_get_provider(&record), time_ns))
      continue;
    TnTraceEvent event = to_event(self, &record, time_ns);
    tn_sorter_add(sorter, &event);
  }
  tn_etl_stacks_end_buffer(self->stacks, sorter);
}

static gboolean read_buffers(Session *self, GError **error) {
  g_array_sort(self->buffers, compare_buffers);
  const TnEtlBuffer *buffers = (const TnEtlBuffer *)self->buffers->data;
  g_autoptr(TnEtlLoader) loader = tn_etl_loader_new(buffers, self->buffers->len);
  TnSorter *sorter = tn_sorter_new(emit, self);
  gboolean going = TRUE;
  for (guint i = 0; going && i < self->buffers->len; i++) {
    sort_buffer(self, sorter, &buffers[i].file->clock, tn_etl_loader_next(loader));
    /* An event as late as the next buffer may have its stack there. */
    tn_sorter_drain(sorter, i + 1 < self->buffers->len ? buffers[i + 1].first_ns - 1 : G_MAXINT64);
    going = report_progress(self, SKIMMING_SHARE + (1 - SKIMMING_SHARE) * i / self->buffers->len,
                            error);
  }
  tn_sorter_free(sorter);
  return going;
}

/* Files that count the same ticks line up exactly; others, by the time of day. */
static void align_clocks(TnEtlFile *files, guint n_files) {
  TnEtlFile first = files[0];
  for (guint i = 1; i < n_files; i++)
    if (files[i].start_filetime < first.start_filetime)
      first = files[i];
  for (TnEtlFile *file = files; file < files + n_files; file++) {
    double later_ns = (double)(file->start_filetime - first.start_filetime) * 100;
    if (file->clock.tick_ns == first.clock.tick_ns)
      file->clock = first.clock;
    else
      file->clock.origin_ns = (gint64)MIN(later_ns, 1e18);
  }
}

gboolean tn_etl_read_session(TnSource *source, const GArray *descriptors, gint64 pid,
                             GError **error) {
  g_autofree TnEtlFile *files = g_new(TnEtlFile, descriptors->len);
  guint64 total_bytes = 0;
  for (guint i = 0; i < descriptors->len; total_bytes += files[i++].size)
    if (!tn_etl_file_open(&files[i], g_array_index(descriptors, int, i), error))
      return FALSE;
  align_clocks(files, descriptors->len);

  g_autoptr(TnTrace) trace = tn_trace_new(
      source,
      _("To get their names, also record Microsoft-Windows-DotNETRuntimeRundown with keywords "
        "0x138 before the program exits."));
  g_autoptr(GArray) buffers = g_array_new(FALSE, FALSE, sizeof(TnEtlBuffer));
  Session self = {source,
                  trace,
                  tn_etl_schemas_new(tn_trace_get_kinds(trace)),
                  tn_etl_stacks_new(),
                  .buffers = buffers,
                  .pid = pid,
                  .total_bytes = total_bytes};
  tn_kernel_init(&self.kernel, trace);
  gboolean done = TRUE;
  for (guint i = 0; done && i < descriptors->len; i++)
    done = skim_file(&self, &files[i], error);
  tn_etl_stacks_end_skimming(self.stacks);
  done = done && read_buffers(&self, error);
  tn_trace_ensure_process(trace, pid != TN_UNKNOWN ? (guint32)pid : TN_NO_PID);
  tn_kernel_clear(&self.kernel);
  tn_etl_stacks_free(self.stacks);
  tn_etl_schemas_free(self.schemas);
  return done;
}
