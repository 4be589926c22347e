// SPDX-License-Identifier: MIT
/* Every way to start a process, a thread or a new image. */
#include <pty.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>

#include "awkward.h"

#define ROUNDS 8

static char *const true_command[] = { "/bin/true", NULL };
static char *const no_variables[] = { NULL };

static void vfork_and_exec(const char *path, int status)
{
	pid_t child = vfork();

	if (!child) {
		probe();
		execve(path, true_command, no_variables);
		probe();
		_exit(127);
	}
	probe();
	expect_exit(child, status);
}

static void vfork_in_a_loop(void)
{
	for (int i = 0; i < ROUNDS; i++)
		vfork_and_exec(i % 4 ? "/missing" : "/bin/true",
			       i % 4 ? 127 : 0);
}

static void spawn_in_a_loop(void)
{
	posix_spawn_file_actions_t actions;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 9, "/dev/null", O_RDONLY, 0);
	for (int i = 0; i < ROUNDS; i++) {
		int error = posix_spawnp(&child, i % 4 ? "missing" : "true",
					 &actions, NULL, true_command,
					 no_variables);

		CHECK(error == (i % 4 ? ENOENT : 0));
		if (!error)
			expect_exit(child, 0);
	}
	posix_spawn_file_actions_destroy(&actions);
}

static void in_several_threads(deed *body)
{
	pthread_t threads[3];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(body);
	body();
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

CASE(vfork_from_threads)
{
	in_several_threads(vfork_in_a_loop);
}

static void vfork_and_linger(void)
{
	pid_t child = vfork();

	if (!child) {
		usleep(300000);
		_exit(4);
	}
	expect_exit(child, 4);
}

/* More than there are gate stacks. */
CASE(vfork_from_many_threads_at_once)
{
	pthread_t threads[80];

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(vfork_and_linger);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

CASE(spawn_from_threads)
{
	in_several_threads(spawn_in_a_loop);
}

static void fork_and_start_thread(void)
{
	pid_t child = fork();

	if (!child) {
		probe();
		join(start_thread(probe));
		_exit(4);
	}
	expect_exit(child, 4);
}

CASE(fork_from_threads)
{
	in_several_threads(fork_and_start_thread);
}

CASE(fork_in_coroutine)
{
	ucontext_t caller, coroutine;

	make_context(&coroutine, fork_and_start_thread, &caller);
	CHECK(!swapcontext(&caller, &coroutine));
}

CASE(fork_handlers)
{
	CHECK(!pthread_atfork(probe, probe, probe));
	fork_and_start_thread();
}

static void expect_child(pid_t child)
{
	if (!child) {
		probe();
		_exit(5);
	}
	expect_exit(child, 5);
}

CASE(other_forks)
{
	int terminal;

	expect_child(_Fork());
	expect_child((pid_t)syscall(SYS_fork));
	expect_child((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
	expect_child(forkpty(&terminal, NULL, NULL, NULL));
}

CASE(daemon)
{
	int ends[2];
	char byte;

	CHECK(!pipe(ends));
	if (!fork()) {
		CHECK(!daemon(0, 0));
		probe();
		_exit(write(ends[1], "", 1) != 1);
	}
	CHECK(!close(ends[1]) && read(ends[0], &byte, 1) == 1);
}

CASE(shell)
{
	FILE *output = popen("echo from popen", "r");
	char line[32];

	CHECK(output && fgets(line, sizeof(line), output) && !pclose(output));
	CHECK(system("exit 3") == W_EXITCODE(3, 0));
	fputs(line, stdout);
}

static int probe_in_clone(void *unused)
{
	(void)unused;
	probe();
	return 6;
}

CASE(clone_with_own_stack)
{
	static const int flags[] = { 0, CLONE_VM, CLONE_VM | CLONE_VFORK,
				     CLONE_FILES | CLONE_NEWPID };
	char *stack = guarded_memory(STACK_SIZE) + STACK_SIZE;
	char inside[STACK_SIZE];

	probe();
	for (size_t i = 0; i < COUNT(flags); i++)
		expect_exit(clone(probe_in_clone, stack - i, flags[i], NULL),
			    6);
	expect_exit(clone(probe_in_clone, inside + sizeof(inside),
			  CLONE_VM | CLONE_VFORK, NULL),
		    6);
}

static void expect_exec(char *const *argv, char *const *envp, int status)
{
	pid_t child = fork();

	if (!child) {
		syscall(SYS_close, STDOUT_FILENO);
		/* NOLINTNEXTLINE: Linux takes a null list */
		execve("/bin/true", argv, envp);
		_exit(errno);
	}
	expect_exit(child, status);
}

CASE(exec_with_null_lists)
{
	static char **volatile null;

	expect_exec(true_command, null, 0);
	expect_exec(null, environ, 0);
	expect_exec(no_variables, environ, 0);
	expect_exec((char **)8, environ, EFAULT);
}

CASE(exec_with_long_lists)
{
	static char *argv[1000000];

	CHECK(!setrlimit(RLIMIT_STACK, &(struct rlimit){ 8 << 20, 8 << 20 }));
	for (size_t i = 0; i < 50000; i++)
		argv[i] = "argument";
	expect_exec(argv, environ, 0);
	for (size_t i = 0; i < COUNT(argv) - 1; i++)
		argv[i] = "argument";
	expect_exec(argv, environ, E2BIG);
}

#define TEN(x) x, x, x, x, x, x, x, x, x, x

/* Each image starts the next by another function. The argument counts them. */
CASE(exec_family)
{
	char *self = program_invocation_name, next[] = "0";
	char *argv[] = { self, "exec_family", next, NULL };

	*next = (char)((*arguments ? **arguments : '0') + 1);
	switch (*next) {
	case '1':
		execl(self, self, argv[1], next, TEN("more"), TEN("more"),
		      NULL);
		break;
	case '2':
		execle(self, self, argv[1], next, TEN("more"), NULL, environ);
		break;
	case '3':
		execlp(self, self, argv[1], next, NULL);
		break;
	case '4':
		execv(self, argv);
		break;
	case '5':
		execvp(self, argv);
		break;
	case '6':
		execvpe(self, argv, environ);
		break;
	case '7':
		fexecve(open(self, O_RDONLY | O_CLOEXEC), argv, environ);
		break;
	default:
		return;
	}
	err(CASE_BROKEN, "exec %s", next);
}

static void exec_self(void)
{
	execl(program_invocation_name, program_invocation_name, "nothing",
	      NULL);
	err(CASE_BROKEN, "execl");
}

CASE(exec_from_thread)
{
	join(start_thread(exec_self));
}

CASE(exec_from_handler)
{
	on_signal(SIGUSR1, (sighandler_t)exec_self, 0);
	raise(SIGUSR1);
}

CASE(exec_with_unlimited_stack)
{
	CHECK(!setrlimit(RLIMIT_STACK,
			 &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }));
	execl(program_invocation_name, program_invocation_name,
	      "alternate_stack_in_thread", NULL);
	err(CASE_BROKEN, "execl");
}

static pthread_t first_thread;

static void outlive_first_thread(void)
{
	join(first_thread);
	CHECK(use(load("plugin.so", RTLD_NOW)) == 1);
	fork_and_start_thread();
	done();
}

CASE(first_thread_exits)
{
	first_thread = pthread_self();
	start_thread(outlive_first_thread);
	pthread_exit(NULL);
}

/* As servers do to change their title: the strings above the first frame go. */
CASE(arguments_overwritten)
{
	char **argv = arguments - 2, *program = strdup(*argv);
	char **end = environ;

	while (*end)
		end++;
	memset(*argv, 0, end[-1] + strlen(end[-1]) - *argv);
	memset(argv - 1, 0, (end - argv + 1) * sizeof(*argv));
	CHECK(use(load(beside(program, "plugin.so"), RTLD_NOW)) == 1);
	free(program);
}

/* Sleeps in a guarded call, if the test has made these two FIFOs. */
CASE(wait_for_tracer)
{
	close(open("out", O_WRONLY));
	close(open("in", O_RDONLY));
}
