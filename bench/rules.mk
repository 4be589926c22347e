.PHONY: bench

BENCH := $(B)/bench

bench:
	@scripts/deps test
	@+$(SUBMAKE) all guest-root kmod-all $(BENCH)/calls KERNELS=6.12
	@PYTHONPATH=tests $(PYTHON) -B bench/measure.py

$(BENCH)/libframes.so: bench/library.c bench/frames.h
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) -O2 -fPIC -shared -o $@ $<

$(BENCH)/calls: bench/calls.c bench/frames.h $(BENCH)/libframes.so
	$(CC) $(CPPFLAGS) $(WARN) -O2 -o $@ $< -L$(@D) -lframes -lseccomp -Wl,-rpath,'$$ORIGIN'
