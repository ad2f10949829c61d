#include "collector/settings-file.h"

#include "system/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char SPACES[] = " \t\r";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

bool tn_settings_file_read(const char *path, char *text, size_t size, TnFailure *failure) {
  FILE *file = fopen(path, "rb");
  size_t length = file != NULL ? fread(text, 1, size, file) : 0;
  const char *problem = file == NULL || ferror(file)         ? strerror(errno)
                        : length == size                     ? _("it is too long")
                        : memchr(text, '\0', length) != NULL ? _("it is not UTF-8 text")
                                                             : NULL;
  if (file != NULL)
    fclose(file);
  if (problem != NULL)
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("Cannot read settings from %s: %s"), path,
                          problem);
  text[length] = '\0';
  if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    memset(text, ' ', strlen(BYTE_ORDER_MARK));
  return true;
}

static char *trim(char *text) {
  text += strspn(text, SPACES);
  for (size_t length = strlen(text); length > 0 && strchr(SPACES, text[length - 1]) != NULL;)
    text[--length] = '\0';
  return text;
}

static char *unquote(char *text) {
  size_t length = strlen(text);
  if (length < 2 || strchr("\"'", *text) == NULL || text[length - 1] != *text)
    return text;
  text[length - 1] = '\0';
  return text + 1;
}

/* Ends `text` at the first of `separators`, and returns what followed; NULL if there is none. */
static char *split(char *text, const char *separators) {
  char *rest = strpbrk(text, separators);
  if (rest != NULL)
    *rest++ = '\0';
  return rest;
}

bool tn_settings_file_next(char **text, int *line_number, char **name, char **value) {
  while (*text != NULL) {
    char *line = *text;
    *text = split(line, "\n");
    ++*line_number;
    line = trim(line);
    if (*line == '\0' || *line == '#')
      continue;
    *name = line + strspn(line, "-");
    char *rest = *name + strcspn(*name, " \t=");
    char *start = rest + strspn(rest, SPACES);
    *value = *rest != '\0' ? unquote(trim(start + (*start == '='))) : NULL;
    *rest = '\0';
    return true;
  }
  return false;
}
