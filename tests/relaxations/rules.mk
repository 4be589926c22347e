# The cases depend on the shape of their own frames, so CFLAGS does not apply.
RELAX := $(B)/tests/relaxations
RELAX_CC = $(CC) $(CPPFLAGS) $(WARN) -O2 -g -U_FORTIFY_SOURCE -fno-optimize-sibling-calls
RELAX_SOURCES := $(addprefix tests/relaxations/,main.c uses.c limits.c frames.S) \
	$(addprefix tests/awkward/,stepper.c trap-flag.S)

TEST_PROGRAMS += $(addprefix $(RELAX)/,relax plugin.so broken.so sandbox.so)

$(RELAX)/relax: $(RELAX_SOURCES) tests/relaxations/relax.h tests/relaxations/filter.h
	@mkdir -p $(@D)
	$(RELAX_CC) -Wl,-z,now -o $@ $(RELAX_SOURCES)

$(RELAX)/broken.so: RELAX_FLAGS := -DBROKEN
$(RELAX)/plugin.so $(RELAX)/broken.so: tests/relaxations/plugin.c
	@mkdir -p $(@D)
	$(RELAX_CC) $(RELAX_FLAGS) -fPIC -shared -o $@ $<

$(RELAX)/sandbox.so: tests/relaxations/sandbox.c tests/relaxations/filter.h
	@mkdir -p $(@D)
	$(RELAX_CC) -fPIC -shared -o $@ $<
