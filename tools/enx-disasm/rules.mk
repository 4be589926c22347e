# The analysis proper works on memory alone; tests and the fuzzer link it too.
DISASM_COMMAND := $(addprefix tools/enx-disasm/,main.c input.c store.c deps.c dump.c)
DISASM_ANALYSIS := $(filter-out $(DISASM_COMMAND),$(wildcard tools/enx-disasm/*.c))
DISASM_ANALYSIS_OBJS := $(DISASM_ANALYSIS:tools/%.c=$(B)/obj/%.o) $(B)/obj/enx-disasm/map.o
DISASM_LIBS := -ldw -lelf -lZydis

PRODUCTS += $(B)/enx-disasm

$(B)/enx-disasm: $(DISASM_COMMAND:tools/%.c=$(B)/obj/%.o) $(DISASM_ANALYSIS_OBJS) $(TOOLS_COMMON)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $^ $(DISASM_LIBS)
	mv $@.new $@

$(B)/obj/enx-disasm/%.o: tools/enx-disasm/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(B)/obj/enx-disasm/map.o: libenx/map.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<
