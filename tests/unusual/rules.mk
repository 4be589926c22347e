# The cases depend on how they are built, so CFLAGS does not apply.
UNUSUAL := $(B)/tests/unusual
UNUSUAL_CC = $(CC) $(CPPFLAGS) $(WARN) -O2 -g -U_FORTIFY_SOURCE -fno-optimize-sibling-calls \
	-fcf-protection=none -fno-ipa-cp -fno-ipa-sra -fno-ipa-icf -fno-ipa-ra
UNUSUAL_BUILDS := $(addprefix $(UNUSUAL)/built-,large-model inline-retpoline split-stack \
	split-stack-bfd text-relocations lazy)
UNUSUAL_PROGRAMS := $(addprefix $(UNUSUAL)/,switches slices hooks ordinary)
UNUSUAL_PLUGINS := $(addprefix $(UNUSUAL)/,plugin.so relocated.so auditor.so)

TEST_PROGRAMS += $(UNUSUAL_BUILDS) $(UNUSUAL_PROGRAMS) $(UNUSUAL_PLUGINS)

$(UNUSUAL)/built-large-model: UNUSUAL_FLAGS := -mcmodel=large -fPIE -pie
$(UNUSUAL)/built-inline-retpoline: UNUSUAL_FLAGS := -mindirect-branch=thunk-inline -fno-plt
$(UNUSUAL)/built-split-stack: UNUSUAL_FLAGS := -fsplit-stack -fuse-ld=gold -s
$(UNUSUAL)/built-split-stack-bfd: UNUSUAL_FLAGS := -fsplit-stack -fuse-ld=bfd
$(UNUSUAL)/built-text-relocations $(UNUSUAL)/relocated.so: UNUSUAL_FLAGS := -DRELOCATED -fuse-ld=gold -Wl,-z,notext

$(UNUSUAL_BUILDS): tests/unusual/built.c tests/unusual/unusual.h
	@mkdir -p $(@D)
	$(UNUSUAL_CC) $(UNUSUAL_FLAGS) -Wl,-z,lazy -o $@ $<

$(UNUSUAL_PROGRAMS): $(UNUSUAL)/%: tests/unusual/%.c tests/unusual/unusual.h
	@mkdir -p $(@D)
	$(UNUSUAL_CC) -Wl,-z,lazy -o $@ $(filter %.c %.S,$^)
$(UNUSUAL)/switches: tests/unusual/fiber.S

$(UNUSUAL)/plugin.so $(UNUSUAL)/relocated.so: tests/unusual/plugin.c tests/unusual/unusual.h
$(UNUSUAL)/auditor.so: tests/unusual/auditor.c
$(UNUSUAL_PLUGINS):
	@mkdir -p $(@D)
	$(UNUSUAL_CC) $(UNUSUAL_FLAGS) -fPIC -shared -o $@ $(filter %.c,$^)
