PRODUCTS += $(B)/enx

ENX_PACKAGES := glib-2.0 inih json-c libdw libelf libkmod libseccomp libsystemd
ENX_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0)) \
	-DENX_BINDIR='"$(BINDIR)"' -DENX_LIBDIR='"$(LIBDIR)"'
ENX_SHARED := $(addprefix $(B)/obj/enx/,linker.o order.o profile-text.o)
# It reads the store, and lists libraries, exactly as the analyser does.
ENX_BORROWED := $(addprefix $(B)/obj/enx-disasm/,deps.o input.o map.o store.o vec.o) \
	$(ENX_SHARED)

$(B)/enx: $(patsubst tools/%.c,$(B)/obj/%.o,$(wildcard tools/enx/*.c)) $(ENX_BORROWED) \
		$(TOOLS_COMMON)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $^ $(shell pkg-config --libs $(ENX_PACKAGES))
	mv $@.new $@

$(B)/obj/enx/%.o: tools/enx/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(ENX_FLAGS) -c -o $@ $<

$(ENX_SHARED): $(B)/obj/enx/%.o: libenx/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<
