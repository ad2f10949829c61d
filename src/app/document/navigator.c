#include "app/document/navigator.h"

#include "app/base/widgets.h"

typedef struct {
  const TnReport *report;
  TnSelection *selection;
} Place;

struct _TnNavigator {
  GObject parent_instance;
  GArray *places; /* never empty */
  guint current;
};

G_DEFINE_FINAL_TYPE(TnNavigator, tn_navigator, G_TYPE_OBJECT)

static guint changed_signal;

static void clear_place(gpointer place) {
  tn_selection_free(((Place *)place)->selection);
}

const TnReport *tn_navigator_get_report(TnNavigator *self) {
  return g_array_index(self->places, Place, self->current).report;
}

const TnSelection *tn_navigator_get_selection(TnNavigator *self) {
  return g_array_index(self->places, Place, self->current).selection;
}

TnSelection *tn_navigator_dup_selection(TnNavigator *self, const TnSelection *link) {
  TnSelection *selection = tn_selection_copy(tn_navigator_get_selection(self));
  if (link != NULL)
    tn_selection_merge(selection, link);
  return selection;
}

static void put_place(TnNavigator *self, guint position, Place place) {
  g_array_set_size(self->places, position);
  g_array_append_val(self->places, place);
  self->current = position;
  g_signal_emit(self, changed_signal, 0);
}

void tn_navigator_go(TnNavigator *self, const TnReport *report, const TnSelection *selection) {
  const Place *here = &g_array_index(self->places, Place, self->current);
  report = report != NULL ? report : here->report;
  selection = selection != NULL ? selection : here->selection;
  if (report != here->report || !tn_selection_equal(selection, here->selection))
    put_place(self, self->current + 1, (Place){report, tn_selection_copy(selection)});
}

void tn_navigator_narrow(TnNavigator *self, const TnReport *report, const TnSelection *link) {
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(self, link);
  tn_navigator_go(self, report, selection);
}

void tn_navigator_restart(TnNavigator *self, const TnReport *report) {
  put_place(self, 0, (Place){report, tn_selection_new()});
}

gboolean tn_navigator_can_step(TnNavigator *self, int step) {
  gint64 position = (gint64)self->current + step;
  return position >= 0 && position < self->places->len;
}

void tn_navigator_step(TnNavigator *self, int step) {
  if (!tn_navigator_can_step(self, step))
    return;
  self->current += step;
  g_signal_emit(self, changed_signal, 0);
}

static void finalize(GObject *object) {
  g_array_unref(TN_NAVIGATOR(object)->places);
  G_OBJECT_CLASS(tn_navigator_parent_class)->finalize(object);
}

static void tn_navigator_class_init(TnNavigatorClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  changed_signal = tn_signal_new(class, "changed");
}

static void tn_navigator_init(TnNavigator *self) {
  self->places = g_array_new(FALSE, FALSE, sizeof(Place));
  g_array_set_clear_func(self->places, clear_place);
  tn_navigator_restart(self, NULL);
}
