/* Makes the process fit to hold many sockets, however it was started. */
#pragma once

/* Call it before opening anything. */
void process_prepare(void);

/* Replaces each word that has a URL's credentials by a copy, and blots them out of the original,
 * which every user of the machine can read. */
void process_hide_credentials(char **words);
