// SPDX-License-Identifier: MIT
/* The C++ cases. Usage as for awkward. */
#include <cxxabi.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#include <atomic>
#include <fstream>
#include <future>
#include <stdexcept>

#include "probe.h"

namespace
{

struct Witness {
	const char *name;

	~Witness()
	{
		probe();
		puts(name);
	}
};

std::atomic<bool> waiting;

NOINLINE void fail()
{
	Witness witness{ "unwound" };

	throw std::runtime_error("failed");
}

void expect_failure(void (*body)())
{
	try {
		Witness witness{ "unwound further" };

		body();
	} catch (const std::runtime_error &error) {
		probe();
		puts(error.what());
	}
}

void rethrow()
{
	try {
		fail();
	} catch (...) {
		probe();
		throw;
	}
}

void throw_from_comparison()
{
	int numbers[] = { 2, 1 };

	qsort(numbers, 2, sizeof(*numbers), [](const void *, const void *) {
		fail();
		return 0;
	});
}

void *block(void *by_wrapper)
{
	Witness witness{ "cancelled" };

	try {
		waiting = true;
		if (by_wrapper)
			open("fifo", O_RDONLY);
		else
			std::ifstream("fifo").get();
	} catch (abi::__forced_unwind &) {
		probe();
		throw;
	}
	return nullptr;
}

void open_until_interrupted()
{
	struct sigaction action = {};
	sigset_t none;

	action.sa_handler = [](int) { fail(); };
	CHECK(!sigaction(SIGALRM, &action, nullptr) && !sigemptyset(&none));
	CHECK(!sigprocmask(SIG_SETMASK, &none, nullptr));
	ualarm(200000, 0);
	open("fifo", O_RDONLY);
}

} // namespace

CASE(throw_and_catch)
{
	expect_failure(fail);
	expect_failure(rethrow);
	expect_failure(throw_from_comparison);
}

CASE(throw_through_wrapper)
{
	CHECK(!mkfifo("fifo", 0600));
	expect_failure(open_until_interrupted);
}

CASE(cancel_through_wrapper)
{
	CHECK(!mkfifo("fifo", 0600));
	for (void *by_wrapper : { (void *)&waiting, (void *)nullptr }) {
		pthread_t thread;

		waiting = false;
		CHECK(!pthread_create(&thread, nullptr, block, by_wrapper));
		do
			usleep(20000);
		while (!waiting);
		CHECK(!pthread_cancel(thread) &&
		      !pthread_join(thread, nullptr));
	}
}

CASE(throw_across_threads)
{
	expect_failure([] {
		std::async(std::launch::async, [] {
			thread_local Witness witness{ "thread-local" };

			fail();
		}).get();
	});
}

CASE(terminate_handler)
{
	std::set_terminate([] {
		probe();
		print_protection();
		_exit(0);
	});
	fail();
}

CASE(step_through_exception)
{
	auto catch_one = [] {
		try {
			throw 1;
		} catch (int) {
			puts("caught");
		}
	};

	catch_one();
	start_stepping();
	catch_one();
	stop_stepping();
}

int main(int argc, char **argv)
{
	if (argc == 1)
		return list_cases();
	find_case(argv[1])->run();
	fflush(stdout);
	print_protection();
}
