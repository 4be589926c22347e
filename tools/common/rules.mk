TOOLS_COMMON := $(B)/obj/common/message.o

$(B)/obj/common/%.o: tools/common/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<
