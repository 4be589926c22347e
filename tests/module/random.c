// SPDX-License-Identifier: MIT
/*
 * Usage: random SEED REQUESTS
 * Makes at least that many random requests of the module, from the threads of
 * short-lived workers that also fork, exec, exit, unmap and take signals. A
 * worker may die in any way. Prints `name count` lines of what was done.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bare.h"

#define WORKERS 2
#define THREADS 3
#define STEPS 1500 /* of a thread */
#define ARENA_PAGES 64
#define MAX_PINS 600
#define OPS (ENX_OP_LAST + 2) /* with an unknown one at each end */
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static struct {
	atomic_long requests, accepted[OPS], refused[OPS];
	atomic_long workers, forks, execs, exits, unmaps, signals;
} * tally;

static _Thread_local uint64_t state;
static struct enx_enrolment enrolment;
static struct enx_flow flow;
static char *arena;
static int self;

/* SplitMix64 */
static uint64_t draw(void)
{
	uint64_t value = state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

static bool one_in(unsigned int odds)
{
	return draw() % odds == 0;
}

static char *some_page(void)
{
	return arena + draw() % (ARENA_PAGES - 4) * PAGE;
}

static long some_size(void)
{
	return (long)((1 + draw() % 4) * PAGE);
}

static long some_value(void)
{
	static const long edges[] = {
		0,	   -1,	      -(long)PAGE,     ENX_REPORT_SIZE,
		INT32_MAX, INT64_MIN, 0x7ffffffff000L, -0x7f000000L,
	};

	switch (draw() % 8) {
	case 0:
		return edges[draw() % COUNT(edges)] + (long)(draw() % 3) - 1;
	case 1:
		return (long)(draw() >> draw() % 64);
	case 2:
		return (long)some_page() - (long)(draw() % 1024);
	case 3:
	case 4:
		return (long)(draw() % 512);
	case 5:
		return some_size();
	default:
		return (long)some_page();
	}
}

static long ask(bare_site *site, long op, long a, long b)
{
	long result = site(op, a, b,
			   op == ENX_OP_POLICY && !one_in(4) ?
				   one_in(2) * (long)&flow :
				   some_value());
	long row = (unsigned long)op < OPS ? op : 0;

	tally->requests++;
	if (result < 0 && result > -4096)
		tally->refused[row]++;
	else
		tally->accepted[row]++;
	return result;
}

static void ask_at_random(void)
{
	static bare_site *const sites[] = { from_elsewhere, from_authorise,
					    from_update, from_raw, from_raw };
	long op = one_in(50) ? some_value() : (long)(draw() % OPS);

	ask(sites[draw() % COUNT(sites)], op, some_value(), some_value());
}

static void ask_to_enrol(unsigned int odds_of_damage)
{
	struct enx_enrolment copy = enrolment;
	long value = some_value();

	if (one_in(odds_of_damage))
		memcpy((char *)&copy + draw() % (sizeof(copy) / 8) * 8, &value,
		       8);
	ask(from_raw, ENX_OP_ENROL, (long)&copy, sizeof(copy));
}

static void ask_to_extend(void)
{
	struct enx_extension extension = bare_extension(1 + draw() % THREADS);
	long value = some_value();

	if (one_in(8))
		memcpy((char *)&extension +
			       draw() % (sizeof(extension) / 8) * 8,
		       &value, 8);
	ask(from_raw, ENX_OP_EXTEND, (long)&extension, sizeof(extension));
}

/* It has a large table and describes few objects, or none would live long. */
static void hand_over_policy(void)
{
	__u64 words[sizeof(struct enx_policy) / 8 + MAX_PINS] = { 0 };
	struct enx_policy *policy = (struct enx_policy *)words;
	size_t count = draw() % MAX_PINS;

	for (size_t i = 0; i < COUNT(policy->table); i++)
		policy->table[i] = one_in(10) ? draw() : UINT64_MAX;
	for (size_t i = 0; i < count; i++)
		policy->pins[i] = ENX_PIN(some_value(),
					  one_in(2) ? UINT16_MAX - draw() % 4 :
						      draw() % 512);
	if (one_in(4))
		words[draw() % COUNT(words)] = some_value();
	ask(from_raw, ENX_OP_POLICY, (long)policy,
	    (long)(sizeof(*policy) + count * sizeof(*policy->pins)));
}

static void name_object(void)
{
	struct enx_loaded object = { .start = one_in(4) ? some_value() :
							  (long)some_page(),
				     .size = some_size(),
				     .flags = draw() % 3,
				     .key = draw() % 3 };

	ask(from_raw, ENX_OP_OBJECT, (long)&object, sizeof(object));
}

/* Chance alone would seldom make these in order. */
static void update(void)
{
	ask(from_update, ENX_OP_UPDATE, 0, 0);
	if (one_in(4))
		name_object();
	if (one_in(20))
		ask(from_raw, ENX_OP_EXEMPT, (long)some_page(),
		    (long)(draw() % 8));
	if (one_in(4))
		hand_over_policy();
	if (one_in(100))
		ask(from_raw, ENX_OP_PICK,
		    one_in(2) ? (long)some_page() : some_value(), 0);
	if (one_in(100))
		ask(from_raw, ENX_OP_PROGRAMS, (long)"/proc/self/exe",
		    one_in(2) ? 15 : some_value());
	while (!one_in(3))
		ask(from_raw, ENX_OP_SEAL,
		    one_in(4) ? some_value() : (long)some_page(),
		    one_in(20) ? some_size() : some_value());
	ask(from_raw, ENX_OP_COMMIT, some_value(), some_value());
}

static void change_memory(void)
{
	int protection = (int)(draw() % 8);
	bool file = one_in(2);
	/* The arena is never left with a hole that libc could be given. */
	char *own = mmap(NULL, 4 * PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE,
			 self, 0);

	if (one_in(2))
		mprotect(some_page(), some_size(), protection);
	else
		(void)mmap(some_page(), some_size(), protection,
			   MAP_FIXED | MAP_PRIVATE | (file ? 0 : MAP_ANONYMOUS),
			   self, 0);
	if (own == MAP_FAILED)
		return;
	if (one_in(2))
		mprotect(own + PAGE, PAGE, protection);
	else if (one_in(2))
		(void)mremap(own, PAGE, some_size(),
			     MREMAP_MAYMOVE | MREMAP_FIXED, some_page());
	munmap(own + PAGE, 3 * PAGE);
	tally->unmaps++;
}

static void on_signal(int unused)
{
	(void)unused;
	tally->signals++;
	ask_at_random();
}

static void on_echo(void)
{
	char line[ENX_LINE_SIZE] = "";

	ask(from_raw, ENX_OP_FETCH, one_in(2) ? (long)line : some_value(), 0);
	/* It does not return if it is accepted. */
	tally->accepted[ENX_OP_ECHOED]++;
}

static void take_step(void)
{
	unsigned int choice = draw() % 100;

	if (choice < 3)
		update();
	else if (choice < 5)
		change_memory();
	else if (choice < 6)
		ask_to_enrol(2);
	else if (choice < 7)
		kill(getpid(), SIGUSR1);
	else if (choice < 8)
		bare_untrusted_call(SYS_getppid);
	else
		ask_at_random();
}

static void take_rare_step(void)
{
	if (!one_in(5)) {
		tally->forks++;
		if (_Fork())
			return;
		for (int i = 0; i < 50; i++)
			take_step();
		_exit(0);
	}
	if (one_in(2)) {
		tally->execs++;
		execl("/proc/self/exe", "random", NULL);
	}
	tally->exits++;
	syscall(one_in(2) ? SYS_exit : SYS_exit_group, 0);
}

static void *run_thread(void *seed)
{
	state = (uint64_t)seed;
	for (int i = 0; i < STEPS; i++) {
		if (one_in(STEPS / 2))
			take_rare_step();
		take_step();
	}
	return NULL;
}

static void run_worker(void)
{
	const struct itimerval often = { { 0, 50000 }, { 0, 50000 } };
	const struct sigevent end = { .sigev_signo = SIGKILL };
	const struct itimerspec limit = { .it_value.tv_sec = 20 };
	pthread_t threads[THREADS] = { 0 };
	timer_t timer;

	/* A damaged enrolment can leave a worker going round in circles. */
	timer_create(CLOCK_MONOTONIC, (struct sigevent *)&end, &timer);
	timer_settime(timer, 0, &limit, NULL);
	/* Most only audit, or they would not live long. */
	enrolment = bare_enrolment(
		one_in(4) ? draw() & ENX_CHECKS_ALL : ENX_CHECKS_ALL,
		one_in(4) ? draw() & ENX_CHECKS_ALL : ENX_CHECKS_ALL);
	enrolment.flags = one_in(4) ? ENX_ENROL_JIT : 0;
	memset(&flow, (int)draw(), sizeof(flow));
	flow.learning = one_in(4) ? (__u64)some_page() : 0;
	if (!one_in(10))
		ask_to_enrol(8);
	if (!one_in(4))
		ask_to_extend();
	setitimer(ITIMER_REAL, &often, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, run_thread, (void *)draw());
	pthread_exit(NULL);
}

static void print_tally(void)
{
	printf("requests %ld\nworkers %ld\nforks %ld\nexecs %ld\nexits %ld\n"
	       "unmaps %ld\nsignals %ld\n",
	       tally->requests, tally->workers, tally->forks, tally->execs,
	       tally->exits, tally->unmaps, tally->signals);
	for (int op = ENX_OP_ENROL; op <= ENX_OP_LAST; op++)
		printf("accepted-%d %ld\nrefused-%d %ld\n", op,
		       tally->accepted[op], op, tally->refused[op]);
}

int main(int argc, char **argv)
{
	uint64_t seed;
	int running = 0;

	if (argc != 3)
		return argc != 1;
	seed = strtoull(argv[1], NULL, 0);
	tally = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	self = open("/proc/self/exe", O_RDONLY);
	arena = memset(bare_map(ARENA_PAGES * PAGE, PROT_READ | PROT_WRITE, -1),
		       'a', ARENA_PAGES * PAGE);
	bare_on_echo = on_echo;
	signal(SIGUSR1, on_signal);
	signal(SIGALRM, on_signal);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	while (tally->requests < atol(argv[2])) {
		pid_t worker;

		state = seed << 32 | tally->workers++;
		worker = fork();
		if (!worker)
			run_worker();
		if (worker < 0)
			err(1, "fork");
		if (++running == WORKERS && wait(NULL) > 0)
			running--;
	}
	while (wait(NULL) > 0)
		;
	print_tally();
	return 0;
}
