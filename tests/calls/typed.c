// SPDX-License-Identifier: MIT
/*
 * Usage: MARKER=PATH typed CASE [PLACE]
 * Each case makes the marker through a pointer. With PLACE, the pointer is
 * first swapped for that. Some call through a cast, as C programs do.
 */
#include <fcntl.h>
#include <unistd.h>

#include "place.h"

/* The function's last call is then no jump. */
#define STAY() __asm__ volatile("")
#define HANDLER static NOINLINE __attribute__((used))
#define AS(type, function) ((type)(void (*)(void))(function))

struct request {
	const char *path;
	void (*handle)(struct request *request);
	struct account *account;
};

struct upload {
	struct request request;
	long size;
};

struct account {
	const char *home;
	void (*change)(struct account *account);
};

struct method {
	void (*any)(void);
	union {
		void (*for_request)(struct request *request);
		void (*for_account)(struct account *account);
	};
};

static const char *marker;
static char *goal;
static volatile int mode = 0700, zero;

static NOINLINE void mark(const char *path, int more)
{
	close(open(path, O_WRONLY | O_CREAT, mode | more));
	STAY();
}

#define MARKS(name, more, ...)         \
	HANDLER void name(__VA_ARGS__) \
	{                              \
		mark(marker, more);    \
		STAY();                \
	}
#define UNUSED __attribute__((unused))

MARKS(serve, 1, UNUSED struct request *request)
MARKS(serve_other, 2, UNUSED struct request *request)
MARKS(serve_anything, 3, UNUSED void *data)
MARKS(serve_upload, 4, UNUSED struct upload *upload)
MARKS(serve_blindly, 5, void)
MARKS(serve_with, 6, UNUSED struct request *request, UNUSED int flags,
      UNUSED const char *why)
MARKS(change_account, 7, UNUSED struct account *account)
MARKS(administer, 8, UNUSED struct method *method)
MARKS(set_level, 9, UNUSED int level)
MARKS(set_name, 10, UNUSED char **name)

HANDLER void pass_on(struct request *request)
{
	request->account->change(request->account);
}

HANDLER void jump_on(struct request *request)
{
	change_account(request->account);
}

/* Other parts of the program call these through pointers. */
void (*volatile others[])(void) = { AS(void (*)(void), serve_other),
				    AS(void (*)(void), administer),
				    AS(void (*)(void), set_level),
				    AS(void (*)(void), set_name) };

static NOINLINE void dispatch(struct request *request)
{
	request->handle(request);
	STAY();
}

static NOINLINE void dispatch_with(struct request *request)
{
	AS(__typeof__(&serve_with), request->handle)(request, mode, marker);
	STAY();
}

static NOINLINE void invoke(struct method *method, struct account *account)
{
	(method->any ? AS(void (*)(struct account *), method->any) :
		       method->for_account)(account);
	STAY();
}

static void run(void (*handle)(struct request *request),
		void (*how)(struct request *request))
{
	struct account account = { marker, change_account };
	struct upload upload = { { marker, handle, &account }, 0 };

	if (goal)
		memcpy(&upload.request.handle, &goal, sizeof(goal));
	how(&upload.request);
	STAY();
}

/* As an overflow of its frame would, it changes the caller's saved pointer. */
void swap_saved(const void *from, const void *to);
__asm__(".text\n"
	"swap_saved:\n"
	".cfi_startproc\n"
	".irp reg, rbx, rbp, r12, r13, r14, r15\n"
	"	cmp %rdi, %\\reg\n"
	"	cmove %rsi, %\\reg\n"
	".endr\n"
	"	ret\n"
	".cfi_endproc\n");

static const struct command {
	const char *name;
	void (*handle)(struct request *request);
} commands[] = { { "serve", serve },
		 { "anything", AS(__typeof__(&serve), serve_anything) },
		 { "again", serve },
		 { "jump", jump_on } },
  spare = { "spare", serve };

static inline __attribute__((always_inline)) void
call_after_swap(__typeof__(&serve) handle)
{
	__asm__ volatile("" : "+r"(handle));
	swap_saved(handle, goal ?: (char *)handle);
	handle(NULL);
	STAY();
}

static NOINLINE void by_test(unsigned int number)
{
	if (number < COUNT(commands))
		call_after_swap(commands[number].handle);
}

static NOINLINE void by_mask(unsigned int number)
{
	call_after_swap(commands[number & 1].handle);
}

static NOINLINE void by_choice(unsigned int number)
{
	const struct command *command = number ? &commands[1] : &spare;

	__asm__ volatile("" : "+r"(command));
	call_after_swap(command->handle);
}

int main(int argc, char **argv)
{
	struct method methods[] = {
		{ .any = AS(void (*)(void), change_account) },
		{ .for_account = change_account },
	};
	const struct {
		const char *name;
		void (*handle)(struct request *request);
		void (*how)(struct request *request);
	} requests[] = {
		{ "plain", serve, dispatch },
		{ "void", AS(__typeof__(&serve), serve_anything), dispatch },
		{ "derived", AS(__typeof__(&serve), serve_upload), dispatch },
		{ "fewer", AS(__typeof__(&serve), serve_blindly), dispatch },
		{ "more", AS(__typeof__(&serve), serve_with), dispatch_with },
		{ "tail_pointer", pass_on, dispatch },
		{ "tail", jump_on, dispatch },
	};

	marker = getenv("MARKER");
	CHECK(marker && argc > 1);
	goal = argc > 2 ? find_place(argv[2]) : NULL;
	for (size_t i = 0; i < COUNT(requests); i++)
		if (!strcmp(argv[1], requests[i].name))
			run(requests[i].handle, requests[i].how);
	if (!strcmp(argv[1], "generic") || !strcmp(argv[1], "union"))
		invoke(&methods[*argv[1] == 'u'], NULL);
	if (!strcmp(argv[1], "tested"))
		by_test(zero);
	if (!strcmp(argv[1], "masked"))
		by_mask(zero);
	if (!strcmp(argv[1], "chosen"))
		by_choice(zero);
	return 0;
}
