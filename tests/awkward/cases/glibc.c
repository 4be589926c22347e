// SPDX-License-Identifier: MIT
/* What glibc does behind a program's back: loads, threads and callbacks. */
#include <aio.h>
#include <execinfo.h>
#include <ftw.h>
#include <glob.h>
#include <grp.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <link.h>
#include <locale.h>
#include <malloc.h>
#include <mqueue.h>
#include <netdb.h>
#include <nss.h>
#include <pwd.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <threads.h>
#include <time.h>
#include <wordexp.h>

#include "awkward.h"

static sem_t notified;

static void notify(union sigval unused)
{
	(void)unused;
	probe();
	sem_post(&notified);
}

static struct sigevent by_thread = { .sigev_notify = SIGEV_THREAD,
				     .sigev_notify_function = notify };

static void await(void)
{
	CHECK(!TEMP_FAILURE_RETRY(sem_wait(&notified)));
}

static void expect_loaded(const char *path)
{
	CHECK(dlopen(path, RTLD_LAZY | RTLD_NOLOAD));
}

CASE(name_service)
{
	struct passwd *user;

	CHECK(!__nss_configure_lookup("passwd", "compat"));
	user = getpwuid(NOBODY);
	CHECK(user && !initgroups(user->pw_name, user->pw_gid));
	puts(user->pw_name);
	expect_loaded("libnss_compat.so.2");
}

/* glibc unloads a module once a few others have been released after it. */
CASE(iconv)
{
	static const char *const sets[] = { "ISO-8859-2", "EUC-JP", "KOI8-R",
					    "UTF-16",	  "CP1250", "UTF-7",
					    "ISO-8859-2" };

	for (size_t i = 0; i < COUNT(sets); i++) {
		iconv_t converter = iconv_open(sets[i], "UTF-8");
		char text[] = "text", result[32], *in = text, *out = result;
		size_t left = strlen(text), room = sizeof(result);

		CHECK((intptr_t)converter != -1);
		CHECK(!iconv(converter, &in, &left, &out, &room));
		printf("%s %zu\n", sets[i], sizeof(result) - room);
		CHECK(!iconv_close(converter));
	}
	CHECK(use(load("plugin.so", RTLD_NOW)) == 1);
}

CASE(locale_and_time_zone)
{
	time_t epoch = 0;

	CHECK(setlocale(LC_ALL, "C.UTF-8") && mblen("\xc3\xa9", 2) == 2);
	CHECK(!setenv("TZ", "Nowhere/Missing", 1));
	printf("%s %s", strerror(EDOM), ctime(&epoch));
}

CASE(lookup_in_background)
{
	struct gaicb request = { .ar_name = "localhost" }, *list = &request;
	struct ifaddrs *interfaces;

	CHECK(!getaddrinfo_a(GAI_NOWAIT, &list, 1, &by_thread));
	await();
	CHECK(!gai_error(&request) && !getifaddrs(&interfaces));
}

CASE(timer_thread)
{
	struct itimerspec soon = { .it_value.tv_nsec = 1000 };
	timer_t timer;

	CHECK(!timer_create(CLOCK_MONOTONIC, &by_thread, &timer));
	for (int i = 0; i < 3; i++) {
		CHECK(!timer_settime(timer, 0, &soon, NULL));
		await();
	}
}

CASE(asynchronous_io)
{
	struct aiocb request = { .aio_fildes = creat("file", 0600),
				 .aio_buf = "text",
				 .aio_nbytes = 4,
				 .aio_sigevent = by_thread };

	CHECK(!aio_write(&request));
	await();
	CHECK(aio_return(&request) == 4);
}

CASE(named_ipc)
{
	char name[32];
	mqd_t queue;

	snprintf(name, sizeof(name), "/awkward-%d", getpid());
	CHECK(sem_open(name, O_CREAT, 0600, 0) && !sem_unlink(name));
	CHECK(shm_open(name, O_CREAT | O_RDWR, 0600) >= 0 && !shm_unlink(name));
	queue = mq_open(name, O_CREAT | O_RDWR, 0600, NULL);
	CHECK(!mq_unlink(name) && !mq_notify(queue, &by_thread));
	CHECK(!mq_send(queue, "", 1, 0));
	await();
}

static volatile bool stop;

static void keep_probing(void)
{
	sem_post(&notified);
	while (!stop)
		probe();
	CHECK(geteuid() == NOBODY);
}

static void keep_waiting(void)
{
	sem_post(&notified);
	while (!stop)
		usleep(1000);
}

/* Every other thread makes the same call, in a handler of glibc's own. */
CASE(set_ids_with_threads)
{
	pthread_t busy = start_thread(keep_probing);
	pthread_t idle = start_thread(keep_waiting);

	await();
	await();
	for (int i = 0; i < 10; i++)
		CHECK(!seteuid(NOBODY) && !seteuid(0) && !setgroups(0, NULL));
	CHECK(!setresgid(NOBODY, NOBODY, NOBODY) && !setuid(NOBODY));
	stop = true;
	join(busy);
	join(idle);
}

static void clean_up(void *name)
{
	probe();
	puts(name);
}

static void exit_thread(void)
{
	pthread_key_t key;

	CHECK(!pthread_key_create(&key, clean_up));
	CHECK(!pthread_setspecific(key, "key"));
	pthread_cleanup_push(clean_up, "exit");
	pthread_exit(NULL);
	pthread_cleanup_pop(0);
}

CASE(thread_exit_and_destructors)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	CHECK(!pthread_once(&once, probe));
	join(start_thread(exit_thread));
}

static void cancel(deed *body)
{
	pthread_t thread = start_thread(body);
	void *result;

	await();
	usleep(20000);
	CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
	CHECK(result == PTHREAD_CANCELED);
}

static void block_in_open(void)
{
	pthread_cleanup_push(clean_up, "open");
	sem_post(&notified);
	open("fifo", O_RDONLY);
	pthread_cleanup_pop(0);
}

static void block_in_fopen(void)
{
	pthread_cleanup_push(clean_up, "fopen");
	sem_post(&notified);
	CHECK(!fopen("fifo", "r"));
	pthread_cleanup_pop(0);
}

static void probe_until_cancelled(void)
{
	pthread_cleanup_push(clean_up, "anywhere");
	sem_post(&notified);
	/* NOLINTNEXTLINE(bugprone-*): being cancelled anywhere is the point */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	while (!stop)
		probe();
	pthread_cleanup_pop(0);
}

CASE(cancellation)
{
	CHECK(!mkfifo("fifo", 0600));
	cancel(block_in_open);
	cancel(block_in_fopen);
	for (int i = 0; i < 10; i++)
		cancel(probe_until_cancelled);
}

static int allocate(void *unused)
{
	char *volatile block = malloc(100000);

	(void)unused;
	block = realloc(block, 4 << 20);
	block = realloc(block, 64 << 20);
	free(block);
	return malloc_trim(0) + 10;
}

CASE(allocator_arenas)
{
	thrd_t threads[4];

	for (size_t i = 0; i < COUNT(threads); i++)
		CHECK(thrd_create(&threads[i], allocate, NULL) == thrd_success);
	for (size_t i = 0; i < COUNT(threads); i++)
		CHECK(thrd_join(threads[i], NULL) == thrd_success);
}

static void print_backtrace(void)
{
	void *frames[32];

	printf("%d frames\n", backtrace(frames, COUNT(frames)));
}

CASE(backtrace)
{
	descend(3, print_backtrace);
	on_signal(SIGUSR1, (sighandler_t)print_backtrace, 0);
	raise(SIGUSR1);
}

static int visit_file(const char *path, const struct stat *file, int kind,
		      struct FTW *place)
{
	(void)file, (void)kind, (void)place;
	return strcmp(path, ".") ? remove(path) : 0;
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)object, (void)size, (void)unused;
	probe();
	return 0;
}

static ssize_t write_cookie(void *unused, const char *data, size_t size)
{
	(void)unused;
	probe();
	return write(STDOUT_FILENO, data, size);
}

CASE(callbacks)
{
	cookie_io_functions_t functions = { .write = write_cookie };
	FILE *cookie = fopencookie(NULL, "w", functions);
	char name[] = "fileXXXXXX";
	wordexp_t words;
	glob_t found;

	CHECK(mkstemp(name) >= 0 && !mkdir("directory", 0700) && tmpfile());
	CHECK(!glob("*", 0, NULL, &found) && found.gl_pathc == 2);
	CHECK(!nftw(".", visit_file, 4, FTW_DEPTH));
	CHECK(!wordexp("$(echo a b)", &words, 0) && words.we_wordc == 2);
	CHECK(!dl_iterate_phdr(visit_object, NULL));
	CHECK(cookie && fprintf(cookie, "cookie\n") > 0 && !fclose(cookie));
}

static void probe_on_exit(int status, void *unused)
{
	(void)status, (void)unused;
	probe();
}

CASE(exit_handlers)
{
	CHECK(!atexit(probe) && !on_exit(probe_on_exit, NULL));
}

CASE(quick_exit)
{
	CHECK(!at_quick_exit(done) && !at_quick_exit(probe));
	quick_exit(CASE_BROKEN);
}

/* These two show whether another preload is at work. */
CASE(name_allocator)
{
	Dl_info info;

	CHECK(allocate(NULL) && dladdr(malloc, &info));
	puts(info.dli_fname);
}

CASE(tell_year)
{
	struct timespec now;
	struct stat root;

	CHECK(!clock_gettime(CLOCK_REALTIME, &now) && !stat("/", &root));
	printf("%d\n", gmtime(&now.tv_sec)->tm_year + 1900);
}
