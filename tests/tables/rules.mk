TABLES := $(B)/tests/tables
TABLES_CC = $(CC) $(CPPFLAGS) $(WARN) -O2

NUMBERS_O0 := $(CC) -O0
NUMBERS_O2 := $(CC) -O2
NUMBERS_Os := $(CC) -Os -fno-plt
NUMBERS_fixed := $(CC) -O2 -fno-pie -no-pie
NUMBERS_large := $(CC) -O2 -mcmodel=large
NUMBERS_retpoline := $(CC) -O2 -mindirect-branch=thunk -fcf-protection=none -fno-plt
NUMBERS_clang := clang -O2
NUMBERS_BUILDS := O0 O2 Os fixed large retpoline clang

TEST_PROGRAMS += $(addprefix $(TABLES)/,narrow narrow-looking narrow-computing plugin.so bare.so \
	broken.so numbers-static $(NUMBERS_BUILDS:%=numbers-%))

NARROW_narrow-looking := -DLOOKING
NARROW_narrow-computing := -DCOMPUTING

$(addprefix $(TABLES)/,narrow narrow-looking narrow-computing): tests/tables/narrow.c
	@mkdir -p $(@D)
	$(TABLES_CC) $(NARROW_$(@F)) -o $@ $<

PLUGIN_bare := -DBARE -nostartfiles
PLUGIN_broken := -DBROKEN

$(addprefix $(TABLES)/,plugin.so bare.so broken.so): $(TABLES)/%.so: tests/tables/plugin.c
	@mkdir -p $(@D)
	$(TABLES_CC) $(PLUGIN_$*) -fPIC -shared -o $@ $<

$(TABLES)/libforward.so: tests/tables/forward.c
	@mkdir -p $(@D)
	$(TABLES_CC) -fPIC -shared -o $@ $<

$(TABLES)/numbers-static: tests/tables/numbers.c tests/tables/forward.c
	@mkdir -p $(@D)
	$(TABLES_CC) -static -o $@ $^ -lseccomp

$(TABLES)/numbers-%: tests/tables/numbers.c $(TABLES)/libforward.so
	$(NUMBERS_$*) $(CPPFLAGS) $(WARN) -o $@ $< -L$(@D) -lforward -lseccomp -Wl,-rpath,'$$ORIGIN'
