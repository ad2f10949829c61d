/* How a .tenure file is stamped. */
#pragma once

#define TN_STORE_APPLICATION_ID 0x544e5552 /* "TNUR" */
#define TN_STORE_VERSION 1
