# The analysis proper works on memory alone; tests and the fuzzer link it too.
DISASM_COMMAND := $(addprefix tools/enx-disasm/,main.c obtain.c output/dump.c output/claim.c output/warm.c)
DISASM_ANALYSIS := tools/common/vec.c tools/common/debug-file.c \
	$(filter-out $(DISASM_COMMAND),$(wildcard tools/enx-disasm/*.c tools/enx-disasm/*/*.c))
DISASM_ANALYSIS_OBJS := $(DISASM_ANALYSIS:%.c=$(B)/obj/%.o)
DISASM_LIBS := -ldw -lelf -lZydis

PRODUCTS += $(B)/enx-disasm

$(B)/enx-disasm: $(DISASM_COMMAND:%.c=$(B)/obj/%.o) $(DISASM_ANALYSIS_OBJS) $(TOOLS_COMMON) $(CORE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $^ $(DISASM_LIBS)
	mv $@.new $@
