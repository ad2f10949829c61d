/* Comes before every file of this folder and the collector, and makes up for what MinGW's POSIX
 * lacks. */
#pragma once

#define _POSIX_THREAD_SAFE_FUNCTIONS 200112L /* for localtime_r */
#define O_CLOEXEC _O_NOINHERIT
