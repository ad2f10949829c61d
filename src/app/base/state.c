#include "app/base/state.h"

#include "config.h"
#include "system/installed.h"

enum { MAX_RECENT_FILES = 12 };

/* In a build folder, under a prefix that GLib does not search, or where it does. */
static GSettingsSchema *find_schema(void) {
  static const char *const folders[] = {".", TN_SCHEMADIR_FROM_BINDIR};
  for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
    char folder[TN_PATH_SIZE];
    if (!tn_installed_find((const char *[]){folders[i], NULL}, ".", folder))
      continue;
    g_autoptr(GSettingsSchemaSource) source =
        g_settings_schema_source_new_from_directory(folder, NULL, TRUE, NULL);
    GSettingsSchema *schema =
        source != NULL ? g_settings_schema_source_lookup(source, TN_APP_ID, FALSE) : NULL;
    if (schema != NULL)
      return schema;
  }
  return NULL;
}

GSettings *tn_state_get(void) {
  static GSettings *settings;
  if (settings == NULL) {
    g_autoptr(GSettingsSchema) schema = find_schema();
    settings = schema != NULL ? g_settings_new_full(schema, NULL, NULL) : g_settings_new(TN_APP_ID);
  }
  return settings;
}

/* They are kept as URIs, because a path need not be UTF-8. */
void tn_state_add_recent(const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autofree char *uri = g_file_get_uri(file);
  g_auto(GStrv) old = g_settings_get_strv(tn_state_get(), "recent-files");
  const char *uris[MAX_RECENT_FILES + 1] = {uri};
  for (guint from = 0, to = 1; old[from] != NULL && to < MAX_RECENT_FILES; from++)
    if (!g_str_equal(old[from], uri))
      uris[to++] = old[from];
  g_settings_set_strv(tn_state_get(), "recent-files", uris);
}

int tn_state_get_choice(const char *name) {
  g_autoptr(GVariant) choices = g_settings_get_value(tn_state_get(), "view-choices");
  guint32 value = 0;
  return g_variant_lookup(choices, name, "u", &value) ? (int)value : -1;
}

void tn_state_set_choice(const char *name, guint value) {
  g_autoptr(GVariant) old = g_settings_get_value(tn_state_get(), "view-choices");
  GVariantBuilder choices = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{su}"));
  g_variant_builder_add(&choices, "{su}", name, value);
  for (gsize i = 0; i < g_variant_n_children(old); i++) {
    const char *other;
    g_variant_get_child(old, i, "{&su}", &other, &value);
    if (!g_str_equal(other, name))
      g_variant_builder_add(&choices, "{su}", other, value);
  }
  g_settings_set_value(tn_state_get(), "view-choices", g_variant_builder_end(&choices));
}
