// SPDX-License-Identifier: MIT
/*
 * Usage: MARKER=PATH virtual CASE
 * Each case makes the marker through a virtual call. `shifted` first moves the
 * object's vtable pointer, so that the call reads another slot.
 */
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>

#define NOINLINE __attribute__((noinline))
#define STAY() __asm__ volatile("")

namespace
{

NOINLINE void mark(int mode)
{
	close(open(getenv("MARKER"), O_WRONLY | O_CREAT, mode));
	STAY();
}

/* libstdc++'s methods jump between the first slots, so those are left unused.
 */
template <int count> struct Padding : Padding<count - 1> {
	virtual void pad(Padding *)
	{
		STAY();
	}
};

template <> struct Padding<0> {
};

struct Handler : Padding<16> {
	virtual void greet() = 0;
	virtual void administer() = 0;
	virtual void forward(Handler *to) = 0;
	virtual void serve() = 0;
	virtual void call_back(std::function<void()> &callback) = 0;
};

struct Log {
	virtual void open() = 0;
	virtual void rotate() = 0;
};

template <int mode> struct Server : Handler, Log {
	void greet() override
	{
		STAY();
	}
	void administer() override
	{
		mark(mode | 1);
		STAY();
	}
	void forward(Handler *to) override
	{
		to->serve();
	}
	void serve() override
	{
		mark(mode | 2);
		STAY();
	}
	void call_back(std::function<void()> &callback) override
	{
		callback();
	}
	void open() override
	{
		STAY();
	}
	void rotate() override
	{
		mark(mode | 4);
		STAY();
	}
};

/* A structure of methods, which C++ code fills as C would. */
struct File {
	const struct Methods *methods;
	Handler *handler;
};

struct Methods {
	void (*close)(File *file);
	void (*read)(File *file);
	void (*write)(File *file);
};

const Methods methods = { nullptr,
			  [](File *) {
				  mark(0700);
				  STAY();
			  },
			  [](File *file) { file->handler->serve(); } };

template <typename Type> Type hidden(Type value)
{
	volatile Type copy = value;

	return copy;
}

NOINLINE void greet(Handler *handler)
{
	handler->greet();
	STAY();
}

} // namespace

int main(int argc, char **argv)
{
	Server<0700> one;
	Server<0770> other;
	Handler *handler = hidden<Handler *>(&one);
	File own = { &methods, &other }, *file = hidden(&own);
	std::string name = argc > 1 ? argv[1] : "";

	if (name == "shifted") {
		*reinterpret_cast<char *volatile *>(handler) += sizeof(void *);
		greet(handler);
	} else if (name == "plain") {
		handler->administer();
	} else if (name == "second_base") {
		hidden<Log *>(&one)->rotate();
	} else if (name == "forwarded") {
		handler->forward(&other);
	} else if (name == "member_pointer") {
		(handler->*hidden(&Handler::serve))();
	} else if (name == "bound") {
		std::function<void()> callback = [handler] {
			handler->serve();
		};

		handler->call_back(callback);
	} else if (name == "methods") {
		file->methods->read(file);
	} else if (name == "methods_forwarded") {
		file->methods->write(file);
	}
	return 0;
}
