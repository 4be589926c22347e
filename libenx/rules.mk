LIBENX_OBJECTS := $(patsubst libenx/%,$(B)/obj/libenx/%.o,$(wildcard libenx/*.c libenx/*.S))

# The gate keeps the vector registers by never touching them, and can run on a
# thread that has no TLS.
LIBENX_FLAGS := -fPIC -fvisibility=hidden -mgeneral-regs-only -fno-plt \
	-fno-stack-protector -fno-jump-tables -ftls-model=initial-exec -fasynchronous-unwind-tables \
	-ffreestanding -U_FORTIFY_SOURCE -DENX_BINDIR='"$(BINDIR)"'

# Skylake and its kin do not cache a jump that crosses 32 bytes, which slows the walk.
$(addprefix $(B)/obj/libenx/,walk.c.o space.c.o edge.c.o): \
	LIBENX_FLAGS += -Wa,-mbranches-within-32B-boundaries -falign-jumps=1 -falign-labels=1

$(B)/obj/libenx/relay.c.o: LIBENX_FLAGS += -fno-optimize-sibling-calls -fno-ipa-icf

LIBENX_LINK := -Wl,-soname,libenx.so,--version-script=$(B)/obj/libenx/versions \
	-Wl,-z,initfirst,-z,nodelete,-z,now,-z,relro,-z,defs

PRODUCTS += $(B)/libenx.so

$(B)/obj/libenx/%.o: libenx/%
	@mkdir -p $(@D)
	$(COMPILE) $(LIBENX_FLAGS) -c -o $@ $<

# Names the symbol versions that wrappers.def uses. The rest stay unversioned.
$(B)/obj/libenx/versions: wrappers.def
	@mkdir -p $(@D)
	grep '^VERSIONS' $< | grep -o 'GLIBC_[0-9.]*' | sort -uV | sed 's/$$/ {};/' >$@

# Renamed into place, as running processes may have the old one mapped.
$(B)/libenx.so: $(LIBENX_OBJECTS) $(B)/obj/libenx/versions
	$(CC) $(LDFLAGS) -shared -nostartfiles -o $@.new $(LIBENX_OBJECTS) $(LIBENX_LINK)
	mv $@.new $@
