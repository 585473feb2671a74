/* A simulated crash runs no stop hooks, so what game code has allocated is never freed. */
#pragma once

/* Keeps LeakSanitizer from looking, as this test's process ends. */
void forgive_leaks(void);
