// SPDX-License-Identifier: MIT
#include "value.h"

#include <netinet/in.h>
#include <sys/un.h>

#define GROUPS 8

static void add_ipv4(struct enx_text *text, const uint8_t *bytes)
{
	for (int i = 0; i < 4; i++) {
		enx_text_add(text, i ? "." : "");
		enx_text_number(text, bytes[i], 10);
	}
}

static unsigned int group_at(const uint8_t *bytes, size_t index)
{
	return bytes[2 * index] << 8 | bytes[2 * index + 1];
}

/* In RFC 5952's form. One that stands for an IPv4 address is written as that.
 */
static void add_ipv6(struct enx_text *text, const uint8_t *bytes)
{
	int gap = GROUPS, length = 1;

	for (int i = 0, run = 0; i < GROUPS; i++) {
		run = group_at(bytes, i) ? 0 : run + 1;
		if (run > length) {
			length = run;
			gap = i + 1 - run;
		}
	}
	if (!gap && length == 5 && group_at(bytes, 5) == 0xffff) {
		add_ipv4(text, bytes + 12);
		return;
	}
	enx_text_add(text, "[");
	for (int i = 0; i < GROUPS; i += i == gap ? length : 1) {
		enx_text_add(text, i == gap		  ? "::" :
				   i && i != gap + length ? ":" :
							    "");
		if (i != gap)
			enx_text_number(text, group_at(bytes, i), 16);
	}
	enx_text_add(text, "]");
}

/* An abstract name may hold NULs, which are written as @, as ss(8) does. */
static void add_unix(struct enx_text *text, const char *path, uint32_t size)
{
	enx_text_add(text, "unix:");
	for (uint32_t i = 0; i < size && (path[i] || !*path); i++)
		enx_text_add(text, (const char[]){ path[i] ?: '@', '\0' });
}

static void add_address(struct enx_text *text, const uint8_t *bytes,
			uint32_t size)
{
	const size_t path = offsetof(struct sockaddr_un, sun_path);
	const size_t ipv6 = offsetof(struct sockaddr_in6, sin6_addr);
	unsigned int family = size < sizeof(sa_family_t) ?
				      AF_UNSPEC :
				      bytes[0] | bytes[1] << 8;

	if (family == AF_UNIX) {
		add_unix(text, (const char *)bytes + path,
			 (size < sizeof(struct sockaddr_un) ?
				  size :
				  sizeof(struct sockaddr_un)) -
				 path);
		return;
	}
	if (family == AF_INET && size >= sizeof(struct sockaddr_in)) {
		add_ipv4(text, bytes + offsetof(struct sockaddr_in, sin_addr));
	} else if (family == AF_INET6 &&
		   size >= ipv6 + sizeof(struct in6_addr)) {
		add_ipv6(text, bytes + ipv6);
	} else {
		enx_text_add(text,
			     family == AF_NETLINK ? "netlink" : "family:");
		if (family != AF_NETLINK)
			enx_text_number(text, family, 10);
		return;
	}
	enx_text_add(text, ":");
	enx_text_number(text, group_at(bytes, 1), 10);
}

const char *enx_value_text(enum enx_value_kind kind, uint64_t argument,
			   uint32_t size, char buffer[ENX_VALUE_TEXT_SIZE])
{
	struct enx_text text = enx_text_in(buffer, ENX_VALUE_TEXT_SIZE);

	if (enx_value_is_address(kind))
		add_address(&text, (const uint8_t *)argument, size);
	else if (enx_value_is_id(kind))
		enx_text_number(&text, (uint32_t)argument, 10);
	else
		return (const char *)argument;
	return buffer;
}
