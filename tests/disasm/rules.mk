DISASM_TESTS := $(B)/tests/disasm
DISASM_SAMPLE := $(B)/obj/tests-disasm/sample.o $(DISASM_ANALYSIS_OBJS)

UNIT_TESTS += $(DISASM_TESTS)/analysis
TEST_PROGRAMS += $(addprefix $(DISASM_TESTS)/,blind mutate stepper.so tour-optimised tour-plain)

$(B)/obj/tests-disasm/%.o: tests/disasm/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(addprefix $(DISASM_TESTS)/,analysis blind mutate): $(DISASM_TESTS)/%: \
		$(B)/obj/tests-disasm/%.o $(DISASM_SAMPLE) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(DISASM_LIBS) -lcmocka

$(DISASM_TESTS)/analysis: $(DISASM_TESTS)/analysis-shapes.so

$(DISASM_TESTS)/analysis-shapes.so: tests/disasm/shapes.S
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -Wl,-e,start,-z,noseparate-code,-z,norelro -o $@ $<

$(DISASM_TESTS)/stepper.so: tests/disasm/stepper.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) -O2 -fPIC -shared -mno-red-zone -Wl,-z,now -o $@ $<

TOUR_optimised := -O2 -D_FORTIFY_SOURCE=2 -fcf-protection
TOUR_plain := -O0 -no-pie

$(DISASM_TESTS)/tour-%: tests/disasm/tour.cc
	@mkdir -p $(@D)
	$(CXX) -Wall -Wextra -Werror -mno-red-zone $(TOUR_$*) -o $@ $<

# Built by the test that runs it.
$(DISASM_TESTS)/fuzz: tests/disasm/fuzz.c tests/disasm/sample.c $(DISASM_ANALYSIS) \
		$(wildcard tools/enx-disasm/*.h tools/enx-disasm/*/*.h include/enx/*.h) \
		$(B)/tests/unit/fuzzed-core.a
	@mkdir -p $(@D)
	$(FUZZ_CC) -fsanitize=fuzzer -o $@ $(filter-out %.h,$^) $(DISASM_LIBS)
