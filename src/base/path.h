/* Paths, as the system that we run on writes them unless said otherwise. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum { TN_PATH_SIZE = 4096 };

#ifdef _WIN32
#define TN_PATH_SEPARATOR "\\"

static inline bool tn_path_is_absolute(const char *path) {
  return path[0] == '/' || path[0] == '\\' || (path[0] != '\0' && path[1] == ':');
}
#else
#define TN_PATH_SEPARATOR "/"

static inline bool tn_path_is_absolute(const char *path) {
  return path[0] == '/';
}
#endif

static inline const char *tn_path_get_base_name(const char *path) {
  for (const char *separator; (separator = strpbrk(path, "/" TN_PATH_SEPARATOR)) != NULL;)
    path = separator + 1;
  return path;
}

/* With its dot; the end of `path` if it has none. */
static inline const char *tn_path_find_extension(const char *path) {
  const char *dot = strrchr(tn_path_get_base_name(path), '.');
  return dot != NULL ? dot : path + strlen(path);
}

/* The last part of a path from any system. */
static inline const char *tn_path_find_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && name[-1] != '/' && name[-1] != '\\')
    name--;
  return name;
}
