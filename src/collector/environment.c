#include "collector/environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *tn_environment_get(char *const *environment, const char *name) {
  size_t length = strlen(name);
  for (; *environment != NULL; environment++)
    if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
      return *environment + length + 1;
  return NULL;
}

static size_t count_strings(char *const *strings) {
  size_t count = 0;
  while (strings[count] != NULL)
    count++;
  return count;
}

static bool is_changed(const char *variable, char *const *changes) {
  size_t length = strcspn(variable, "=");
  for (; *changes != NULL; changes++)
    if (strcspn(*changes, "=") == length && strncmp(*changes, variable, length) == 0)
      return true;
  return false;
}

char **tn_environment_change(char *const *environment, char *const *changes) {
  static char *const NONE[] = {NULL};
  changes = changes != NULL ? changes : NONE;
  char **changed = calloc(count_strings(environment) + count_strings(changes) + 1, sizeof *changed);
  if (changed == NULL)
    return NULL;
  size_t count = 0;
  for (char *const *variable = environment; *variable != NULL; variable++)
    if (!is_changed(*variable, changes))
      changed[count++] = *variable;
  for (; *changes != NULL; changes++)
    if (strchr(*changes, '=') != NULL && !is_changed(*changes, changes + 1))
      changed[count++] = *changes;
  return changed;
}

/* The runtime reads the DOTNET_ name, then the COMPlus_ one, as a hexadecimal number. */
static const char *find_zero(char *const *environment, const char *separator, const char *feature) {
  static const char *const PREFIXES[] = {"DOTNET", "COMPlus"};
  for (size_t index = 0; index < sizeof PREFIXES / sizeof *PREFIXES; index++) {
    char name[64];
    int length = snprintf(name, sizeof name, "%s_EnableDiagnostics%s%s", PREFIXES[index], separator,
                          feature);
    const char *value = tn_environment_get(environment, name);
    if (value == NULL || *value == '\0')
      continue;
    char *end;
    return strtoul(value, &end, 16) == 0 && end != value ? value - length - 1 : NULL;
  }
  return NULL;
}

const char *tn_environment_find_diagnostics_off(char *const *environment, const char *feature) {
  const char *all = find_zero(environment, "", "");
  return all != NULL ? all : find_zero(environment, "_", feature);
}
