#include "store/source-name.h"

#include <stdlib.h>
#include <string.h>

#define BUILDERS "System.Runtime.CompilerServices."
#define MAX_BUILDER_FRAMES 4

/* The '>' that closes the '<' at `start`; NULL if there is none. */
static const char *find_closing(const char *start) {
  gsize depth = 0;
  for (const char *at = start; *start == '<' && *at != '\0'; at++) {
    depth += *at == '<';
    if (*at == '>' && --depth == 0)
      return at;
  }
  return NULL;
}

/* The first and last nested classes that the compiler named, as in "A.<>c.<<Run>b__0_0>d". */
static gboolean find_generated(const char *class_name, const char **first, const char **last) {
  *first = NULL;
  for (const char *at = class_name; at != NULL && (at = strchr(at, '<')) != NULL;
       at = find_closing(at)) {
    if (at > class_name && at[-1] == '.') {
      *first = *first != NULL ? *first : at;
      *last = at;
    }
  }
  return *first != NULL;
}

/* Top-level statements are "<Main>$". */
static void append_holder(GString *name, const char *start, const char *end) {
  if (g_str_has_prefix(start, "<Main>$"))
    g_string_append(name, "Main");
  else
    g_string_append_len(name, start, end - start);
}

/* Appends nothing, and returns FALSE, unless the compiler named the method. */
static gboolean append_method(GString *name, const char *method) {
  const char *closing = find_closing(method);
  if (closing == NULL)
    return FALSE;
  if (g_str_equal(method, "<Main>$") || g_str_equal(method, "<Main>")) {
    /* The second only waits for an async Main. */
    g_string_append(name, closing[1] == '$' ? "Main" : "{entry}");
  } else if (g_str_has_prefix(closing, ">g__")) {
    const char *local = closing + strlen(">g__");
    append_holder(name, method + 1, closing);
    g_string_append_len(g_string_append_c(name, '.'), local, (gssize)strcspn(local, "|"));
  } else if (g_str_has_prefix(closing, ">b__")) {
    gulong ordinal = strtoul(strrchr(closing, '_') + 1, NULL, 10);
    append_holder(name, method + 1, closing);
    g_string_append_printf(name, ordinal > 0 ? " λ%lu" : " λ", ordinal + 1);
  } else {
    return FALSE;
  }
  return TRUE;
}

/* "<Load>d__3<T>" runs Load<T>. A class's name has dashes for its method's dots. */
static void append_state_machine(GString *name, const char *machine, const char *closing) {
  g_autofree char *method = g_strdelimit(g_strndup(machine + 1, closing - machine - 1), "-", '.');
  if (!append_method(name, method))
    g_string_append(g_string_append(name, method), closing + strcspn(closing, "<"));
}

void tn_function_take_source_name(TnFunction *self, GStringChunk *texts) {
  if (self->class_length == 0 || strstr(self->name, ".<") == NULL ||
      self->name[self->class_length] != '.')
    return;
  g_autofree char *class_name = g_strndup(self->name, self->class_length);
  const char *method = self->name + self->class_length + 1;
  const char *first = NULL;
  const char *last = NULL;
  gboolean is_nested = find_generated(class_name, &first, &last);
  const char *closing = is_nested ? find_closing(last) : NULL;
  guint class_length = is_nested ? first - 1 - class_name : self->class_length;
  g_autoptr(GString) name = g_string_new_len(self->name, class_length + 1);
  if (closing != NULL && closing > last + 1 && closing[1] == 'd') {
    append_state_machine(name, last, closing);
    self->continues = TRUE;
    self->signature = NULL;
  } else if (is_nested && !g_str_has_prefix(last, "<>c")) {
    return;
  } else if (!append_method(name, method)) {
    if (!is_nested)
      return;
    g_string_append(name, "{closure}");
  }
  self->name = g_string_chunk_insert_const(texts, name->str);
  self->class_length = class_length;
}

void tn_frames_join_state_machines(TnFrame *frames, guint32 n_frames, const TnFunction *functions) {
  for (TnStackId id = 1; id < n_frames; id++) {
    TnFrame *frame = &frames[id];
    if (!functions[frame->function].continues)
      continue;
    const TnFrame *caller = &frames[frame->parent];
    for (guint i = 0;
         i < MAX_BUILDER_FRAMES && g_str_has_prefix(functions[caller->function].name, BUILDERS);
         i++)
      caller = &frames[caller->parent];
    /* An iterator that steps another of its own kind does recurse. */
    if (caller->function != frame->function &&
        g_str_equal(functions[caller->function].name, functions[frame->function].name))
      frame->parent = caller->parent;
  }
}
