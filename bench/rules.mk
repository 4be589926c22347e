.PHONY: bench bench-programs

BENCH := $(B)/bench
BENCH_COMPILE = $(CC) $(CPPFLAGS) $(WARN) -O2 -o $@ $(filter %.c,$^)

bench:
	@scripts/deps bench
	@scripts/dwarf-builds
	@+$(SUBMAKE) bench-programs guest-root kmod-all KERNELS=6.12 ROOT=full
	@PYTHONPATH=tests:tests/compat $(PYTHON) -B bench/measure.py $(BENCH_FLAGS)

bench-programs: all $(addprefix $(BENCH)/,calls unwinders crowd filtered spent libenx.so plugins plugin.so)

$(BENCH)/libenx.so: bench/precision.c $(B)/libenx.so
	@mkdir -p $(@D)
	ln -sf ../enx-disasm $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) $(LIBENX_FLAGS) -shared -nostartfiles -o $@ $< \
		$(LIBENX_OBJECTS) $(LIBENX_LINK) -Wl,--wrap=enx_walk,--wrap=enx_arguments_lead_to

$(BENCH)/libframes.so: bench/library.c bench/frames.h
	@mkdir -p $(@D)
	$(BENCH_COMPILE) -fPIC -shared

$(BENCH)/plugin.so: bench/plugin.c
	@mkdir -p $(@D)
	$(BENCH_COMPILE) -fPIC -shared

# With libgcc first, glibc's backtrace does not end up in libunwind.
$(BENCH)/unwinders: BENCH_LIBS := -Wl,--no-as-needed -lgcc_s -lunwind
$(BENCH)/calls $(BENCH)/unwinders: $(BENCH)/%: bench/%.c bench/timer.c bench/calls.h bench/clock.h \
		$(BENCH)/libframes.so
	$(BENCH_COMPILE) -L$(@D) -lframes -Wl,-rpath,'$$ORIGIN' $(BENCH_LIBS)

$(BENCH)/filtered: BENCH_LIBS := -lseccomp
$(BENCH)/crowd $(BENCH)/filtered $(BENCH)/spent $(BENCH)/plugins: $(BENCH)/%: bench/%.c bench/clock.h
	@mkdir -p $(@D)
	$(BENCH_COMPILE) $(BENCH_LIBS)
