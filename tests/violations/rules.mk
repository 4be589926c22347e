# The cases depend on the shape of their own frames, so CFLAGS does not apply.
VIOLATE := $(B)/tests/violations
VIOLATE_SOURCES := $(wildcard tests/violations/*.c) tests/violations/snippets.S
VIOLATE_OBJECTS := $(VIOLATE_SOURCES:tests/violations/%=$(B)/obj/violations/%.o)
VIOLATE_FLAGS := -O2 -g -fPIE -fomit-frame-pointer -fno-optimize-sibling-calls \
	-fno-stack-protector -fcf-protection=none -U_FORTIFY_SOURCE

TEST_PROGRAMS += $(VIOLATE)/violate $(VIOLATE)/plugin.so

$(B)/obj/violations/%.o: tests/violations/%
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) $(VIOLATE_FLAGS) -MMD -MP -c -o $@ $<

$(VIOLATE)/violate: $(VIOLATE_OBJECTS) | $(VIOLATE)/plugin.so
	$(CC) -pie -Wl,-z,lazy,--export-dynamic-symbol=on_* -o $@ $^

$(VIOLATE)/plugin.so: $(B)/obj/violations/plugin.S.o
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-e,plugin_entry -o $@ $<
