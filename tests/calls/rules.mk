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

SEALED_gcc := $(CC) -O2
SEALED_fixed := $(CC) -O2 -fno-pie -no-pie
SEALED_clang := clang -O2 -fno-plt -fuse-ld=lld
SEALED_gold := $(CC) -O0 -fno-pie -no-pie -fuse-ld=gold -masm=intel
SEALED_lld := clang -O2 -fno-pie -no-pie -fuse-ld=lld

TEST_PROGRAMS += $(addprefix $(CALLS)/,values values-stripped built/daemon rebuilt/daemon \
	sealed-gcc sealed-fixed sealed-clang sealed-gold sealed-lld)

$(CALLS)/values $(CALLS)/values-stripped: tests/calls/values.c
	@mkdir -p $(@D)
	$(CC) -O2 $(CALLS_FLAGS) $(if $(findstring stripped,$@),-s) -o $@ $<

$(CALLS)/built/daemon $(CALLS)/rebuilt/daemon: tests/calls/rebuilt.c
	@mkdir -p $(@D)
	$(CC) -O2 $(CALLS_FLAGS) $(if $(findstring /rebuilt/,$@),-DREBUILT) -o $@ $<

$(CALLS)/sealed-%: tests/calls/sealed.c include/enx/seal.h
	@mkdir -p $(@D)
	$(SEALED_$*) $(CALLS_FLAGS) -o $@ $<

TEST_PROGRAMS += $(CALLS)/no-lookups

$(CALLS)/no-lookups: tests/calls/no-lookups.c
	@mkdir -p $(@D)
	$(CC) -O2 $(CALLS_FLAGS) -o $@ $<

TYPED_O2 := $(CC) -O2 -g
TYPED_O0 := $(CC) -O0 -g
TYPED_fixed := $(CC) -O2 -gdwarf-4 -gz -fno-pie -no-pie
TYPED_clang := clang -O2 -g
TYPED_lines := $(CC) -O2 -g1
VIRTUAL_O2 := $(CXX) -O2
VIRTUAL_O0 := $(CXX) -O0
VIRTUAL_clang := clang++ -O2

TEST_PROGRAMS += $(addprefix $(CALLS)/,typed-O2 typed-O0 typed-fixed typed-clang typed-lines \
	stripped-O2 stripped-clang virtual-O2 virtual-O0 virtual-clang)

$(CALLS)/typed-%: tests/calls/typed.c tests/calls/place.h
	@mkdir -p $(@D)
	$(TYPED_$*) $(CALLS_FLAGS) -Wl,--build-id -o $@ $<

$(CALLS)/stripped-%: $(CALLS)/typed-%
	strip -o $@ $<

$(CALLS)/virtual-%: tests/calls/virtual.cc
	@mkdir -p $(@D)
	$(VIRTUAL_$*) -Wall -Wextra -Werror -Wno-overloaded-virtual -s -o $@ $<

TEST_PROGRAMS += $(CALLS)/built/typed-daemon $(CALLS)/rebuilt/typed-daemon

$(CALLS)/built/typed-daemon $(CALLS)/rebuilt/typed-daemon: tests/calls/rebuilt.c
	@mkdir -p $(@D)
	$(CC) -O2 -g $(CALLS_FLAGS) $(if $(findstring /rebuilt/,$@),-DREBUILT) -o $@ $<

TEST_PROGRAMS += $(CALLS)/surface

$(CALLS)/surface: tests/calls/surface.c
	@mkdir -p $(@D)
	$(CC) -O1 -g $(CALLS_FLAGS) -o $@ $<
