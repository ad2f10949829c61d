/* Takes this process's standard streams for the link, and puts pipes in their place. A launched
 * program inherits those, and so can neither read nor garble the link. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TN_RELAY_OUTPUTS = 2 };

/* File descriptors of the C runtime, none of which is inherited. */
typedef struct {
  int link_input;
  int link_output;
  int input; /* -1 once it is ended */
  int outputs[TN_RELAY_OUTPUTS];
} TnRelay;

/* Sets errno on failure. */
bool tn_relay_open(TnRelay *self);

/* The rest is the system's. */

/* Both give descriptors that are not inherited. */
int tn_relay_duplicate(int descriptor);
bool tn_relay_make_pipe(int ends[2]);

/* Whether a terminal stands between us and Tenure, and would change the bytes. */
bool tn_relay_is_terminal(int descriptor);

/* Keeps the signals that are meant for the transport from ending this process. */
void tn_relay_ignore_transport_signals(void);

/* Before launching: arranges that the program outlasts this process and its transport. */
void tn_relay_shelter_program(const TnRelay *self);
void tn_relay_end_input(TnRelay *self);
/* Before exiting. */
void tn_relay_leave(void);

/* The bytes that can be read from a pipe without waiting. */
size_t tn_relay_count_waiting(int descriptor);
/* Returns when there is output, or after a moment. */
void tn_relay_wait_for_output(const TnRelay *self);

void tn_relay_signal(uint32_t pid, int number, bool whole_group);
