/* Method names come last in a trace, so it is skimmed for them first. A stream is read as it
 * arrives until it turns out to need them, and from there on it is spooled. */
#include <glib/gi18n.h>

#include "readers/nettrace/pass.h"

/* The runtime fills blocks of 100 KB with events of up to 64 KB, so a smaller one ends a flush. */
#define FLUSHED_BLOCK_BYTES 32768

static gboolean is_last(const TnNettraceBlock *block) {
  return block->kind == TN_BLOCK_END || block->kind == TN_BLOCK_BROKEN || block->is_cut;
}

static gboolean skim(TnBlockInput *input, TnNettracePass *reading, GError **error) {
  if (!tn_source_can_seek(input->source) && !tn_block_input_spool(input, error))
    return FALSE;
  TnBlockInput ahead = *input;
  g_auto(TnNettracePass) pass;
  tn_nettrace_pass_init_skimming(&pass, reading);
  TnNettraceBlock block;
  do {
    if (!tn_block_input_next(&ahead, &block, error))
      return FALSE;
    tn_nettrace_pass_read(&pass, &block);
  } while (!is_last(&block));
  reading->keeps_stacks = TRUE;
  return input->spool != NULL || tn_source_seek(input->source, input->offset, error);
}

static void note_losses(const TnNettracePass *pass, const TnBlockInput *input,
                        const TnNettraceBlock *last) {
  if (last->kind != TN_BLOCK_END)
    tn_trace_note_cut(pass->trace, input->offset);
  if (pass->n_lost > 0)
    tn_trace_note_loss(pass->trace,
                       _("The runtime dropped %lu events. Record again with a larger buffer "
                         "(dotnet-trace's --buffersize) or fewer keywords."),
                       (gulong)pass->n_lost);
  if (pass->is_damaged)
    tn_trace_note_loss(pass->trace, _("Parts of the trace are damaged, and were skipped."));
}

static gboolean read_blocks(TnBlockInput *input, TnNettracePass *pass, GError **error) {
  TnNettraceBlock block;
  gint64 flushed_us = 0;
  do {
    if (!tn_block_input_next(input, &block, error))
      return FALSE;
    tn_nettrace_pass_read(pass, &block);
    if (pass->pointer_size == 0)
      return tn_fail(error, TN_ERROR_DAMAGED, _("The trace's header is cut short or damaged"));
    if (pass->keeps_stacks || is_last(&block))
      continue;
    if (pass->wants_names || pass->version < 4 || tn_source_can_seek(input->source)) {
      if (!skim(input, pass, error))
        return FALSE;
    } else if (input->is_waiting && block.kind == TN_BLOCK_EVENTS &&
               tn_payload_left(&block.content) < FLUSHED_BLOCK_BYTES) {
      tn_sorter_drain(pass->sorter, G_MAXINT64);
      if (g_get_monotonic_time() - flushed_us > G_USEC_PER_SEC) {
        tn_trace_flush(pass->trace);
        flushed_us = g_get_monotonic_time();
      }
    }
  } while (!is_last(&block));
  tn_sorter_drain(pass->sorter, G_MAXINT64);
  tn_trace_ensure_process(pass->trace, pass->pid);
  note_losses(pass, input, &block);
  return TRUE;
}

static gboolean read_nettrace(TnSource *source, GError **error) {
  TnBlockInput input = {source};
  if (!tn_block_input_start(&input, error))
    return FALSE;
  g_autoptr(TnTrace) trace = tn_trace_new(
      source, _("To get their names, leave rundown on and let dotnet-trace finish by itself "
                "or with Enter."));
  g_auto(TnNettracePass) pass;
  tn_nettrace_pass_init(&pass, trace, input.version);
  gboolean done = read_blocks(&input, &pass, error);
  g_clear_pointer(&input.spool, g_mapped_file_unref);
  return done;
}

const TnReader tn_reader_nettrace = {"nettrace", tn_nettrace_recognize, read_nettrace};
