LIBENX_OBJECTS := $(patsubst %,$(B)/obj/%.o,$(sort $(wildcard libenx/*.c libenx/*/*.[cS])))
LIBENX_FLAGS = $(FREESTANDING) -DENX_BINDIR='"$(BINDIR)"'

# The top of each of these files says why its frames must stay on the stack.
$(addprefix $(B)/obj/libenx/,exec/relay.c.o glibc/load-events.c.o): \
	LIBENX_FLAGS += -fno-optimize-sibling-calls -fno-ipa-icf

LIBENX_LINK := $(CORE) -Wl,-soname,libenx.so,--version-script=$(B)/obj/libenx/versions \
	-Wl,-T,libenx/base/read-only.ld,-z,initfirst,-z,nodelete,-z,now,-z,relro,-z,defs

PRODUCTS += $(B)/libenx.so

$(B)/obj/libenx/%.o: libenx/%
	@mkdir -p $(@D)
	$(COMPILE) $(LIBENX_FLAGS) -c -o $@ $<

# Names the symbol versions that wrappers.def uses. The rest stay unversioned.
$(B)/obj/libenx/versions: wrappers.def
	@mkdir -p $(@D)
	grep -E '^(VERSIONS|SINCE)' $< | grep -o 'GLIBC_[0-9.]*' | sort -uV | sed 's/$$/ {};/' >$@

# Renamed into place, as running processes may have the old one mapped.
$(B)/libenx.so: $(LIBENX_OBJECTS) $(CORE) $(B)/obj/libenx/versions libenx/base/read-only.ld
	$(CC) $(LDFLAGS) -shared -nostartfiles -o $@.new $(LIBENX_OBJECTS) $(LIBENX_LINK)
	mv $@.new $@
