#include "exports/clr-log/log-collections.h"

#include "base/order.h"

static GArray *choose_moves(TnLogWriter *writer, TnLogLayout *layout, const TnTickFact *fact,
                            const TnTickFact *end) {
  GArray *moves = g_array_new(FALSE, FALSE, sizeof(TnLogMove));
  while (fact < end) {
    TnSiteId site = fact->site;
    guint64 count = 0;
    for (; fact < end && fact->site == site; fact++)
      count += fact->count;
    guint64 left = tn_log_layout_move(layout, site, count, moves);
    if (left > 0)
      tn_log_writer_fact(writer, TN_FACT_RELOCATION, fact - 1, left);
  }
  return moves;
}

static void write_move(TnLogWriter *writer, const TnLogMove *move) {
  tn_log_writer_line(writer, 'u', "xxd",
                     (guint64[]){move->old_address, move->new_address, move->length_bytes});
}

void tn_log_write_moves(TnLogWriter *writer, TnLogLayout *layout, const TnTickFact *moves,
                        const TnTickFact *moves_end) {
  g_autoptr(GArray) runs = choose_moves(writer, layout, moves, moves_end);
  for (guint i = 0; i < runs->len; i++)
    write_move(writer, &g_array_index(runs, TnLogMove, i));
}

static int compare_moves(gconstpointer first, gconstpointer second) {
  guint64 a = ((const TnLogMove *)first)->old_address, b = ((const TnLogMove *)second)->old_address;
  return TN_COMPARE(a, b);
}

static void write_unmoved(TnLogWriter *writer, guint64 start, guint64 end) {
  if (start < end)
    tn_log_writer_line(writer, 'v', "xd", (guint64[]){start, end - start});
}

static void write_survivors(TnLogWriter *writer, TnLogLayout *layout, guint32 index,
                            GArray *moves) {
  g_array_sort(moves, compare_moves);
  guint next = 0;
  for (guint area = 0; area < TN_LOG_N_AREAS; area++) {
    guint64 done = tn_log_layout_get_start(layout, area, index + 1);
    guint64 end = tn_log_layout_get_end(layout, area);
    for (; next < moves->len && g_array_index(moves, TnLogMove, next).old_address < end; next++) {
      const TnLogMove *move = &g_array_index(moves, TnLogMove, next);
      write_unmoved(writer, done, move->old_address);
      write_move(writer, move);
      done = move->old_address + move->length_bytes;
    }
    write_unmoved(writer, done, end);
  }
}

/* CLR Profiler takes its sizes from the collected generations, so those give the real ones. The
 * others cover their areas, which spares a reader from looking at their objects. */
static void write_bounds(TnLogWriter *writer, TnLogLayout *layout, const TnCollection *collection,
                         guint32 index, gboolean starting) {
  guint generation = CLAMP(collection->generation, 0, 2);
  const gint64 *sizes =
      starting ? collection->generation_before_bytes : collection->generation_after_bytes;
  tn_log_writer_line(writer, 'b', "ddd",
                     (guint64[]){starting, starting && collection->induced > 0, generation});
  for (guint area = 0; area < TN_LOG_AREA_UNMAPPED; area++) {
    gboolean collected = MIN(area, 2) <= generation;
    guint64 start = tn_log_layout_get_start(layout, area, index + !(starting && collected));
    guint64 reserved = tn_log_layout_get_end(layout, area) - start;
    guint64 used = starting && !collected ? reserved : tn_log_layout_get_area_bytes(sizes, area);
    tn_log_writer_add(writer, "xddd", (guint64[]){start, used, reserved, area});
  }
}

static void describe(TnLogWriter *writer, const TnCollection *collection) {
  gint64 figures[TN_LOG_N_COLLECTION_FIGURES];
  tn_log_extension_pack_collection(collection, figures);
  tn_log_writer_extension(writer, TN_LOG_EXTENSION_COLLECTION, figures, G_N_ELEMENTS(figures),
                          collection->reason);
}

void tn_log_write_collection(TnLogWriter *writer, TnLogLayout *layout,
                             const TnCollection *collection, const TnTickFact *moves,
                             const TnTickFact *moves_end) {
  guint32 index = tn_log_layout_collect(layout);
  tn_log_writer_set_time(writer, collection->start_ns);
  g_autoptr(GArray) runs = choose_moves(writer, layout, moves, moves_end);
  write_bounds(writer, layout, collection, index, TRUE);
  describe(writer, collection);
  write_survivors(writer, layout, index, runs);
  tn_log_writer_set_time(writer, collection->end_ns);
  write_bounds(writer, layout, collection, index, FALSE);
}

void tn_log_write_finalizations(TnLogWriter *writer, TnLogLayout *layout, TnFactKind kind,
                                const TnTickFact *finalized) {
  gboolean critical = kind == TN_FACT_CRITICAL_FINALIZATION;
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(TnLogMove));
  guint64 stride = tn_log_layout_get_stride(layout, finalized->site);
  /* An object can be finalized more than once. */
  for (guint64 left = finalized->count; left > 0 && !tn_log_writer_has_failed(writer);) {
    g_array_set_size(runs, 0);
    tn_log_layout_choose(layout, finalized->site, left, runs);
    if (runs->len == 0) {
      tn_log_writer_fact(writer, kind, finalized, left);
      return;
    }
    for (guint i = 0; i < runs->len; i++) {
      const TnLogMove *run = &g_array_index(runs, TnLogMove, i);
      for (guint64 offset = 0; offset < run->length_bytes; offset += stride, left--)
        tn_log_writer_line(writer, 'l', "dx", (guint64[]){critical, run->old_address + offset});
    }
  }
}
