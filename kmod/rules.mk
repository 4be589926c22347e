KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: kmod

# Kbuild writes beside its sources, so it is given links to them. Warnings are errors only
# here: DKMS must not fail on a user's machine because a newer compiler warns.
kmod:
	@test -f "$(KDIR)/include/generated/utsrelease.h" || \
		{ echo "make kmod: no kernel headers in $(KDIR); set KDIR" >&2; exit 1; }
	+@release=$$(cut -d'"' -f2 "$(KDIR)/include/generated/utsrelease.h") && \
	out="$(abspath $(B))/kmod/$$release" && mkdir -p "$$out" && \
	cp -rsfu "$(CURDIR)"/kmod/. "$$out" && \
	flock "$$out" $(MAKE) -C "$(KDIR)" M="$$out" ENX_ROOT="$(CURDIR)" ENX_CFLAGS=-Werror modules
