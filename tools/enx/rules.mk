PRODUCTS += $(B)/enx

ENX_PACKAGES := glib-2.0 inih json-c libdw libelf libkmod libseccomp libsystemd
ENX_OBJECTS := $(patsubst %.c,$(B)/obj/%.o,$(wildcard tools/enx/*.c tools/enx/*/*.c))

$(ENX_OBJECTS): TOOL_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0)) \
	-DENX_BINDIR='"$(BINDIR)"' -DENX_LIBDIR='"$(LIBDIR)"'

$(B)/enx: $(ENX_OBJECTS) $(TOOLS_COMMON) $(CORE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $^ $(shell pkg-config --libs $(ENX_PACKAGES))
	mv $@.new $@
