TOOLS_COMMON := $(patsubst %.c,$(B)/obj/%.o,$(wildcard tools/common/*.c))

$(B)/obj/tools/%.o: tools/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(TOOL_FLAGS) -c -o $@ $<
