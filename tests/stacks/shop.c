#include "stacks/shop.h"

#include "analysis/facts.h"

/* A name may be followed by #SIGNATURE. The module is the first word of the class. */
static TnStackId intern_path(TnModel *model, const char *path) {
  g_auto(GStrv) names = g_strsplit(path, " ", -1);
  TnStackId stack = 0;
  for (char **name = names; *name != NULL; name++) {
    g_auto(GStrv) parts = g_strsplit(*name, "#", 2);
    g_autofree char *module = g_strndup(parts[0], strcspn(parts[0], "."));
    char *dot = strrchr(parts[0], '.');
    *dot = '\0';
    stack = tn_model_intern_stack(
        model, stack, tn_model_intern_function(model, parts[0], dot + 1, parts[1], module));
  }
  return stack;
}

void allocate(TnModel *model, TnThreadId thread, const char *path, const char *type, guint64 size,
              guint count) {
  TnSiteId site = tn_model_intern_site(model, tn_model_add_type(model, type, NULL, 0), size,
                                       intern_path(model, path));
  for (guint i = 0; i < count; i++)
    tn_model_allocate_unfollowed(model, thread, site);
}

static void call(TnModel *model, TnThreadId thread, const char *path, guint calls, guint own_ms) {
  tn_model_add_fact(model, TN_FACT_CALL, thread,
                    tn_model_intern_site(model, 0, 0, intern_path(model, path)), calls,
                    own_ms * (guint64)1000000);
}

static void compile(TnModel *model, TnThreadId thread, const char *path, guint bytes) {
  tn_model_add_fact(model, TN_FACT_COMPILATION, thread,
                    tn_model_intern_site(model, 0, bytes, intern_path(model, path)), 1, bytes);
}

TnRecording *shop_new(gboolean newer) {
  TnModel *model =
      scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_CALLS | TN_CONTENTS_CALL_TIMES |
                        TN_CONTENTS_COMPILATIONS | TN_CONTENTS_ASSEMBLIES | TN_CONTENTS_HANDLES);
  TnThreadId main = tn_model_intern_thread(model, 10);
  TnThreadId worker = tn_model_intern_thread(model, 11);
  call(model, main, "App.P.Main", 1, 1);
  if (!newer) {
    call(model, main, "App.P.Main App.Json.Parse", 2, 2);
    call(model, main, "App.P.Main App.Json.Parse App.Json.Value", 4, 4);
    call(model, main, "App.P.Main App.Json.Parse App.Json.Value App.Json.Parse", 3, 8);
    allocate(model, main, "App.P.Main App.Json.Parse", "Node", 50, 2);
    allocate(model, main, "App.P.Main App.Json.Parse App.Json.Value App.Json.Parse", "Node", 50, 3);
  }
  call(model, main, "App.P.Main App.Cart.Add#(int)", newer ? 9 : 5, 16);
  allocate(model, main, "App.P.Main App.Cart.Add#(int)", "Order", 40, newer ? 9 : 5);
  allocate(model, main, "App.P.Main App.Cart.Add#(long)", "Order", 100, 1);
  allocate(model, main, "App.P.Main App.Cart.Add#(int) System.List.Grow", "Byte[]", 1000, 1);
  allocate(model, worker, "App.W.Run System.List.Grow", "Byte[]", 200, 2);
  allocate(model, worker, "", "Order", 24, 1);

  compile(model, main, "App.P.Main", 10);
  compile(model, main, "App.P.Main App.Cart.Add#(int)", 20);
  compile(model, main, "App.P.Main App.Cart.Add#(int) System.List.Grow", 70);
  TnTypeId assembly = tn_model_add_type(model, "Collections", NULL, TN_TYPE_LABEL);
  TnStackId add = intern_path(model, "App.P.Main App.Cart.Add#(int)");
  tn_model_add_fact(model, TN_FACT_ASSEMBLY_LOAD, main,
                    tn_model_intern_site(model, assembly, 0, add), 1, 0);
  tn_model_create_handle(model, main, add, 0x100);
  tn_model_create_handle(model, main, add, 0x108);
  tn_model_create_handle(model, worker, intern_path(model, "App.W.Run"), 0x110);
  tn_model_set_time(model, 5000000);
  tn_model_destroy_handle(model, worker, 0, 0x110);
  return scratch_model_finish(model);
}

static TnSelection *select_words(const char *words) {
  TnSelection *selection = tn_selection_new();
  g_auto(GStrv) pairs = g_strsplit(words, " ", -1);
  for (char **pair = pairs; *pair != NULL; pair++) {
    g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
    if (g_str_equal(parts[0], "type") || g_str_equal(parts[0], "function")) {
      tn_selection_add_pattern(selection, parts[0][0] == 't' ? TN_FACET_TYPE : TN_FACET_FUNCTION,
                               parts[1]);
    } else if (g_str_equal(parts[0], "measure")) {
      for (TnMeasure measure = 0; measure < TN_N_MEASURES; measure++) {
        if (g_str_equal(tn_measure_get_info(measure)->name, parts[1]))
          tn_selection_set(selection, TN_FACET_MEASURE, measure);
      }
      g_assert_true(tn_selection_has(selection, TN_FACET_MEASURE));
    } else {
      tn_selection_set_option(selection, parts[0], parts[1]);
    }
  }
  return selection;
}

TnTable *run_report(const char *name, TnRecording *recording, TnRecording *baseline,
                    const char *words) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnSelection) selection = select_words(words);
  TnTable *table =
      tn_report_run(tn_report_find(name), &(TnQuery){recording, baseline, selection}, &error);
  g_assert_no_error(error);
  return table;
}

TnChart *draw_report(const char *name, TnRecording *recording, const char *words) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnSelection) selection = select_words(words);
  g_autoptr(TnTable) table = run_report(name, recording, NULL, words);
  TnChart *chart =
      tn_report_find(name)->new_chart(&(TnQuery){recording, NULL, selection}, table, &error);
  g_assert_no_error(error);
  tn_chart_set_size(chart, 1000, 600);
  return chart;
}

TnCell get_cell(const TnTable *table, guint row, const char *key) {
  int column = tn_table_find_column(table, key);
  g_assert_cmpint(column, >=, 0);
  return tn_table_get_row(table, row)[column];
}

static void append_cell(GString *text, const TnTable *table, guint row, const char *key) {
  TnCell cell = get_cell(table, row, key);
  guint column = tn_table_find_column(table, key);
  TnCellKind kind = tn_table_get_column(table, column)->kind;
  if (kind == TN_CELL_STACK) {
    g_auto(GStrv) frames = tn_table_dup_cell_items(table, row, column);
    g_autofree char *joined = g_strjoinv("<", frames);
    g_string_append_printf(text, "(%s)", joined);
  } else if (kind == TN_CELL_TEXT) {
    g_string_append(text, cell.text != NULL ? cell.text : "?");
  } else if (cell.integer == TN_UNKNOWN) {
    g_string_append_c(text, '?');
  } else {
    g_string_append_printf(text, "%" G_GINT64_FORMAT,
                           cell.integer / (kind == TN_CELL_TIME ? 1000000 : 1));
  }
}

char *dump_table(const TnTable *table, const char *keys) {
  GString *text = g_string_new(NULL);
  g_auto(GStrv) names = g_strsplit(keys, " ", -1);
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    for (guint above = row; (above = tn_table_get_parent(table, above)) != TN_NO_ROW;)
      g_string_append_c(text, ' ');
    for (char **name = names; *name != NULL; name++) {
      append_cell(text, table, row, *name);
      g_string_append_c(text, name[1] != NULL ? ' ' : '\n');
    }
  }
  return g_string_free(text, FALSE);
}
