// SPDX-License-Identifier: MIT
/*
 * Usage: fetch PORT CONNECTIONS REQUESTS TEXT
 * Asks a loopback web server for "/", REQUESTS times on each connection. Fails
 * unless every answer is a 200 that ends with TEXT, and prints their number.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void fetch(int fd, const char *text)
{
	static const char request[] = "GET / HTTP/1.1\r\nHost: enx\r\n\r\n";
	size_t size = 0, tail = strlen(text);
	char answer[4096];

	if (write(fd, request, strlen(request)) < 0)
		err(1, "write");
	while (size < tail || memcmp(answer + size - tail, text, tail) != 0) {
		ssize_t got = read(fd, answer + size, sizeof(answer) - size);

		if (got <= 0)
			errx(1, "the answer broke off: %.*s", (int)size,
			     answer);
		size += got;
	}
	if (strncmp(answer, "HTTP/1.1 200 ", 13) != 0)
		errx(1, "bad answer: %.*s", (int)size, answer);
}

int main(int argc, char **argv)
{
	struct sockaddr_in server = { .sin_family = AF_INET };
	int answers = 0;

	if (argc != 5)
		errx(2, "usage: fetch PORT CONNECTIONS REQUESTS TEXT");
	server.sin_port = htons(atoi(argv[1]));
	server.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	for (int connections = atoi(argv[2]); connections--;) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (connect(fd, (struct sockaddr *)&server, sizeof(server)))
			err(1, "connect");
		for (int requests = atoi(argv[3]); requests--; answers++)
			fetch(fd, argv[4]);
		close(fd);
	}
	printf("%d\n", answers);
	return 0;
}
