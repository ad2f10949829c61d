/* What tenure-collect.exe does before main runs. */
#include "base/system-windows.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void use_binary_streams(void) {
  _fmode = _O_BINARY;
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
}

/* Under Wine, with an event session open and this feature on, .NET 10 crashes as it frees a dynamic
 * method. Launched programs inherit the variable. */
__attribute__((constructor)) static void protect_programs_under_wine(void) {
  if (GetProcAddress(GetModuleHandleA("ntdll"), "wine_get_version") != NULL &&
      getenv("DOTNET_EnableWriteXorExecute") == NULL)
    _putenv("DOTNET_EnableWriteXorExecute=0");
}
