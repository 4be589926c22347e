// SPDX-License-Identifier: MIT
/*
 * Usage: awkward CASE [ARGUMENT...]
 *
 * Runs a case in the current directory, which it may fill. The last line says
 * how it was protected. With no arguments, lists the cases.
 */
#include <sys/sendfile.h>

#include "awkward.h"

char **arguments;

void done(void)
{
	fflush(stdout);
	print_protection();
	_exit(0);
}

const char *built(const char *name)
{
	return beside(program_invocation_name, name);
}

void copy_file(const char *from, const char *to)
{
	int in = open(from, O_RDONLY), out = creat(to, 0755);

	CHECK(sendfile(out, in, NULL, INT_MAX) > 0);
	CHECK(!close(in) && !close(out));
}

void *load(const char *path, int flags)
{
	void *plugin = dlopen(path, flags);

	if (!plugin)
		errx(CASE_BROKEN, "%s", dlerror());
	return plugin;
}

int use(void *plugin)
{
	int (*run)(void) = plugin ? dlsym(plugin, "plugin_run") : NULL;

	if (!run)
		errx(CASE_BROKEN, "%s", dlerror());
	return run();
}

char *guarded_memory(size_t size)
{
	char *memory = mmap(NULL, size + 2 * PAGE, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	CHECK(!mprotect(memory + PAGE, size, PROT_READ | PROT_WRITE));
	return memory + PAGE;
}

void on_signal(int number, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	CHECK(!sigaction(number, &action, NULL));
}

static void *run_thread(void *body)
{
	((deed *)body)();
	return NULL;
}

pthread_t start_thread(deed *body)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, run_thread, body));
	return thread;
}

void join(pthread_t thread)
{
	CHECK(!pthread_join(thread, NULL));
}

void expect_exit(pid_t child, int status)
{
	int found;

	CHECK(child > 0);
	CHECK(TEMP_FAILURE_RETRY(waitpid(child, &found, __WALL)) == child);
	if (found != W_EXITCODE(status, 0))
		errx(CASE_BROKEN, "a child's wait status is %#x", found);
}

void make_context(ucontext_t *context, deed *body, ucontext_t *link)
{
	CHECK(!getcontext(context));
	context->uc_stack.ss_sp = guarded_memory(STACK_SIZE);
	context->uc_stack.ss_size = STACK_SIZE;
	context->uc_link = link;
	makecontext(context, body, 0);
}

NOINLINE void descend(int frames, deed *body)
{
	if (frames)
		descend(frames - 1, body);
	else
		body();
	__asm__ volatile("");
}

/* What other cases run, to see a new image start. */
CASE(nothing)
{
}

int main(int argc, char **argv)
{
	if (argc == 1)
		return list_cases();
	arguments = argv + 2;
	find_case(argv[1])->run();
	probe();
	fflush(stdout);
	print_protection();
	return 0;
}
