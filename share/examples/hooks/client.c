/* A program to try rules and hooks on. It knows nothing of mtcc. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum { REQUESTS = 3 };

static int sockets[2];
int histogram[2];

static int
net_open(void)
{
	return socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets);
}

static void
net_request(const char *text)
{
	send(sockets[0], text, strlen(text), 0);
}

static long
net_reply(char *reply, size_t size)
{
	return recv(sockets[1], reply, size, 0);
}

static void
count_digits(const char *text, long length)
{
	for (long i = 0; i < length; i++)
		histogram[text[i] >= '0' && text[i] <= '9']++;
}

int
main(void)
{
	char reply[64];

	if (net_open() == -1)
		return 1;
	for (int i = 0; i < REQUESTS; i++) {
		net_request("GET /42");
		count_digits(reply, net_reply(reply, sizeof(reply)));
	}
	printf("%d digits\n", histogram[1]);
	return 0;
}
