CORE := $(B)/libenx-core.a
CORE_SOURCES := $(wildcard core/*/*.c)
CALL_NAMES := $(B)/include/call-names.inc

# For all code that the gate runs. The gate keeps the vector registers by never
# touching them, and can run on a thread that has no TLS. It is marked for shadow
# stacks, but not for IBT, as the redirect path jumps back to a syscall instruction.
FREESTANDING := -fPIC -fvisibility=hidden -mgeneral-regs-only -fno-plt \
	-fno-stack-protector -fno-jump-tables -ftls-model=initial-exec -fasynchronous-unwind-tables \
	-ffreestanding -U_FORTIFY_SOURCE -fcf-protection=return

# Skylake and its kin do not cache a jump that crosses 32 bytes, which slows the walk.
$(addprefix $(B)/obj/core/,walk/walk.o walk/edge.o space/space.o): \
	FREESTANDING += -Wa,-mbranches-within-32B-boundaries -falign-jumps=1 -falign-labels=1

# Otherwise the walk's inner loop reloads a register for each frame.
$(B)/obj/core/walk/walk.o: FREESTANDING += -fira-region=one

$(CALL_NAMES): include/enx/syscall-numbers.h
	@mkdir -p $(@D)
	$(CC) -E -dM $< >$@.macros
	sed -n 's/^.define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' $@.macros >$@

# $(call core-archive,ARCHIVE,DIRECTORY FOR ITS OBJECTS,COMPILER AND FLAGS)
define core-archive
$(2)/%.o: core/%.c
	@mkdir -p $$(@D)
	$(3) -I$(dir $(CALL_NAMES)) -c -o $$@ $$<

$(2)/calls/call-names.o: $(CALL_NAMES)

$(1): $(CORE_SOURCES:core/%.c=$(2)/%.o)
	@mkdir -p $$(@D)
	rm -f $$@
	$$(AR) rcs $$@ $$^
endef

$(eval $(call core-archive,$(CORE),$(B)/obj/core,$$(COMPILE) $$(FREESTANDING)))
