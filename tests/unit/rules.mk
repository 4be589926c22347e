UNIT := $(B)/tests/unit
WALKER := $(addprefix libenx/,walk.c trace.c edge.c space.c map.c unwind.c cfi.c linker.c \
	arguments.c order.c floor.c)
WALKER_HEADERS := $(wildcard libenx/*.h include/enx/*.h) tests/unit/world.h
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

UNIT_TESTS += $(UNIT)/map $(UNIT)/walk
TEST_PROGRAMS += $(UNIT)/fuzz-map $(UNIT)/fuzz-walk $(UNIT)/libenx.so $(UNIT)/shortcuts/libenx.so

$(UNIT)/map $(UNIT)/walk: $(UNIT)/%: tests/unit/%.c tests/unit/world.c $(WALKER) $(WALKER_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(SANITIZE) -o $@ $(filter %.c,$^) -lcmocka

$(UNIT)/fuzz-%: tests/unit/fuzz-%.c tests/unit/world.c $(WALKER) $(WALKER_HEADERS) \
		$(filter-out %/map.o,$(DISASM_SAMPLE))
	@mkdir -p $(@D)
	clang $(CPPFLAGS) -std=gnu11 $(SANITIZE) -fsanitize=fuzzer -o $@ \
		$(filter %.c %.o,$^) $(DISASM_LIBS)

$(UNIT)/libenx.so: tests/unit/compare.c $(B)/libenx.so
	@mkdir -p $(@D)
	ln -sf ../../enx-disasm $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) -fPIC -ftls-model=initial-exec -shared -nostartfiles \
		-o $@ $< $(LIBENX_OBJECTS) $(LIBENX_LINK) -Wl,--wrap=enx_walk -lunwind

$(UNIT)/shortcuts/libenx.so: tests/unit/shortcuts.c $(B)/libenx.so
	@mkdir -p $(@D)
	ln -sf ../../../enx-disasm $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) $(LIBENX_FLAGS) -shared -nostartfiles -o $@ $< \
		$(LIBENX_OBJECTS) $(LIBENX_LINK) -Wl,--wrap=enx_walk,--wrap=enx_full_walk
