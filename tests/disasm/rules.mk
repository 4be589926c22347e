DISASM_TESTS := $(B)/tests/disasm
DISASM_SAMPLE := $(B)/obj/tests-disasm/sample.o $(DISASM_ANALYSIS_OBJS)

TEST_PROGRAMS += $(DISASM_TESTS)/blind

$(B)/obj/tests-disasm/%.o: tests/disasm/%.c
	@mkdir -p $(@D)
	$(COMPILE) -Itools/enx-disasm -c -o $@ $<

$(DISASM_TESTS)/blind: $(B)/obj/tests-disasm/blind.o $(DISASM_SAMPLE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(DISASM_LIBS)
