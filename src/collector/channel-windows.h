/* On Windows a TnChannel points at a pipe's handle and a little more. */
#pragma once

#include "collector/channel.h"
#include "journal/pipe-windows.h"

/* Takes over the pipe. For NULL, sets errno from GetLastError() and returns TN_CHANNEL_NONE. */
TnChannel tn_channel_adopt(HANDLE pipe);

/* The system's words for GetLastError(), which last until this thread's next call. */
const char *tn_windows_describe_error(void);
