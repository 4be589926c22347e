PLATFORM := $(B)/tests/platforms
PLATFORM_CC = $(CC) $(CPPFLAGS) $(WARN) -O2 -g -fno-optimize-sibling-calls

TEST_PROGRAMS += $(addprefix $(PLATFORM)/,cancel empty newer probed shadow strange.so)

$(PLATFORM)/%.so: tests/platforms/%.c
	@mkdir -p $(@D)
	$(PLATFORM_CC) -shared -fPIC -o $@ $<

$(PLATFORM)/%: tests/platforms/%.c tests/awkward/probe.h tests/awkward/case.h
	@mkdir -p $(@D)
	$(PLATFORM_CC) -o $@ $<
