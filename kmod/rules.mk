KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: kmod

# Kbuild writes beside its sources, so it is given links to them.
kmod:
	@test -f "$(KDIR)/include/generated/utsrelease.h" || \
		{ echo "make kmod: no kernel headers in $(KDIR); set KDIR" >&2; exit 1; }
	+@release=$$(cut -d'"' -f2 "$(KDIR)/include/generated/utsrelease.h") && \
	out="$(abspath $(B))/kmod/$$release" && mkdir -p "$$out" && \
	cp -sfu "$(CURDIR)"/kmod/Kbuild "$(CURDIR)"/kmod/*.[ch] "$$out" && \
	flock "$$out" $(MAKE) -C "$(KDIR)" M="$$out" ENX_INCLUDE="$(CURDIR)/include" modules
