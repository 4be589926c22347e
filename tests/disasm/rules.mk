DISASM_TESTS := $(B)/tests/disasm
DISASM_SAMPLE := $(B)/obj/tests-disasm/sample.o $(DISASM_ANALYSIS_OBJS)

TEST_PROGRAMS += $(addprefix $(DISASM_TESTS)/,blind stepper.so tour-optimised tour-plain)

$(B)/obj/tests-disasm/%.o: tests/disasm/%.c
	@mkdir -p $(@D)
	$(COMPILE) -Itools/enx-disasm -c -o $@ $<

$(DISASM_TESTS)/blind: $(B)/obj/tests-disasm/blind.o $(DISASM_SAMPLE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(DISASM_LIBS)

$(DISASM_TESTS)/stepper.so: tests/disasm/stepper.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) -O2 -fPIC -shared -mno-red-zone -Wl,-z,now -o $@ $<

TOUR_optimised := -O2 -D_FORTIFY_SOURCE=2 -fcf-protection
TOUR_plain := -O0 -no-pie

$(DISASM_TESTS)/tour-%: tests/disasm/tour.cc
	@mkdir -p $(@D)
	$(CXX) -Wall -Wextra -Werror $(TOUR_$*) -o $@ $<
