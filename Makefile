PREFIX ?= /usr
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g

B := build
WARN := -std=gnu11 -Wall -Wextra -Werror
override CPPFLAGS += -I. -Iinclude -D_GNU_SOURCE
COMPILE = $(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) -MMD -MP

.DELETE_ON_ERROR:
.PHONY: all test-programs clean

all:

-include core/rules.mk libenx/rules.mk kmod/rules.mk $(sort $(wildcard tools/*/rules.mk)) tests/*/rules.mk bench/rules.mk \
	scripts/rules.mk system/rules.mk

all: $(PRODUCTS)

test-programs: all $(TEST_PROGRAMS) $(UNIT_TESTS)

clean:
	rm -rf $(B)

-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
