CORE_PROGRAMS := $(patsubst %.c,$(B)/%,$(wildcard tests/core/*.c))
TEST_PROGRAMS += $(CORE_PROGRAMS)

$(B)/tests/core/%: tests/core/%.c
	@mkdir -p $(@D) $(B)/obj/tests-core
	$(COMPILE) -MF $(B)/obj/tests-core/$*.d -fno-omit-frame-pointer $(LDFLAGS) -o $@ $<
