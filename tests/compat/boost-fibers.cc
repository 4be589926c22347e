// SPDX-License-Identifier: MIT
// Counts the words of its input with boost.context: each line gets a fiber,
// which passes it through a file. Some are unwound before they have finished.
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

using boost::context::fiber;

namespace
{
unsigned words;

void append(const char *path, const std::string &text)
{
	std::ofstream(path, std::ios::app) << text << '\n';
}

struct Farewell {
	~Farewell()
	{
		append("ended", "fiber");
	}
};

fiber count(const std::string &line, fiber &&caller)
{
	const Farewell farewell;
	std::string word;

	std::ofstream("line") << line;
	for (std::ifstream file("line"); file >> word; words++)
		// The function runs on top of the caller's frames.
		caller = std::move(caller).resume_with([&](fiber &&self) {
			append("words", word);
			return std::move(self);
		});
	return std::move(caller);
}
} // namespace

int main()
{
	std::vector<fiber> fibers;

	for (std::string line; std::getline(std::cin, line);) {
		fibers.emplace_back(std::allocator_arg,
				    boost::context::protected_fixedsize_stack(),
				    [line](fiber &&caller) {
					    return count(line,
							 std::move(caller));
				    });
		fibers.back() = std::move(fibers.back()).resume();
	}
	for (int round = 0; round < 3; round++)
		for (fiber &each : fibers)
			if (each)
				each = std::move(each).resume();
	fibers.clear();
	std::cout << words << " words\n";
}
