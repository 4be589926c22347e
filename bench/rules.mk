.PHONY: bench

BENCH := $(B)/bench

bench:
	@scripts/deps test
	@+$(SUBMAKE) all guest-root kmod-all $(BENCH)/calls $(BENCH)/libenx.so KERNELS=6.12 ROOT=full
	@PYTHONPATH=tests $(PYTHON) -B bench/measure.py
	@PYTHONPATH=tests:tests/compat $(PYTHON) -B bench/precision.py
	@PYTHONPATH=tests:tests/compat $(PYTHON) -B bench/order.py

$(BENCH)/libenx.so: bench/precision.c $(B)/libenx.so
	@mkdir -p $(@D)
	ln -sf ../enx-disasm $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(CFLAGS) $(LIBENX_FLAGS) -shared -nostartfiles -o $@ $< \
		$(LIBENX_OBJECTS) $(LIBENX_LINK) -Wl,--wrap=enx_walk,--wrap=enx_arguments_lead_to

$(BENCH)/libframes.so: bench/library.c bench/frames.h
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) -O2 -fPIC -shared -o $@ $<

$(BENCH)/calls: bench/calls.c bench/frames.h $(BENCH)/libframes.so
	$(CC) $(CPPFLAGS) $(WARN) -O2 -o $@ $< -L$(@D) -lframes -lseccomp -Wl,-rpath,'$$ORIGIN'
