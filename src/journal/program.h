/* What Tenure calls a process, and which ones are only the SDK at work. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Names the program of a command line, whose arguments lie one after the other, each ended by a
 * zero: "Shop" for /opt/Shop and for `dotnet /opt/Shop.dll`. The name is `*length` bytes there. */
const char *tn_program_find_name(const char *arguments, size_t size, size_t *length);

/* Whether it is a part of the SDK, such as the compiler that `dotnet run` starts. Such a process is
 * never the one meant, while there is any other. */
bool tn_program_is_build_tool(const char *name);
