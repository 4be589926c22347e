BARE := $(B)/obj/module/bare.o $(B)/obj/module/sites.o
MODULE_CLIENTS := $(addprefix $(B)/tests/module/,abi limits random seals fastpath late-seal)
MODULE_PROGRAMS := $(MODULE_CLIENTS) $(addprefix $(B)/tests/module/,churn reload)
TEST_PROGRAMS += $(MODULE_PROGRAMS)

$(MODULE_CLIENTS): $(BARE)

$(B)/obj/module/%.o: tests/module/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(B)/obj/module/%.o: tests/module/%.S
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(MODULE_PROGRAMS): $(B)/tests/module/%: $(B)/obj/module/%.o
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -pthread -Wl,-z,now -o $@ $^
