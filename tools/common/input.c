// SPDX-License-Identifier: MIT
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <enx/store.h>

static const char *check_kind(const struct stat *st)
{
	if (S_ISDIR(st->st_mode))
		return "a directory, not an ELF file";
	if (S_ISFIFO(st->st_mode))
		return "a FIFO, not a regular file";
	if (S_ISSOCK(st->st_mode))
		return "a socket, not a regular file";
	if (!S_ISREG(st->st_mode))
		return "a device, not a regular file";
	if ((uint64_t)st->st_size > ENX_MAP_MAX_FILE)
		return "the file is larger than 8 GiB";
	return NULL;
}

static const char *open_vdso(struct enx_input *input)
{
	input->data = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!input->data)
		return "this kernel provides no vDSO";
	input->size = enx_vdso_size(input->data);
	return NULL;
}

const char *enx_input_open(struct enx_input *input, const char *path)
{
	const char *error;
	void *data;

	*input = (struct enx_input){ .data = "",
				     .fd = -1,
				     .opened_at = time(NULL) };
	if (!strcmp(path, ENX_STORE_VDSO))
		return open_vdso(input);

	/* Opening a FIFO or a device has effects, so look first. */
	if (stat(path, &input->st))
		return strerror(errno);
	error = check_kind(&input->st);
	if (error)
		return error;
	input->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (input->fd < 0 || fstat(input->fd, &input->st))
		return strerror(errno);
	error = check_kind(&input->st);
	if (error || !input->st.st_size)
		return error;

	/* A private mapping has a tracer's uprobes in it, but some FUSE files
	 * have no other. */
	data = mmap(NULL, input->st.st_size, PROT_READ, MAP_SHARED, input->fd,
		    0);
	if (data == MAP_FAILED && errno == ENODEV)
		data = mmap(NULL, input->st.st_size, PROT_READ, MAP_PRIVATE,
			    input->fd, 0);
	if (data == MAP_FAILED)
		return strerror(errno);
	input->data = data;
	input->size = input->st.st_size;
	return NULL;
}

void enx_input_close(struct enx_input *input)
{
	if (input->fd < 0)
		return;
	if (input->size)
		munmap((void *)input->data, input->size);
	close(input->fd);
}

struct enx_digest enx_input_digest(struct enx_input *input)
{
	if (!input->digest.low && !input->digest.high)
		input->digest = enx_digest_content(input->data, input->size);
	return input->digest;
}

bool enx_input_changed(const struct enx_input *input)
{
	struct stat now;

	return input->fd >= 0 &&
	       (fstat(input->fd, &now) || now.st_size != input->st.st_size ||
		now.st_mtim.tv_sec != input->st.st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != input->st.st_mtim.tv_nsec);
}
