# The cases depend on how they are built, so CFLAGS does not apply.
AWKWARD := $(B)/tests/awkward
AWKWARD_OBJ := $(B)/obj/awkward
AWKWARD_CC = $(CC) $(CPPFLAGS) $(WARN) -O2 -g -U_FORTIFY_SOURCE
AWKWARD_HEADERS := tests/awkward/case.h tests/awkward/probe.h
AWKWARD_SHARED := $(addprefix $(AWKWARD_OBJ)/,protection.c.o stepper.c.o trap-flag.S.o)
AWKWARD_CASES := $(patsubst tests/awkward/cases/%,$(AWKWARD_OBJ)/%.o, \
	$(wildcard tests/awkward/cases/*.[cS]))

$(AWKWARD_OBJ)/%.o: tests/awkward/%
	@mkdir -p $(@D)
	$(AWKWARD_CC) -fPIE -fcf-protection -MMD -MP -c -o $@ $<

$(AWKWARD_OBJ)/%.o: tests/awkward/cases/%
	@mkdir -p $(@D)
	$(AWKWARD_CC) -fPIE -MMD -MP -c -o $@ $<

$(AWKWARD)/awkward: $(AWKWARD_CASES) $(AWKWARD_SHARED)
	@mkdir -p $(@D)
	$(CC) -pie -Wl,-z,lazy,-rpath,'$$ORIGIN' -o $@ $^

$(AWKWARD)/exceptions: tests/awkward/exceptions.cc $(AWKWARD_HEADERS) $(AWKWARD_SHARED)
	@mkdir -p $(@D)
	$(CXX) -Wall -Wextra -Werror -O2 -g -o $@ $< $(AWKWARD_SHARED)

# One plugin, built in each of these ways.
awkward_plugin_plugin := -Wl,-rpath,'$$ORIGIN/nested'
awkward_plugin_other := -O0 -DNUMBER=2
awkward_plugin_nested/inner := -Os
awkward_plugin_no-build-id := -Wl,--build-id=none
awkward_plugin_no-start-files := -nostartfiles
awkward_plugin_no-unwind-data := -g0 -s -fno-asynchronous-unwind-tables
awkward_plugin_resolver := -DRESOLVER
awkward_plugin_text-relocations := -DTEXT_RELOCATIONS -Wl,-z,notext
awkward_plugin_tls-descriptors := -mtls-dialect=gnu2
awkward_plugin_executable-stack := -Wl,-z,execstack
awkward_plugin_undefined-symbol := -DUNDEFINED_SYMBOL
AWKWARD_PLUGINS := $(patsubst awkward_plugin_%,$(AWKWARD)/%.so,$(filter awkward_plugin_%,$(.VARIABLES)))

$(AWKWARD_PLUGINS): $(AWKWARD)/%.so: tests/awkward/libraries/plugin.c $(AWKWARD_HEADERS)
	@mkdir -p $(@D)
	$(AWKWARD_CC) -shared -fPIC -Wl,-z,lazy $(awkward_plugin_$*) -o $@ $<

awkward_library_allocator := -fno-builtin -Wl,-z,now,-Bsymbolic
awkward_library_early := -Wl,-z,initfirst
awkward_library_wide := $(patsubst %,$(B)/obj/libenx/%.o,glibc/early.c glibc/symbols.c base/sys.S)
AWKWARD_LIBRARIES := $(patsubst %,$(AWKWARD)/%.so,allocator audit early spy wide)

$(AWKWARD)/wide.so: $(awkward_library_wide)

$(AWKWARD_LIBRARIES): $(AWKWARD)/%.so: tests/awkward/libraries/%.c $(AWKWARD_HEADERS)
	@mkdir -p $(@D)
	$(AWKWARD_CC) -shared -fPIC $(awkward_library_$*) -o $@ $<

# shapes/COMPILER-OPTION-LINKER/ holds a program and its library.
shape_O0 := -O0
shape_O2 := -O2
shape_Os := -Os
shape_lto := -O2 -flto
shape_noplt := -O2 -fno-plt
shape_cet := -O2 -fcf-protection
shape_nopie := -O2
shape_now := -O3 -Wl,-z,now
shape_bare := -O2 -s -fno-asynchronous-unwind-tables
shape_hardened := -O2 -fstack-protector-all -fstack-clash-protection -D_FORTIFY_SOURCE=2
shape_thunks = -O2 $(if $(filter gcc,$(SHAPE)),-mindirect-branch=thunk,-mretpoline)
shape_cet-bfd := -Wl,-z,ibtplt
SHAPES := $(foreach compiler,gcc clang, \
	$(foreach option,O0 O2 Os lto noplt cet nopie now, \
		$(foreach linker,bfd gold lld,$(compiler)-$(option)-$(linker))) \
	$(patsubst %,$(compiler)-%-bfd,bare hardened thunks))
# lld cannot read gcc's intermediate code.
SHAPES := $(filter-out gcc-lto-lld,$(SHAPES))

SHAPE = $(subst -, ,$*)
SHAPE_CC = $(word 1,$(SHAPE)) $(CPPFLAGS) $(WARN) -fuse-ld=$(word 3,$(SHAPE)) -Wl,-z,lazy \
	$(shape_$(word 2,$(SHAPE))) $(shape_$(word 2,$(SHAPE))-$(word 3,$(SHAPE)))

$(AWKWARD)/shapes/%/shapes: $(wildcard tests/awkward/shapes/*) $(AWKWARD_HEADERS) $(AWKWARD_SHARED)
	@mkdir -p $(@D)
	$(SHAPE_CC) -shared -fPIC -o $(@D)/libshapes.so tests/awkward/shapes/library.c
	$(SHAPE_CC) $(if $(filter nopie,$(SHAPE)),-fno-pie -no-pie,-fPIE -pie) -o $@ \
		tests/awkward/shapes/program.c $(AWKWARD_SHARED) -L$(@D) -lshapes -Wl,-rpath,'$$ORIGIN'

AWKWARD_PROGRAMS := $(AWKWARD)/awkward $(AWKWARD)/exceptions $(AWKWARD_PLUGINS) \
	$(AWKWARD_LIBRARIES) $(SHAPES:%=$(AWKWARD)/shapes/%/shapes)
TEST_PROGRAMS += $(AWKWARD_PROGRAMS)

.PHONY: awkward-programs
awkward-programs: $(AWKWARD_PROGRAMS)
