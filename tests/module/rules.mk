BARE := $(B)/obj/module/bare.o $(B)/obj/module/sites.o
TEST_PROGRAMS += $(addprefix $(B)/tests/module/,abi churn random reload)

$(B)/tests/module/abi $(B)/tests/module/random: $(BARE)

$(B)/obj/module/%.o: tests/module/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(B)/obj/module/%.o: tests/module/%.S
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(addprefix $(B)/tests/module/,abi churn random reload): $(B)/tests/module/%: $(B)/obj/module/%.o
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -pthread -Wl,-z,now -o $@ $^
