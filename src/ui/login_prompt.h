/* The program as ssh starts it in order to ask the user: for a password, or about a host key. */
#pragma once

/* After gtk_init(). Returns the answer, or NULL for none. @prompt may come from the server. */
char *pmon_login_prompt(const char *host, const char *prompt);
