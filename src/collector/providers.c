#include "collector/providers.h"

#include "system/words.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Collections, loading, compiling, contention, exceptions and threads. */
#define USUAL_KEYWORDS UINT64_C(0x1c019)

enum { MAX_LINE = 1024, MAX_FILE = 1 << 16, VERBOSE = 5 };

/* The runtime takes providers by name only, and a GUID does not give the name back. */
static const struct {
  const char *alias, *name;
} aliases[] = {
    {"clr", RUNTIME},
    {RUNTIME, RUNTIME},
    {".NET Common Language Runtime", RUNTIME},
    {"e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", RUNTIME},
    {"a669021c-c450-4609-a035-5af59af4df18", RUNTIME "Rundown"},
    {"763fd754-7086-4dfe-95eb-c01a46faf4ca", RUNTIME "Private"},
    {"2e5dba47-a3d2-4d16-8ee0-6671ffdcd7b5", "System.Threading.Tasks.TplEventSource"},
    {"8e9f5090-2d75-4d03-8a81-e5afbf85daf1", "System.Diagnostics.Eventing.FrameworkEventSource"},
    {"adb401e1-5296-51f8-c125-5fda75826144", "Microsoft-Diagnostics-DiagnosticSource"},
};

static const struct {
  const char *name;
  unsigned bit;
} keywords[] = {
    {"gc", 0},
    {"gchandle", 1},
    {"assemblyloader", 2},
    {"binder", 2},
    {"fusion", 2},
    {"loader", 3},
    {"jit", 4},
    {"ngen", 5},
    {"startenumeration", 6},
    {"endenumeration", 7},
    {"stopenumeration", 7},
    {"security", 10},
    {"appdomainresourcemanagement", 11},
    {"jittracing", 12},
    {"interop", 13},
    {"contention", 14},
    {"exception", 15},
    {"threading", 16},
    {"jittedmethodiltonativemap", 17},
    {"overrideandsuppressngenevents", 18},
    {"type", 19},
    {"gcheapdump", 20},
    {"gcsampledobjectallocationhigh", 21},
    {"gcheapsurvivalandmovement", 22},
    {"gcheapcollect", 23},
    {"gcheapandtypenames", 24},
    {"gcsampledobjectallocationlow", 25},
    {"perftrack", 29},
    {"stack", 30},
    {"threadtransfer", 31},
    {"debugger", 32},
    {"monitoring", 33},
    {"codesymbols", 34},
    {"eventsource", 35},
    {"compilation", 36},
    {"compilationdiagnostic", 37},
    {"methoddiagnostic", 38},
    {"typediagnostic", 39},
    {"waithandle", 42},
    {"allocationsampling", 43},
};

static const char *const levels[] = {"logalways", "critical",      "error",
                                     "warning",   "informational", "verbose"};

/* Cuts `*text` at the first of `separators`, and returns what came before it without padding. */
static char *take_part(char **text, const char *separators) {
  char *start = *text + strspn(*text, " \t"), *end = start + strcspn(start, separators);
  *text = *end != '\0' ? end + 1 : end;
  while (end > start && isspace((unsigned char)end[-1]))
    end--;
  *end = '\0';
  return start;
}

static bool parse_hexadecimal(const char *text, uint64_t *value) {
  char *end;
  errno = 0;
  *value = strtoull(text, &end, 16);
  return isxdigit((unsigned char)*text) && *end == '\0' && errno == 0;
}

static bool find_name(char *text, const char **name, TnFailure *failure) {
  text += *text == '{' || *text == '*' || *text == '#';
  text[strcspn(text, "}")] = '\0';
  *name = text;
  for (size_t i = 0; i < COUNT(aliases); i++)
    if (strcasecmp(text, aliases[i].alias) == 0)
      *name = aliases[i].name;
  if (strlen(*name) == 36 && strspn(*name, "0123456789abcdefABCDEF-") == 36)
    return tn_failure_set(failure, TN_FAILURE_USAGE,
                          _("The runtime takes providers by name, and Tenure knows no name for %s; "
                            "give the provider's name instead"),
                          text);
  bool is_plain = **name != '\0';
  for (const char *at = *name; *at != '\0'; at++)
    is_plain &= (unsigned char)*at >= ' ' && *at != ':' && *at != ',';
  return is_plain ||
         tn_failure_set(failure, TN_FAILURE_USAGE, _("“%s” is not a provider's name"), text);
}

static bool add_keyword(const char *word, bool is_runtime, uint64_t *mask, TnFailure *failure) {
  uint64_t value = UINT64_MAX;
  for (size_t i = 0; is_runtime && i < COUNT(keywords); i++) {
    size_t length = strlen(keywords[i].name);
    if (strncasecmp(word, keywords[i].name, length) == 0 &&
        (word[length] == '\0' || strcasecmp(word + length, "keyword") == 0)) {
      *mask |= UINT64_C(1) << keywords[i].bit;
      return true;
    }
  }
  if (strcmp(word, "*") != 0 && !parse_hexadecimal(word, &value))
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("“%s” is not a keyword; give %s"), word,
                          is_runtime ? _("a mask such as 0x4001, or names such as gc+contention")
                                     : _("a mask such as 0x1"));
  *mask |= value;
  return true;
}

static bool parse_level(const char *text, uint64_t *level, TnFailure *failure) {
  const char *word = strncasecmp(text, "win:", 4) == 0 ? text + 4 : text;
  for (*level = 0; *level < COUNT(levels); ++*level)
    if (strcasecmp(word, levels[*level]) == 0)
      return true;
  *level = VERBOSE;
  if (*text != '\0' && !parse_hexadecimal(text, level))
    return tn_failure_set(failure, TN_FAILURE_USAGE,
                          _("“%s” is not a level; give 0 to 5, or a name such as informational"),
                          text);
  *level = *level > VERBOSE ? VERBOSE : *level;
  return true;
}

static bool add(char *list, size_t size, char *provider, char *words, const char *level_text,
                TnFailure *failure) {
  const char *name;
  uint64_t mask = 0, level;
  if (!find_name(provider, &name, failure) || !parse_level(level_text, &level, failure))
    return false;
  bool is_runtime = strcmp(name, RUNTIME) == 0;
  if (*words == '\0')
    mask = is_runtime ? USUAL_KEYWORDS : UINT64_MAX;
  while (*words != '\0')
    if (!add_keyword(take_part(&words, "+|,"), is_runtime, &mask, failure))
      return false;

  size_t used = strlen(list);
  int length = snprintf(list + used, size - used, "%s%s:0x%" PRIx64 ":%" PRIu64,
                        used > 0 ? "," : "", name, mask, level);
  if ((size_t)length < size - used)
    return true;
  list[used] = '\0';
  return tn_failure_set(failure, TN_FAILURE_USAGE,
                        _("The providers take more than %zu bytes to name; give fewer"), size - 1);
}

bool tn_providers_add(char *list, size_t size, const char *specifications, TnFailure *failure) {
  char copy[4 * MAX_LINE], *rest = copy;
  if ((size_t)snprintf(copy, sizeof copy, "%s", specifications) >= sizeof copy)
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("The provider's description is too long"));
  do {
    char *parts = take_part(&rest, ",");
    char *provider = take_part(&parts, ":");
    char *words = take_part(&parts, ":");
    if (!add(list, size, provider, words, parts, failure))
      return false;
  } while (*rest != '\0');
  return true;
}

/* A field is bare, or in quotes, or for a list of keywords in parentheses. */
static char *take_field(char **line) {
  *line += strspn(*line, " \t");
  const char *closer = **line == '"' ? "\"" : **line == '(' ? ")" : NULL;
  *line += closer != NULL;
  return take_part(line, closer != NULL ? closer : " \t");
}

/* Providers are named in ASCII, so in UTF-16, as Windows often saves these files, the other bytes
 * are zeros and the byte order mark. */
static bool read_ascii(const char *path, char text[MAX_FILE], TnFailure *failure) {
  FILE *file = fopen(path, "rb");
  if (file == NULL)
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("Cannot read %s: %s"), path,
                          strerror(errno));
  size_t length = 0, n_read = 0;
  for (int byte; (byte = getc(file)) != EOF && ++n_read < MAX_FILE;)
    if (byte != 0 && (byte < 0x80 || length > 0))
      text[length++] = (char)byte;
  text[length] = '\0';
  fclose(file);
  return n_read < MAX_FILE || tn_failure_set(failure, TN_FAILURE_USAGE,
                                             _("%s is too large to be a list of providers"), path);
}

bool tn_providers_add_file(char *list, size_t size, const char *path, TnFailure *failure) {
  char text[MAX_FILE] = "", *rest = text;
  size_t used = strlen(list);
  if (!read_ascii(path, text, failure))
    return false;
  for (unsigned number = 1; *rest != '\0'; number++) {
    char *line = take_part(&rest, "\n");
    if (*line == '\0' || *line == '#' || *line == ';')
      continue;
    char *provider = take_field(&line);
    char *words = take_field(&line);
    TnFailure cause;
    if (!add(list, size, provider, words, take_field(&line), &cause))
      return tn_failure_set(failure, cause.cause, _("%s, line %u: %s"), path, number,
                            cause.message);
  }
  return strlen(list) > used ||
         tn_failure_set(failure, TN_FAILURE_USAGE, _("%s names no provider"), path);
}
