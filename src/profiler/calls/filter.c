#include "profiler/calls/filter.h"

#include "profiler/core/output.h"

#include <string.h>

enum { MAX_PATTERNS = TN_SETTINGS_PATH_SIZE };

typedef struct {
  const char *glob;
  size_t literal_length; /* of the part before any wildcard */
  bool excludes, is_of_assemblies;
  bool has_matched;
  bool applies; /* to names in the assembly at hand */
} Pattern;

static struct {
  char texts[2 * TN_SETTINGS_PATH_SIZE];
  size_t texts_length;
  Pattern patterns[MAX_PATTERNS];
  size_t count;
  bool has_includes;
  bool includes_whole_assembly;
  Pattern whole; /* stands for the filter itself */
} filter = {.whole.glob = ""};

static void write_pattern(const Pattern *pattern) {
  const char *text = pattern->glob - (pattern->is_of_assemblies ? strlen(TN_ASSEMBLY_PREFIX) : 0);
  tn_output_write(TN_RECORD_CALL_PATTERN, TN_NUMBERS(pattern->excludes, pattern->has_matched), text,
                  strlen(text));
}

static bool note_match(Pattern *pattern) {
  if (!pattern->has_matched) {
    pattern->has_matched = true;
    write_pattern(pattern);
  }
  return true;
}

/* Type parameters are dropped, as they are from names. */
static void add_pattern(const char *text, size_t length, bool excludes) {
  char *glob = filter.texts + filter.texts_length;
  for (size_t i = 0, depth = 0; i < length; i++) {
    depth += text[i] == '<';
    if (depth == 0)
      filter.texts[filter.texts_length++] = text[i];
    depth -= depth > 0 && text[i] == '>';
  }
  filter.texts_length++;
  bool is_of_assemblies = strncmp(glob, TN_ASSEMBLY_PREFIX, strlen(TN_ASSEMBLY_PREFIX)) == 0;
  glob += is_of_assemblies ? strlen(TN_ASSEMBLY_PREFIX) : 0;
  Pattern *pattern = &filter.patterns[filter.count++];
  *pattern = (Pattern){glob, strcspn(glob, "*?"), excludes, is_of_assemblies};
  filter.has_includes |= !excludes;
  write_pattern(pattern);
}

static void add_patterns(const char *list, bool excludes) {
  for (size_t length = 0; *list != '\0'; list += length + (list[length] != '\0')) {
    length = strcspn(list, TN_PATTERN_SEPARATOR);
    if (length > 0)
      add_pattern(list, length, excludes);
  }
}

void tn_filter_init(const TnSettings *settings) {
  write_pattern(&filter.whole);
  add_patterns(settings->include, false);
  add_patterns(settings->exclude, true);
}

/* With `takes_members`, the name of a namespace or type also matches all that is in it. */
static bool matches(const char *glob, const char *name, bool takes_members) {
  const char *after_star = NULL;
  const char *star_end = NULL;
  while (*name != '\0' && !(takes_members && *glob == '\0' && *name == '.')) {
    if (*glob == '*') {
      after_star = ++glob;
      star_end = name;
    } else if (*glob == *name || *glob == '?') {
      glob++;
      name++;
    } else if (after_star != NULL) {
      glob = after_star;
      name = ++star_end;
    } else {
      return false;
    }
  }
  return glob[strspn(glob, "*")] == '\0';
}

static bool is_in_any(const char *name, const char *const *families) {
  while (*families != NULL && !matches(*families, name, true))
    families++;
  return *families != NULL;
}

/* A self-contained program has the framework in its own folder, so names count too. */
static bool is_framework(const char *name, const char *path) {
  static const char *const families[] = {"System",
                                         "mscorlib",
                                         "netstandard",
                                         "Microsoft.AspNetCore",
                                         "Microsoft.CSharp",
                                         "Microsoft.Win32",
                                         "Microsoft.Extensions",
                                         "Microsoft.VisualBasic",
                                         "FSharp.Core",
                                         "Tenure.Control",
                                         NULL};
  return is_in_any(name, families) || matches("*?shared?Microsoft.*.App?*", path, false);
}

static bool could_start_with(const Pattern *pattern, const char *start) {
  size_t length = strlen(start);
  return strncmp(pattern->glob, start,
                 length < pattern->literal_length ? length : pattern->literal_length) == 0;
}

/* Looking through an assembly slows its loading, and `*.Add` is not meant for the framework. */
static bool reaches_framework(const Pattern *pattern) {
  return pattern->literal_length > 0 &&
         (pattern->is_of_assemblies || could_start_with(pattern, "System.") ||
          could_start_with(pattern, "Microsoft."));
}

TnChoice tn_filter_begin_assembly(const char *name, const char *path) {
  /* The runtime calls into this one at moments when no probe may run, and it is inlined in all. */
  if (strcmp(name, "System.Private.CoreLib") == 0)
    return TN_CHOOSE_NONE;
  bool is_own = !is_framework(name, path);
  bool includes_names = false;
  bool excludes_names = false;
  bool is_excluded = false;
  filter.includes_whole_assembly = is_own && !filter.has_includes;
  for (Pattern *pattern = filter.patterns; pattern < filter.patterns + filter.count; pattern++) {
    pattern->applies = is_own || pattern->excludes || reaches_framework(pattern);
    if (pattern->applies && !pattern->is_of_assemblies)
      *(pattern->excludes ? &excludes_names : &includes_names) = true;
    else if (pattern->applies && matches(pattern->glob, name, false))
      *(pattern->excludes ? &is_excluded : &filter.includes_whole_assembly) = note_match(pattern);
    pattern->applies &= !pattern->is_of_assemblies;
  }
  if (is_excluded || !(filter.includes_whole_assembly || includes_names))
    return TN_CHOOSE_NONE;
  if (includes_names || excludes_names)
    return TN_CHOOSE_SOME;
  note_match(&filter.whole);
  return TN_CHOOSE_ALL;
}

bool tn_filter_may_choose_in(const char *type) {
  for (Pattern *pattern = filter.patterns; pattern < filter.patterns + filter.count; pattern++) {
    if (pattern->applies && !pattern->excludes && could_start_with(pattern, type))
      return true;
  }
  return filter.includes_whole_assembly;
}

bool tn_filter_chooses(const char *method) {
  bool is_included = filter.includes_whole_assembly;
  bool is_excluded = false;
  for (Pattern *pattern = filter.patterns; pattern < filter.patterns + filter.count; pattern++) {
    if (pattern->applies && matches(pattern->glob, method, true))
      *(pattern->excludes ? &is_excluded : &is_included) = note_match(pattern);
  }
  return is_included && !is_excluded && note_match(&filter.whole);
}

bool tn_filter_is_wanting(void) {
  for (Pattern *pattern = filter.patterns; pattern < filter.patterns + filter.count; pattern++) {
    if (!pattern->has_matched && !pattern->is_of_assemblies)
      return true;
  }
  return false;
}
