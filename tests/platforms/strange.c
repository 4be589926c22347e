// SPDX-License-Identifier: MIT
/* As a preload, makes glibc seem to keep a thread's ID somewhere else. */
const unsigned int _thread_db_pthread_tid[] = { 32, 1,
						0 }; /* NOLINT: glibc's name */
