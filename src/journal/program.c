#include "journal/program.h"

#include "base/path.h"

static const char EXTENSION[] = ".dll";

static bool is_assembly(const char *path) {
  size_t length = strlen(path);
  return length > strlen(EXTENSION) && strcmp(path + length - strlen(EXTENSION), EXTENSION) == 0;
}

const char *tn_program_find_name(const char *arguments, size_t size, size_t *length) {
  const char *program = tn_path_get_base_name(arguments);
  const char *end = arguments + size;
  const char *next = arguments + strlen(arguments) + 1;
  /* In `dotnet test Tests.dll` the program is not Tests. */
  bool is_host = strcmp(program, "dotnet") == 0 && next < end &&
                 (*next == '-' || strcmp(next, "exec") == 0 || is_assembly(next));
  while (is_host && next < end && !is_assembly(next))
    next += strlen(next) + 1;
  const char *name = is_host && next < end ? tn_path_get_base_name(next) : program;
  *length = strlen(name) - (is_assembly(name) ? strlen(EXTENSION) : 0);
  return name;
}

bool tn_program_is_build_tool(const char *name) {
  static const char *const TOOLS[] = {"dotnet",       "dotnet-watch",
                                      "MSBuild",      "NuGet.Build.Tasks.Console",
                                      "VBCSCompiler", "csc",
                                      "vbc",          "fsc",
                                      "rzc",          "vstest.console",
                                      "datacollector"};
  for (size_t index = 0; index < sizeof TOOLS / sizeof *TOOLS; index++) {
    size_t length = strlen(TOOLS[index]);
    /* With any extension: a wrapper script may have taken the plain name. */
    if (strncmp(name, TOOLS[index], length) == 0 && (name[length] == '\0' || name[length] == '.'))
      return true;
  }
  return false;
}
