PRODUCTS += $(B)/enx

$(B)/enx: $(patsubst tools/%.c,$(B)/obj/%.o,$(wildcard tools/enx/*.c)) $(TOOLS_COMMON)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $^ -ldw
	mv $@.new $@

$(B)/obj/enx/%.o: tools/enx/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<
