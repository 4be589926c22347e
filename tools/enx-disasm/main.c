// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <enx/store.h>

#include "analyse.h"
#include "obtain.h"
#include "tools/common/deps.h"
#include "tools/enx-disasm/output/dump.h"
#include "tools/common/message.h"
#include "tools/common/store.h"
#include "tools/enx-disasm/elf/dynamic.h"

static const char usage[] =
	"Usage: enx-disasm [--store DIR] [--no-deps] FILE...\n"
	"       enx-disasm --dump FILE\n"
	"       enx-disasm --emit [--store DIR] [--optional-store] FILE\n"
	"\n"
	"Builds the maps that libenx.so needs for x86-64 programs and libraries.\n"
	"No code of theirs is run. The file \"" ENX_STORE_VDSO
	"\" is the running kernel's vDSO.\n"
	"\n"
	"  --store DIR       keep maps in DIR; by default $ENX_STORE, or else\n"
	"                    " ENX_STORE_SYSTEM
	" for root and ~/.cache/enx for others\n"
	"  --no-deps         leave out the libraries that the loader would add\n"
	"  --dump            print a map, or the map of an ELF file, as text\n"
	"  --emit            write the map to standard output; store it only if\n"
	"                    --store is given\n"
	"  --optional-store  with --emit, say nothing if it cannot be stored\n"
	"  --ahead           store what can be, with no libraries and no complaint;\n"
	"                    libenx.so runs this before it needs the maps\n"
	"  --help            print this and exit\n"
	"  --version         print the version of the map format and exit\n";

struct options {
	const char *store;
	int no_deps, dump, emit, optional_store, ahead;
};

static void on_long_wait(int signal)
{
	static const char line[] =
		"enx: analysing code that has no map yet; this is done once, and enx prepare does it ahead of time\n";

	(void)signal;
	(void)!write(STDERR_FILENO, line, sizeof(line) - 1);
}

/* A program is waiting for us, and its user may wonder why. */
static void explain_wait(void)
{
	sigset_t alarms;

	if (!isatty(STDERR_FILENO))
		return;
	signal(SIGALRM, on_long_wait);
	sigemptyset(&alarms);
	sigaddset(&alarms, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarms, NULL);
	alarm(1);
}

/* Whatever goes wrong here is met again, and told, with --emit. */
static void work_ahead(const char *path, char **files, size_t count)
{
	struct enx_store store = { path, -1, true, true };

	explain_wait();
	if (!enx_obtain_open(&store))
		return;
	enx_obtain_ahead(store.fd, files, count);
	while (count)
		enx_obtain_await(store.fd, files[--count]);
}

static bool emit(const struct options *options, const char *path)
{
	struct enx_store store = { options->store, -1, options->optional_store,
				   false };
	struct enx_map_header *map;
	bool stored;
	int error;

	explain_wait();
	if (store.path)
		enx_obtain_open(&store);
	map = enx_obtain(&store, path, &stored);
	if (!map)
		return false;
	error = enx_store_write(STDOUT_FILENO, map);
	if (error)
		enx_complain("standard output", "%s", strerror(-error));
	free(map);
	return !error;
}

static const char *dump_input(const struct enx_input *input)
{
	const uint64_t magic = ENX_MAP_MAGIC;
	struct enx_map_header *header;
	struct enx_image image;
	struct enx_map map;
	const char *error;

	if (input->size >= sizeof(magic) &&
	    !memcmp(input->data, &magic, sizeof(magic))) {
		error = enx_map_open(&map, input->data, input->size);
		if (!error)
			enx_dump(&map, NULL);
		return error;
	}
	error = enx_analyse(input->data, input->size, &header);
	if (error)
		return error;
	error = enx_image_open(&image, input->data, input->size) ?:
			enx_map_open(&map, header, header->size);
	if (!error) {
		enx_dynamic_read(&image);
		enx_dump(&map, &image);
	}
	enx_image_close(&image);
	free(header);
	return error;
}

static bool dump(const char *path)
{
	struct enx_input input;
	const char *error = enx_input_open(&input, path) ?: dump_input(&input);

	enx_input_close(&input);
	if (!error && (fflush(stdout) || ferror(stdout))) {
		path = "standard output";
		error = strerror(errno);
	}
	if (error)
		enx_complain(path, "%s", error);
	return !error;
}

static bool store_one(const struct enx_store *store, const char *path)
{
	bool stored;
	struct enx_map_header *map = enx_obtain(store, path, &stored);

	stored &= map != NULL;
	free(map);
	return stored;
}

/* False if it is no ELF file that we know. A failed listing clears `ok`. */
static bool add_libraries(const char *path, enx_paths *paths, bool *ok)
{
	struct enx_image image = { 0 };
	struct enx_input input;
	bool known = !enx_input_open(&input, path) &&
		     !enx_image_open(&image, input.data, input.size);

	if (known)
		enx_dynamic_read(&image);
	/* The loader refuses, or crashes on, a file that needs nothing of it.
	 */
	if (image.needs_libraries)
		*ok &= enx_deps_list(path, paths);
	enx_image_close(&image);
	enx_input_close(&input);
	return known;
}

static bool add_companions(enx_paths *paths)
{
	char *library = enx_deps_library();
	bool ok = true;

	if (getauxval(AT_SYSINFO_EHDR))
		enx_paths_add(paths, ENX_STORE_VDSO);
	if (library) {
		enx_paths_add(paths, library);
		add_libraries(library, paths, &ok);
	}
	free(library);
	return ok;
}

/* The libraries are listed first, so that all can be analysed side by side. */
static bool fill_store(const struct enx_store *store, char **files,
		       bool with_libraries)
{
	enx_paths paths = { 0 };
	bool ok = true, any = false;

	for (; *files; files++) {
		enx_paths_add(&paths, *files);
		if (with_libraries)
			any |= add_libraries(*files, &paths, &ok);
	}
	if (any)
		ok &= add_companions(&paths);
	enx_obtain_ahead(store->fd, paths.items, paths.count);
	vec_for_each(path, &paths) {
		ok &= store_one(store, *path);
		free(*path);
	}
	free(paths.items);
	return ok;
}

static bool store_all(const struct options *options, char **files)
{
	char *usual = enx_store_default();
	struct enx_store store = { options->store ?: usual, -1, false, false };
	bool ok;

	if (!store.path)
		enx_complain("no store",
			     "set HOME or ENX_STORE, or use --store");
	ok = store.path && enx_obtain_open(&store) &&
	     fill_store(&store, files, !options->no_deps);
	free(usual);
	return ok;
}

static const char *check_options(const struct options *options, int files)
{
	if (options->dump && (options->emit || options->store))
		return "--dump goes with neither --emit nor --store";
	if (options->optional_store && !options->emit)
		return "--optional-store goes only with --emit";
	if (options->ahead && (!options->store || options->emit))
		return "--ahead needs --store, and does not go with --emit";
	if (options->store && !*options->store)
		return "--store needs a directory";
	if (!files)
		return "no file is named";
	if ((options->dump || options->emit) && files > 1)
		return "--dump and --emit take one file";
	return NULL;
}

/* Returns -1 to go on, or else the exit status. */
static int parse(int argc, char **argv, struct options *options)
{
	const struct option known[] = {
		{ "store", required_argument, NULL, 's' },
		{ "no-deps", no_argument, &options->no_deps, 1 },
		{ "dump", no_argument, &options->dump, 1 },
		{ "emit", no_argument, &options->emit, 1 },
		{ "optional-store", no_argument, &options->optional_store, 1 },
		{ "ahead", no_argument, &options->ahead, 1 },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	const char *error;
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		if (option == 's')
			options->store = optarg;
		else if (option == 'h')
			return fputs(usage, stdout) < 0;
		else if (option == 'V')
			return printf("enx-disasm, map version %d\n",
				      ENX_MAP_VERSION) < 0;
		else if (option)
			return EXIT_USAGE;
	}
	error = check_options(options, argc - optind);
	if (!error)
		return -1;
	enx_complain(error, "try --help");
	return EXIT_USAGE;
}

static void on_bus_error(int signal)
{
	static const char line[] =
		"enx-disasm: a file was cut short, or failed, while it was being read\n";

	(void)signal;
	(void)!write(STDERR_FILENO, line, sizeof(line) - 1);
	_exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	struct options options = { 0 };
	int status;

	enx_tool_name = "enx-disasm";
	status = parse(argc, argv, &options);
	if (status >= 0)
		return status;
	/* A map opened as a closed stderr would get messages in it. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) < 0)
			return EXIT_FAILURE;
	signal(SIGBUS, on_bus_error);
	signal(SIGXFSZ, SIG_IGN);

	if (options.dump)
		return !dump(argv[optind]);
	if (options.emit)
		return !emit(&options, argv[optind]);
	if (!options.ahead)
		return !store_all(&options, argv + optind);
	work_ahead(options.store, argv + optind, argc - optind);
	return EXIT_SUCCESS;
}
