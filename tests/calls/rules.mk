CALLS := $(B)/tests/calls
CALLS_FLAGS = $(CPPFLAGS) $(WARN) -U_FORTIFY_SOURCE -Wl,-z,now

SITES_O0 := $(CC) -O0
SITES_O2 := $(CC) -O2
SITES_Os := $(CC) -Os -fno-plt
SITES_fixed := $(CC) -O2 -fno-pie -no-pie
SITES_clang := clang -O2

TEST_PROGRAMS += $(addprefix $(CALLS)/,pointers pointers-fixed shim.so sites-O0 sites-O2 sites-Os \
	sites-fixed sites-clang)

$(CALLS)/sites-%: tests/calls/sites.c tests/calls/place.h
	@mkdir -p $(@D)
	$(SITES_$*) $(CALLS_FLAGS) -s -o $@ $<

$(CALLS)/pointers: tests/calls/pointers.c tests/calls/place.h
	@mkdir -p $(@D)
	$(CC) -O2 -fno-plt $(CALLS_FLAGS) -Wl,--export-dynamic-symbol=only_called -o $@ $<

$(CALLS)/pointers-fixed: tests/calls/pointers.c tests/calls/place.h
	@mkdir -p $(@D)
	$(CC) -O2 -fno-pie -no-pie $(CALLS_FLAGS) -o $@ $<

$(CALLS)/shim.so: tests/calls/shim.c
	@mkdir -p $(@D)
	$(CC) -O2 $(CALLS_FLAGS) -fPIC -shared -o $@ $<
