// SPDX-License-Identifier: MIT
/*
 * Usage: abi CASE [ARGUMENT...]
 * Makes one case's requests of the module, and prints the last one's result.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bare.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static struct enx_enrolment good;
static char **arguments;

static long number(int index)
{
	return (long)strtoull(arguments[index], NULL, 0);
}

static void must(long result)
{
	if (result)
		errx(2, "a step before the last gave %ld", result);
}

static void print(long result)
{
	if (result < 0 && result > -4096)
		puts(strerrorname_np(-result));
	else
		puts(result ? "value" : "0");
	fflush(stdout);
}

static long enrol(void)
{
	return bare_enrol(&good);
}

static void settle(void)
{
	must(enrol());
	must(from_raw(ENX_OP_COMMIT, 1, 0, 0));
}

static long enrol_twice(void)
{
	settle();
	return enrol();
}

static long enrol_in_child(void)
{
	settle();
	if (!fork())
		return enrol();
	wait(NULL);
	exit(0);
}

static long enrol_after_exec(void)
{
	settle();
	return execl("/proc/self/exe", "abi", "enrol", NULL);
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

static long enrol_with_threads(void)
{
	pthread_t thread;

	must(pthread_create(&thread, NULL, idle, NULL));
	return enrol();
}

/* Leaves the result in /run/enrolled, and becomes the real first process. */
static long enrol_as_init(void)
{
	int console = dup(STDOUT_FILENO);

	dup2(creat("/run/enrolled", 0644), STDOUT_FILENO);
	print(enrol());
	dup2(console, STDOUT_FILENO);
	return execv(arguments[0], arguments);
}

/* ADDRESS SIZE, where address 1 is a good enrolment and 2 an absent page. */
static long enrol_from(void)
{
	long address = number(0);

	if (address == 1)
		address = (long)&good;
	if (address == 2)
		address = (long)bare_map(PAGE, PROT_READ, -1);
	return from_raw(ENX_OP_ENROL, address, number(1), 0);
}

/* INDEX VALUE: changes one of the four 32-bit fields. */
static long enrol_with_word(void)
{
	__u32 *words[] = { &good.version, &good.flags, &good.checks,
			   &good.audit };

	*words[number(0)] = number(1);
	return enrol();
}

static void *code_of_kind(const char *kind)
{
	int self = open("/proc/self/exe", O_RDONLY);
	int memory = memfd_create("code", 0);
	int code = PROT_READ | PROT_EXEC;

	must(ftruncate(memory, PAGE));
	if (!strcmp(kind, "anonymous"))
		return bare_map(PAGE, code, -1);
	if (!strcmp(kind, "memfd"))
		return bare_map(PAGE, code, memory);
	if (!strcmp(kind, "writable"))
		return bare_map(PAGE, code | PROT_WRITE, self);
	if (!strcmp(kind, "shared"))
		return mmap(NULL, PAGE, code, MAP_SHARED, self, 0);
	if (!strcmp(kind, "data"))
		return bare_map(PAGE, PROT_READ, self);
	return bare_map(PAGE, code, self);
}

/* KIND INDEX...: moves these addresses of code to another kind of memory. */
static long enrol_with_code(void)
{
	__u64 *fields[] = { &good.gate,	       &good.touch,
			    &good.echo,	       &good.authorise_site,
			    &good.update_site, &good.raw_site,
			    &good.libc,	       &good.loader };
	char *code = code_of_kind(arguments[0]);

	for (int i = 1; arguments[i]; i++)
		*fields[number(i)] = (__u64)code + 16 * (number(i) + 1);
	return enrol();
}

static void add_mappings(long count)
{
	char *pages = bare_map(count * PAGE, PROT_NONE, -1);

	for (long i = 0; i < count; i += 2)
		must(mprotect(pages + i * PAGE, PAGE, PROT_READ));
}

static long enrol_with_mappings(void)
{
	add_mappings(number(0));
	return enrol();
}

/* Apart from each other, so that none can be merged. */
static long enrol_with_ranges(void)
{
	int self = open("/proc/self/exe", O_RDONLY);
	char *pages = bare_map(2 * number(0) * PAGE, PROT_NONE, -1);

	must(munmap(pages, 2 * number(0) * PAGE));
	for (long i = 0; i < number(0); i++)
		must(mmap(pages + 2 * i * PAGE, PAGE, PROT_READ | PROT_EXEC,
			  MAP_PRIVATE | MAP_FIXED, self, 0) == MAP_FAILED);
	return enrol();
}

/* STATE SITE OP A B C, where an A of "page" is a page's address plus C. */
static long request(void)
{
	static bare_site *const sites[] = { from_elsewhere, from_authorise,
					    from_update, from_raw };
	long page = (long)bare_map(PAGE, PROT_READ, -1);
	long first =
		strcmp(arguments[3], "page") ? number(3) : page + number(5);

	/* The module reads only pages that are present. */
	(void)*(const volatile char *)page;
	if (!strcmp(arguments[0], "enrolled"))
		settle();
	if (!strcmp(arguments[0], "authorised")) {
		settle();
		from_authorise(ENX_OP_AUTHORISE, SYS_openat, 0, 0);
	}
	if (!strcmp(arguments[0], "updating"))
		must(enrol());
	return sites[number(1)](number(2), first, number(4), 0);
}

static long seal_pages(void)
{
	long count = number(0);
	char *pages = bare_map(2 * count * PAGE, PROT_READ, -1);
	long result = from_update(ENX_OP_UPDATE, 0, 0, 0);

	for (long i = 0; i < count && !result; i++)
		result = from_raw(ENX_OP_SEAL, (long)(pages + 2 * i * PAGE),
				  PAGE, 0);
	return result;
}

static long seal_many(void)
{
	settle();
	return seal_pages();
}

static long seal_without_memory(void)
{
	settle();
	must(write(open("/proc/self/make-it-fail", O_WRONLY), "1", 1) != 1);
	return seal_pages();
}

/* COUNT WHAT FLAGS ERROR: a full table, and that many pins of one kind. */
static long policy(void)
{
	size_t size = sizeof(struct enx_policy) + number(0) * sizeof(__u64);
	struct enx_policy *draft =
		memset(bare_map(size, PROT_READ | PROT_WRITE, -1), 0, size);

	memset(draft->table, 0xff, sizeof(draft->table));
	draft->flags = number(2);
	draft->error = number(3);
	for (long i = 0; i < number(0); i++)
		draft->pins[i] = ENX_PIN(PAGE + i, number(1));
	must(enrol());
	return from_raw(ENX_OP_POLICY, (long)draft, (long)size, 0);
}

/* SIZE BYTE TIMES: hands over that many such bytes as paths, that often. */
static long programs(void)
{
	char *paths =
		memset(bare_map(number(0) + 1, PROT_READ | PROT_WRITE, -1),
		       (int)number(1), number(0));
	long result = enrol();

	for (long i = 0; i < number(2); i++)
		result = from_raw(ENX_OP_PROGRAMS, (long)paths, number(0), 0);
	return result;
}

/* FIELD VALUE TIMES: sets one of the six fields, or with a seventh none. */
static long extend(void)
{
	struct enx_extension draft = bare_extension(1);
	__u32 *narrow[] = { &draft.flags, &draft.stack_count };
	__u64 *wide[] = { &draft.stacks, &draft.stack_size, &draft.retry,
			  &draft.sandbox_flag };
	long result = enrol();

	if (number(0) < 2)
		*narrow[number(0)] = number(1);
	else if (number(0) < 6)
		*wide[number(0) - 2] = number(1);
	for (long i = 0; i < number(2); i++)
		result = bare_extend(&draft);
	return result;
}

static long extend_with_threads(void)
{
	struct enx_extension draft = bare_extension(1);
	pthread_t thread;

	settle();
	must(pthread_create(&thread, NULL, idle, NULL));
	must(from_update(ENX_OP_UPDATE, 0, 0, 0));
	return bare_extend(&draft);
}

static long update_again(void)
{
	settle();
	must(from_update(ENX_OP_UPDATE, 0, 0, 0));
	return from_raw(ENX_OP_COMMIT, 1, 0, 0);
}

static long update_after_call(void)
{
	must(enrol());
	getppid();
	return from_raw(ENX_OP_COMMIT, 1, 0, 0);
}

static volatile sig_atomic_t handled;

/* Commits before the handler has made any system call. */
static void commit_in_handler(int unused)
{
	(void)unused;
	handled = from_raw(ENX_OP_COMMIT, 1, 0, 0) ?: 1;
}

static long update_after_signal(void)
{
	const struct itimerval soon = { .it_value.tv_usec = 500000 };

	settle();
	signal(SIGALRM, commit_in_handler);
	setitimer(ITIMER_REAL, &soon, NULL);
	must(from_update(ENX_OP_UPDATE, 0, 0, 0));
	while (!handled)
		;
	return handled;
}

/* Prints the bits that were 1 in some nonce and 0 in some other. */
static long nonce_bits(void)
{
	unsigned long ones = 0, zeros = 0;

	settle();
	for (int i = 0; i < 200; i++) {
		long nonce = from_authorise(ENX_OP_AUTHORISE, SYS_openat, 0, 0);

		ones |= nonce;
		zeros |= ~nonce;
	}
	printf("%#lx\n", ones & zeros);
	exit(0);
}

static long fetched;

static void fetch_line(void)
{
	static char line[ENX_LINE_SIZE] = "present";

	fetched = from_raw(ENX_OP_FETCH, number(0) ?: (long)line, 0, 0);
}

/* ADDRESS, or 0 for a good buffer. */
static long fetch(void)
{
	good.audit = ENX_CHECKS_ALL;
	bare_on_echo = fetch_line;
	settle();
	bare_untrusted_call(SYS_getpid);
	return fetched;
}

/* COUNT TEXT: reports a failed walk, in audit mode, that often. */
static long report(void)
{
	long result = 0;

	good.audit = ENX_CHECKS_ALL;
	settle();
	for (long i = 0; i < number(0); i++)
		result = from_raw(ENX_OP_REPORT, (long)arguments[1],
				  (long)strlen(arguments[1]), SYS_openat);
	return result;
}

/* COUNT: reports that many failed walks, each with a text of its own. */
static long report_each(void)
{
	long result = 0;
	char text[32];

	good.audit = ENX_CHECKS_ALL;
	settle();
	for (long i = 0; i < number(0); i++)
		result = from_raw(ENX_OP_REPORT, (long)text,
				  snprintf(text, sizeof(text), "reason=%ld", i),
				  SYS_openat);
	return result;
}

/* COUNT: holds that many seals until it is killed. */
static long hold_seals(void)
{
	print(seal_many());
	return pause();
}

static const struct {
	const char *name;
	long (*run)(void);
} cases[] = {
	{ "enrol", enrol },
	{ "enrol-twice", enrol_twice },
	{ "enrol-in-child", enrol_in_child },
	{ "enrol-after-exec", enrol_after_exec },
	{ "enrol-with-threads", enrol_with_threads },
	{ "enrol-as-init", enrol_as_init },
	{ "enrol-from", enrol_from },
	{ "enrol-with-word", enrol_with_word },
	{ "enrol-with-code", enrol_with_code },
	{ "enrol-with-mappings", enrol_with_mappings },
	{ "enrol-with-ranges", enrol_with_ranges },
	{ "request", request },
	{ "seal-many", seal_many },
	{ "seal-without-memory", seal_without_memory },
	{ "hold-seals", hold_seals },
	{ "policy", policy },
	{ "programs", programs },
	{ "extend", extend },
	{ "extend-with-threads", extend_with_threads },
	{ "update-again", update_again },
	{ "update-after-call", update_after_call },
	{ "update-after-signal", update_after_signal },
	{ "nonce-bits", nonce_bits },
	{ "fetch", fetch },
	{ "report", report },
	{ "report-each", report_each },
};

int main(int argc, char **argv)
{
	good = bare_enrolment(ENX_CHECKS_ALL, 0);
	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < COUNT(cases); i++) {
		if (!strcmp(cases[i].name, argv[1])) {
			print(cases[i].run());
			return 0;
		}
	}
	errx(2, "usage: abi CASE [ARGUMENT...]");
}
