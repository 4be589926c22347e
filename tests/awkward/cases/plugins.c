// SPDX-License-Identifier: MIT
/* Objects that come and go. libraries/plugin.c is built in several ways. */
#include <elf.h>

#include "awkward.h"

static void load_use_close(const char *path, int flags)
{
	for (int i = 0; i < 2; i++) {
		void *plugin = load(path, flags);

		CHECK(use(plugin) == 1 && !dlclose(plugin));
	}
}

/* The program's run path is $ORIGIN, and the plugin's is $ORIGIN/nested. */
CASE(plugin_by_origin)
{
	void *plugin = load("plugin.so", RTLD_LAZY);
	void *(*load_from_plugin)(const char *) = dlsym(plugin, "plugin_load");

	CHECK(!dlopen("inner.so", RTLD_LAZY));
	CHECK(use(load_from_plugin("inner.so")) == 1);
	CHECK(use(load("$ORIGIN/other.so", RTLD_NOW)) == 2);
}

CASE(plugin_bound_deeply)
{
	load_use_close("plugin.so", RTLD_LAZY | RTLD_DEEPBIND);
}

CASE(plugin_in_new_namespace)
{
	for (int i = 0; i < 2; i++) {
		void *plugin = dlmopen(LM_ID_NEWLM, "plugin.so", RTLD_LAZY);

		CHECK(use(plugin) == 1 && !dlclose(plugin));
	}
}

static void run_coroutine_of(void *plugin)
{
	deed *run = plugin ? dlsym(plugin, "plugin_coroutine") : NULL;

	CHECK(run);
	run();
}

/* These two bind to glibc's makecontext directly. */
CASE(coroutine_of_deeply_bound_plugin)
{
	run_coroutine_of(load("plugin.so", RTLD_NOW | RTLD_DEEPBIND));
}

CASE(coroutine_in_new_namespace)
{
	run_coroutine_of(dlmopen(LM_ID_NEWLM, "plugin.so", RTLD_NOW));
}

CASE(plugin_left_open_at_exit)
{
	CHECK(use(load("plugin.so", RTLD_NOW | RTLD_GLOBAL)) == 1);
	CHECK(use(load("other.so", RTLD_NOW | RTLD_NODELETE)) == 2);
}

CASE(plugins_at_one_address)
{
	for (int i = 0; i < 6; i++) {
		void *plugin = load(i % 2 ? "other.so" : "plugin.so", RTLD_NOW);

		CHECK(use(plugin) == 1 + i % 2 && !dlclose(plugin));
	}
}

CASE(plugin_replaced_on_disk)
{
	void *old;

	copy_file(built("plugin.so"), "live.so");
	copy_file(built("other.so"), "next.so");
	old = load("./live.so", RTLD_LAZY);
	CHECK(!rename("next.so", "live.so"));
	CHECK(use(load("other.so", RTLD_NOW)) == 2 && use(old) == 1);
	CHECK(!dlclose(old) && use(load("./live.so", RTLD_LAZY)) == 2);
}

CASE(plugin_rewritten_in_place)
{
	copy_file(built("plugin.so"), "live.so");
	load_use_close("./live.so", RTLD_NOW);
	copy_file(built("other.so"), "live.so");
	CHECK(use(load("./live.so", RTLD_NOW)) == 2);
}

CASE(plugin_deleted_on_disk)
{
	void *plugin;

	copy_file(built("plugin.so"), "live.so");
	plugin = load("./live.so", RTLD_LAZY);
	CHECK(!unlink("live.so") && !chdir("/"));
	CHECK(use(load("other.so", RTLD_NOW)) == 2 && use(plugin) == 1);
}

CASE(plugin_deleted_before_loading)
{
	char path[32];

	copy_file(built("plugin.so"), "live.so");
	snprintf(path, sizeof(path), "/proc/self/fd/%d",
		 open("live.so", O_RDONLY));
	CHECK(!unlink("live.so"));
	load_use_close(path, RTLD_NOW);
}

CASE(plugin_without_build_id)
{
	load_use_close("no-build-id.so", RTLD_LAZY);
}

CASE(plugin_without_section_headers)
{
	Elf64_Ehdr header;
	int fd;

	copy_file(built("plugin.so"), "live.so");
	fd = open("live.so", O_RDWR);
	CHECK(read(fd, &header, sizeof(header)) == sizeof(header));
	CHECK(!ftruncate(fd, header.e_shoff));
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	CHECK(pwrite(fd, &header, sizeof(header), 0) > 0 && !close(fd));
	load_use_close("./live.so", RTLD_LAZY);
}

CASE(plugin_without_start_files)
{
	load_use_close("no-start-files.so", RTLD_LAZY);
}

CASE(plugin_without_unwind_data)
{
	load_use_close("no-unwind-data.so", RTLD_LAZY);
}

CASE(plugin_whose_resolver_calls)
{
	load_use_close("resolver.so", RTLD_NOW);
}

CASE(plugin_with_text_relocations)
{
	load_use_close("text-relocations.so", RTLD_LAZY);
}

static void *shared;

static void use_shared(void)
{
	CHECK(use(shared) == 1);
}

/* The loader allocates a plugin's thread-local data at its first use. */
CASE(plugin_with_tls_descriptors)
{
	shared = load("tls-descriptors.so", RTLD_LAZY);
	use_shared();
	join(start_thread(use_shared));
}

/* The loader makes every stack executable. */
CASE(plugin_with_executable_stack)
{
	shared = dlopen("executable-stack.so", RTLD_LAZY);
	/* glibc refuses it from 2.41 on. */
	if (!shared) {
		CHECK(strstr(dlerror(), "cannot enable executable stack"));
		puts("refused");
		return;
	}
	use_shared();
	join(start_thread(use_shared));
}

CASE(plugin_with_undefined_symbol)
{
	CHECK(!dlopen("undefined-symbol.so", RTLD_NOW));
	CHECK(strstr(dlerror(), "undefined symbol"));
	load_use_close("undefined-symbol.so", RTLD_LAZY);
}

CASE(dlerror_survives_calls)
{
	void *plugin = load("plugin.so", RTLD_NOW);

	CHECK(!dlerror() && !dlopen("missing.so", RTLD_NOW));
	probe();
	puts(dlerror());
	CHECK(!dlsym(plugin, "missing"));
	probe();
	puts(dlerror());
	CHECK(!dlclose(plugin) && !dlerror());
}

static volatile bool loading = true;

static void load_and_close_often(void)
{
	for (int i = 0; i < 60; i++)
		load_use_close("plugin.so", RTLD_NOW);
	loading = false;
}

/* Without the library, the program's own constants stand in. */
static void *tables(void)
{
	static const char constant[] = "constant";
	const char *found = dlsym(RTLD_DEFAULT, "enx_status") ?: constant;

	return (void *)(found - (uintptr_t)found % PAGE);
}

static bool is_writable(void *page)
{
	return !madvise(page, PAGE, MADV_POPULATE_WRITE);
}

CASE(tables_watched_while_thread_loads)
{
	void *page = tables();
	pthread_t thread = start_thread(load_and_close_often);

	while (loading)
		CHECK(!is_writable(page));
	join(thread);
}

CASE(fork_while_thread_loads)
{
	void *page = tables();
	pthread_t thread = start_thread(load_and_close_often);

	while (loading) {
		pid_t child = fork();

		if (!child) {
			probe();
			_exit(is_writable(page));
		}
		expect_exit(child, 0);
	}
	join(thread);
}

CASE(plugin_loaded_in_child)
{
	pid_t child = fork();

	if (!child)
		_exit(use(load("other.so", RTLD_NOW)));
	expect_exit(child, 2);
	load_use_close("plugin.so", RTLD_NOW);
}

static void load_and_use(void)
{
	load_use_close("plugin.so", RTLD_LAZY);
}

CASE(plugin_loaded_in_handler)
{
	on_signal(SIGUSR1, (sighandler_t)load_and_use, 0);
	raise(SIGUSR1);
}

CASE(plugin_loaded_in_coroutine)
{
	ucontext_t caller, coroutine;

	make_context(&coroutine, load_and_use, &caller);
	CHECK(!swapcontext(&caller, &coroutine));
}

static void *load_on_small_stack(void *unused)
{
	load_and_use();
	return unused;
}

CASE(plugin_loaded_on_small_stack)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 2 * PTHREAD_STACK_MIN);
	CHECK(!pthread_create(&thread, &attributes, load_on_small_stack, NULL));
	join(thread);
}

/* Acts only on a copy of the program, in the current directory. */
CASE(files_deleted)
{
	void *plugin = load("plugin.so", RTLD_LAZY);

	unlink("awkward");
	unlink("plugin.so");
	CHECK(use(load("other.so", RTLD_LAZY)) == 2 && use(plugin) == 1);
}
