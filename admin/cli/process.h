/* Makes the process fit to hold many sockets, however it was started. */
#pragma once

/* Call it before opening anything. */
void process_prepare(void);
