SERVICE := $(B)/tests/service
TEST_PROGRAMS += $(addprefix $(SERVICE)/,launch marker marker-static launch-static marker-musl marker-asan installed)

$(SERVICE)/%: tests/service/%.c
	@mkdir -p $(@D) $(B)/obj/service
	$(COMPILE) -MF $(B)/obj/service/$*.d $(LDFLAGS) -o $@ $<

$(SERVICE)/marker-static: tests/service/marker.c
	@mkdir -p $(@D)
	$(CC) $(WARN) -static -o $@ $<

$(SERVICE)/launch-static: tests/service/launch.c
	@mkdir -p $(@D)
	$(CC) $(WARN) -D_GNU_SOURCE -Iinclude -static -o $@ $<

$(SERVICE)/marker-musl: tests/service/marker.c
	@mkdir -p $(@D)
	musl-gcc $(WARN) -o $@ $<

$(SERVICE)/marker-asan: tests/service/marker.c
	@mkdir -p $(@D)
	gcc $(WARN) -fsanitize=address -o $@ $<

# What a test copies to a root of its own.
$(SERVICE)/installed: $(PRODUCTS) $(wildcard system/* system/*/* docs/*.[18])
	rm -rf $@
	$(MAKE) -s install DESTDIR=$@ PREFIX=/usr BINDIR=/usr/bin LIBDIR=/usr/lib
