UNIT := $(B)/tests/unit
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

SANITIZED_CORE := $(UNIT)/sanitized-core.a
FUZZED_CORE := $(UNIT)/fuzzed-core.a
FUZZ_CC = clang $(CPPFLAGS) -std=gnu11 $(SANITIZE)

$(eval $(call core-archive,$(SANITIZED_CORE),$(B)/obj/sanitized-core,$$(COMPILE) $$(SANITIZE)))
$(eval $(call core-archive,$(FUZZED_CORE),$(B)/obj/fuzzed-core,$$(FUZZ_CC) -MMD -MP -fsanitize=fuzzer-no-link))

UNIT_TESTS += $(UNIT)/map $(UNIT)/walk
TEST_PROGRAMS += $(UNIT)/fuzz-map $(UNIT)/fuzz-walk $(UNIT)/libenx.so $(UNIT)/fastpaths/libenx.so

$(UNIT)/map $(UNIT)/walk: $(UNIT)/%: tests/unit/%.c tests/unit/world.c tests/unit/world.h \
		$(SANITIZED_CORE)
	$(CC) $(CPPFLAGS) $(WARN) $(SANITIZE) -o $@ $(filter-out %.h,$^) -lcmocka

$(UNIT)/fuzz-%: tests/unit/fuzz-%.c tests/unit/world.c tests/unit/world.h $(DISASM_SAMPLE) \
		$(FUZZED_CORE)
	$(FUZZ_CC) -fsanitize=fuzzer -o $@ $(filter-out %.h,$^) $(DISASM_LIBS)

$(UNIT)/libenx.so: tests/unit/compare.c $(B)/libenx.so
	@mkdir -p $(@D)
	ln -sf ../../enx-disasm $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) -fPIC -ftls-model=initial-exec -shared -nostartfiles \
		-o $@ $< $(LIBENX_OBJECTS) $(LIBENX_LINK) -Wl,--wrap=enx_walk -lunwind

$(UNIT)/fastpaths/libenx.so: tests/unit/fastpaths.c $(B)/libenx.so
	@mkdir -p $(@D)
	ln -sf ../../../enx-disasm $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) $(LIBENX_FLAGS) -shared -nostartfiles -o $@ $< \
		$(LIBENX_OBJECTS) $(LIBENX_LINK) -Wl,--wrap=enx_walk,--wrap=enx_full_walk
