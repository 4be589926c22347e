// SPDX-License-Identifier: MIT
/* For enx inspect: calls through pointers of four types. It is never run. */
#include <stdlib.h>
#include <sys/mman.h>

#define THROUGH(name, type, function)                           \
	int (*volatile name##_handler)(type) = function;        \
	__attribute__((noinline)) int through_##name(type what) \
	{                                                       \
		return name##_handler(what) + 1;                \
	}

struct job {
	const char *command;
};

struct page {
	void *start;
};

struct total {
	int sum;
};

static int run(struct job *job)
{
	return system(job->command) + 1; /* NOLINT: what is to be found */
}

static int protect(struct page *page)
{
	return mprotect(page->start, 1, PROT_READ) + 1;
}

static int count(struct total *total)
{
	return total->sum;
}

static int ignore(void *data)
{
	return !data;
}

THROUGH(job, struct job *, run)
THROUGH(page, struct page *, protect)
THROUGH(total, struct total *, count)
THROUGH(anything, void *, ignore)

int main(void)
{
	return through_job(NULL) + through_page(NULL) + through_total(NULL) +
	       through_anything(NULL);
}
