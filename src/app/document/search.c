#include "app/document/search.h"

#include "app/base/widgets.h"

enum { MAX_OF_A_KIND = 8 };
#define NO_MATCH G_MAXUINT

typedef struct {
  const char *name;
  guint rank;
  guint index;
} Match;

/* The best matches so far, best first, each name once. */
typedef struct {
  const char *text;
  Match best[MAX_OF_A_KIND];
  guint count;
} Ranking;

/* Best is a name whose last part is the text, then one with a part that starts with it; among
 * those, the shortest. */
static guint rank_name(const char *name, const char *text) {
  guint grade = NO_MATCH;
  for (const char *at = name; (at = tn_text_find(at, text)) != NULL; at++) {
    gboolean starts_part = at == name || !g_ascii_isalnum(at[-1]);
    grade = MIN(grade, !starts_part ? 2U : at[strlen(text)] != '\0');
  }
  return grade == NO_MATCH ? NO_MATCH : grade * 1000 + (guint)MIN(strlen(name), 999);
}

static void consider(Ranking *ranking, const char *name, guint index) {
  guint rank = rank_name(name, ranking->text);
  if (rank == NO_MATCH)
    return;
  guint place = 0;
  for (; place < ranking->count && ranking->best[place].rank <= rank; place++)
    if (g_str_equal(ranking->best[place].name, name))
      return;
  if (place == MAX_OF_A_KIND)
    return;
  ranking->count = MIN(ranking->count + 1, MAX_OF_A_KIND);
  memmove(&ranking->best[place + 1], &ranking->best[place],
          (ranking->count - place - 1) * sizeof(Match));
  ranking->best[place] = (Match){name, rank, index};
}

static TnSelection *add_found(GArray *found, const char *kind, const Match *match) {
  TnFound item = {kind, g_strdup(match->name), NULL, tn_selection_new(), match->rank};
  g_array_append_val(found, item);
  return item.link;
}

static void find_views(GArray *found, const TnQuery *query, const char *text) {
  for (const TnReport *const *each = tn_reports_get_all(); *each != NULL; each++) {
    const TnReport *view = *each;
    gboolean by_title = *text == '\0' || tn_text_find(_(view->title), text) != NULL ||
                        tn_text_find(view->name, text) != NULL;
    if (view->section == TN_SECTION_UNLISTED || !tn_report_is_available(view, query) ||
        !(by_title || tn_text_find(_(view->description), text) != NULL))
      continue;
    TnFound item = {_("View"), g_strdup(_(view->title)), view, NULL, by_title ? 0 : 3000};
    g_array_append_val(found, item);
  }
}

static void find_names(GArray *found, const TnNames *names, const char *text) {
  Ranking types = {text}, functions = {text};
  for (guint32 id = 1; id < names->n_types; id++)
    if (!(names->types[id].flags & TN_TYPE_LABEL))
      consider(&types, names->types[id].name, id);
  for (guint32 id = 1; id < names->n_functions; id++)
    consider(&functions, names->functions[id].name, id);
  for (const Match *match = types.best; match < types.best + types.count; match++)
    tn_selection_add_pattern(add_found(found, _("Type"), match), TN_FACET_TYPE, match->name);
  for (const Match *match = functions.best; match < functions.best + functions.count; match++)
    tn_selection_add_pattern(add_found(found, _("Method"), match), TN_FACET_FUNCTION, match->name);
}

/* A mark selects the time up to the next. */
static void find_marks(GArray *found, const TnOutline *outline, const char *text) {
  Ranking marks = {text};
  for (guint32 i = 0; i < outline->n_marks; i++)
    consider(&marks, outline->marks[i].text, i);
  for (const Match *match = marks.best; match < marks.best + marks.count; match++) {
    TnSelection *link = add_found(found, _("Mark"), match);
    guint next = match->index + 1;
    tn_selection_set(link, TN_FACET_START_NS, outline->marks[match->index].time_ns);
    tn_selection_set(link, TN_FACET_END_NS,
                     next < outline->n_marks ? outline->marks[next].time_ns
                                             : outline->duration_ns + 1);
  }
}

static int compare_found(gconstpointer a, gconstpointer b) {
  return (int)((const TnFound *)a)->rank - (int)((const TnFound *)b)->rank;
}

static void clear_found(gpointer data) {
  TnFound *item = data;
  g_free(item->name);
  g_clear_pointer(&item->link, tn_selection_free);
}

GArray *tn_search_everywhere(const TnQuery *query, const char *text) {
  GArray *found = g_array_new(FALSE, FALSE, sizeof(TnFound));
  g_array_set_clear_func(found, clear_found);
  find_views(found, query, text);
  if (*text == '\0')
    return found;
  const TnNames *names = tn_recording_get_names(query->recording, NULL);
  if (names != NULL)
    find_names(found, names, text);
  find_marks(found, tn_recording_get_outline(query->recording), text);
  g_array_sort(found, compare_found);
  return found;
}
