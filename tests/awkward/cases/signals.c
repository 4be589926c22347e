// SPDX-License-Identifier: MIT
/* Handlers, and the ways into and out of them. */
#include <setjmp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#include <enx/abi.h>

#include "awkward.h"

#define SS_AUTODISARM (1U << 31)
#define SA_RESTORER 0x04000000
#define BILLION 1000000000L

static volatile int handled, loads, stop;
static sigjmp_buf escape;
static timer_t timer;
static long period;

static void handle(int number)
{
	(void)number;
	probe();
	handled++;
}

static void use_alternate_stack(size_t size, int flags)
{
	stack_t stack = { guarded_memory(size), flags, size };

	CHECK(!sigaltstack(&stack, NULL));
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * BILLION + time.tv_nsec;
}

static void arm(void)
{
	struct itimerspec once = { .it_value = { period / BILLION,
						 period % BILLION } };

	timer_settime(timer, 0, &once, NULL);
}

static void tick(int number)
{
	handle(number);
	arm();
}

/* As fast as this machine can take signals and still get on with its work. */
static void start_timer(void (*handler)(int), int flags)
{
	period = BILLION;
	on_signal(SIGALRM, handle, 0);
	for (int i = 0; i < 20; i++) {
		long start = now(), took;

		raise(SIGALRM);
		took = now() - start;
		period = took < period ? took : period;
	}
	period = 2 * period + 20000;
	handled = 0;
	on_signal(SIGALRM, handler, flags);
	CHECK(!timer_create(CLOCK_MONOTONIC, NULL, &timer));
	arm();
}

static void stop_timer(void)
{
	on_signal(SIGALRM, SIG_IGN, 0);
}

static void load_in_a_loop(void)
{
	while (!stop) {
		void *plugin =
			load(loads % 2 ? "plugin.so" : "other.so", RTLD_LAZY);

		CHECK(use(plugin) && !dlclose(plugin));
		loads++;
	}
}

CASE(timer_while_threads_load)
{
	pthread_t threads[2];
	sigset_t alarm;

	start_timer(tick, SA_RESTART);
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(load_in_a_loop);
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	while (loads < 40 || handled < 500)
		usleep(1000);
	stop = 1;
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
	stop_timer();
}

CASE(timer_during_calls)
{
	start_timer(tick, SA_RESTART);
	for (int i = 0; i < 500 || handled < 500; i++)
		probe();
	stop_timer();
}

CASE(timer_during_threads_and_forks)
{
	start_timer(tick, SA_RESTART);
	for (int i = 0; i < 10 || handled < 200; i++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		expect_exit(child, 0);
		join(start_thread(probe));
	}
	stop_timer();
}

static void tick_lightly(int number)
{
	(void)number;
	handled++;
	arm();
}

static void (*in_storm)(void);

static void tick_in_storm(int number)
{
	in_storm();
	tick_lightly(number);
}

void start_storm(void (*also)(void), int flags)
{
	in_storm = also;
	start_timer(tick_in_storm, flags);
}

int signals_so_far(void)
{
	return handled;
}

void stop_storm(void)
{
	stop_timer();
}

/* Many signals arrive during each walk. */
CASE(timer_faster_than_walk)
{
	start_timer(tick_lightly, 0);
	for (int i = 0; i < 3 || !handled; i++)
		descend(100000, probe);
	stop_timer();
}

/* A guarded call that sleeps: each interruption restarts it. */
static int open_fifo_under_signals(int flags, bool by_wrapper)
{
	pid_t parent = getpid(), child;
	FILE *file = NULL;
	int fd, error;

	unlink("fifo");
	CHECK(!mkfifo("fifo", 0600));
	on_signal(SIGUSR1, handle, flags);
	child = fork();
	if (!child) {
		for (int i = 0; i < 5 || !flags; i++) {
			usleep(10000);
			kill(parent, SIGUSR1);
		}
		_exit(open("fifo", O_WRONLY) < 0);
	}
	if (by_wrapper)
		fd = open("fifo", O_RDONLY);
	else
		fd = (file = fopen("fifo", "r")) ? fileno(file) : -1;
	error = fd < 0 ? errno : 0;
	kill(child, SIGKILL);
	CHECK(TEMP_FAILURE_RETRY(waitpid(child, NULL, 0)) == child && handled);
	if (file)
		fclose(file);
	return error;
}

CASE(restart)
{
	CHECK(!open_fifo_under_signals(SA_RESTART, true));
	CHECK(!open_fifo_under_signals(SA_RESTART, false));
}

CASE(no_restart)
{
	CHECK(open_fifo_under_signals(0, true) == EINTR);
	CHECK(open_fifo_under_signals(0, false) == EINTR);
}

static void stop_and_continue(pid_t child)
{
	for (int i = 0; i < 3; i++) {
		int status;

		usleep(30000);
		CHECK(!kill(child, SIGSTOP));
		CHECK(waitpid(child, &status, WUNTRACED) == child);
		if (!WIFSTOPPED(status))
			errx(CASE_BROKEN, "the child ended with %#x", status);
		CHECK(!kill(child, SIGCONT));
	}
}

static void probe_and_exit(int number)
{
	handle(number);
	_exit(7);
}

CASE(stop_during_sleep)
{
	pid_t child;

	on_signal(SIGUSR1, probe_and_exit, 0);
	child = fork();
	if (!child)
		_exit(nanosleep(&(struct timespec){ 1000, 0 }, NULL));
	stop_and_continue(child);
	CHECK(!kill(child, SIGUSR1));
	expect_exit(child, 7);
}

CASE(stop_during_guarded_calls)
{
	struct sockaddr_un address = { AF_UNIX, "socket" };
	int server = socket(AF_UNIX, SOCK_STREAM, 0);
	int client = socket(AF_UNIX, SOCK_STREAM, 0);
	pid_t child;

	CHECK(!bind(server, &address, sizeof(address)) && !listen(server, 1));
	CHECK(!mkfifo("fifo", 0600));
	child = fork();
	if (!child)
		_exit(accept(server, NULL, NULL) < 0 || !fopen("fifo", "r"));
	stop_and_continue(child);
	CHECK(!connect(client, &address, sizeof(address)));
	stop_and_continue(child);
	CHECK(open("fifo", O_WRONLY) >= 0);
	expect_exit(child, 0);
}

static void raise_another(int number)
{
	handle(number);
	raise(SIGUSR2);
	probe();
}

static void nest_on_alternate_stack(int flags)
{
	use_alternate_stack(STACK_SIZE, flags);
	on_signal(SIGUSR1, raise_another, SA_ONSTACK);
	on_signal(SIGUSR2, handle, SA_ONSTACK);
	raise(SIGUSR1);
	CHECK(handled == 2);
}

CASE(alternate_stack)
{
	nest_on_alternate_stack(0);
}

CASE(alternate_stack_that_disarms)
{
	nest_on_alternate_stack(SS_AUTODISARM);
}

CASE(alternate_stack_in_thread)
{
	join(start_thread(case_alternate_stack));
}

CASE(alternate_stack_inside_own_stack)
{
	char room[STACK_SIZE];
	stack_t stack = { room, 0, sizeof(room) };

	CHECK(!sigaltstack(&stack, NULL));
	on_signal(SIGUSR1, handle, SA_ONSTACK);
	raise(SIGUSR1);
	CHECK(!sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL));
}

static void nest(int number)
{
	if (++handled < ENX_MAX_DELIVERIES)
		raise(number);
	if (!stop++ || handled == stop)
		probe();
}

CASE(handlers_nested_deeply)
{
	on_signal(SIGUSR1, nest, SA_NODEFER);
	raise(SIGUSR1);
}

/* The kernel stacks up both frames before either handler has begun. */
CASE(signals_delivered_together)
{
	sigset_t both;

	sigemptyset(&both);
	sigaddset(&both, SIGUSR1);
	sigaddset(&both, SIGUSR2);
	on_signal(SIGUSR1, handle, 0);
	on_signal(SIGUSR2, handle, 0);
	sigprocmask(SIG_BLOCK, &both, NULL);
	raise(SIGUSR1);
	raise(SIGUSR2);
	sigprocmask(SIG_UNBLOCK, &both, NULL);
	CHECK(handled == 2);
}

static void jump_out(int number)
{
	handle(number);
	siglongjmp(escape, 1);
}

static void raise_and_escape(void)
{
	if (!sigsetjmp(escape, 1))
		raise(SIGUSR2);
	probe();
}

/* Each frame is abandoned at another depth, first going down and then up. */
static void escape_often(int number)
{
	(void)number;
	for (int i = -150; i < 150; i++)
		descend(8 * (150 - abs(i)), raise_and_escape);
}

CASE(longjmp_out_of_handler)
{
	on_signal(SIGUSR2, jump_out, 0);
	escape_often(0);
}

CASE(longjmp_out_of_alternate_stack)
{
	use_alternate_stack(STACK_SIZE, 0);
	on_signal(SIGUSR2, jump_out, SA_ONSTACK);
	escape_often(0);
}

/* The outer delivery has to outlast all the abandoned ones. */
CASE(longjmp_within_handler)
{
	on_signal(SIGUSR2, jump_out, 0);
	on_signal(SIGUSR1, escape_often, 0);
	raise(SIGUSR1);
}

CASE(longjmp_out_of_guarded_calls)
{
	if (!sigsetjmp(escape, 1))
		start_timer(jump_out, 0);
	arm();
	while (handled < 300)
		probe();
	stop_timer();
}

static void survive(deed *fault)
{
	use_alternate_stack(STACK_SIZE, 0);
	on_signal(SIGSEGV, jump_out, SA_ONSTACK);
	if (!sigsetjmp(escape, 1))
		fault(); /* NOLINT: it may be null on purpose */
	CHECK(handled == 1);
}

static void overflow(void)
{
	descend(INT_MAX, abort);
}

static void survive_overflow(void)
{
	survive(overflow);
}

CASE(stack_overflow)
{
	survive_overflow();
}

CASE(stack_overflow_in_thread)
{
	join(start_thread(survive_overflow));
}

static void overflow_with_calls(void)
{
	static volatile bool deeper = true;
	volatile char padding[40];

	padding[0] = 0;
	probe();
	if (deeper)
		overflow_with_calls();
	(void)padding[0];
}

static void *survive_overflow_with_calls(void *unused)
{
	survive(overflow_with_calls);
	return unused;
}

/* The stack runs out in the gate. */
CASE(stack_overflow_in_call)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	CHECK(!pthread_create(&thread, &attributes, survive_overflow_with_calls,
			      NULL));
	join(thread);
}

CASE(call_to_null)
{
	survive(NULL);
}

CASE(signal_during_generated_code)
{
	char *code = guarded_memory(PAGE);

	*code = (char)0xf4; /* hlt */
	CHECK(!mprotect(code, PAGE, PROT_READ | PROT_EXEC));
	survive((deed *)code);
}

static void skip_instruction(int number, siginfo_t *info, void *context)
{
	(void)info;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 2;
	handle(number);
}

CASE(handler_edits_its_frame)
{
	struct sigaction action = { .sa_sigaction = skip_instruction,
				    .sa_flags = SA_SIGINFO };

	CHECK(!sigaction(SIGILL, &action, NULL));
	__asm__ volatile("ud2");
	CHECK(handled == 1);
}

static pid_t forked;

static void fork_in_handler(int number)
{
	forked = fork();
	handle(number);
}

CASE(fork_in_handler)
{
	on_signal(SIGUSR1, fork_in_handler, 0);
	raise(SIGUSR1);
	probe();
	if (!forked)
		_exit(0);
	expect_exit(forked, 0);
}

void own_restorer(void);

CASE(handler_with_own_restorer)
{
	const uintptr_t action[] = { (uintptr_t)handle, SA_RESTORER,
				     (uintptr_t)own_restorer, 0 };

	CHECK(!syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, 8));
	raise(SIGUSR1);
	CHECK(handled == 1);
}

static ucontext_t scheduler, tasks[3];
static size_t current;

static void preempt(int number)
{
	handle(number);
	CHECK(!swapcontext(&tasks[current], &scheduler));
	probe();
}

static void task(void)
{
	for (int i = 0; i < 3; i++)
		raise(SIGUSR1);
}

/* Handlers that are suspended on other stacks, and return out of order. */
CASE(coroutines_switched_by_handler)
{
	on_signal(SIGUSR1, preempt, 0);
	for (size_t i = 0; i < COUNT(tasks); i++)
		make_context(&tasks[i], task, &scheduler);
	for (int round = 0; round < 4; round++) {
		for (current = 0; current < COUNT(tasks); current++) {
			CHECK(!swapcontext(&scheduler, &tasks[current]));
			probe();
		}
	}
	CHECK(handled == 9);
}

static void handle_abort(int number)
{
	handle(number);
	done();
}

CASE(abort_handler)
{
	on_signal(SIGABRT, handle_abort, 0);
	abort();
}
