USER_TESTS := $(B)/tests/user

TEST_PROGRAMS += $(addprefix $(USER_TESTS)/,cases deny)

$(USER_TESTS)/%: tests/user/%.c tests/awkward/probe.h tests/awkward/case.h
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) -O2 -g -fno-optimize-sibling-calls -o $@ $<
