.PHONY: install install-dkms deb rpm

VERSION := $(shell sed -n 's/^.define ENX_VERSION "\(.*\)"/\1/p' include/enx/version.h)
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),/etc,$(PREFIX)/etc)
PACKAGED := LICENSE Makefile README.md wrappers.def core docs include kmod libenx system tools
DKMSDIR = $(DESTDIR)$(PREFIX)/src/enx-$(VERSION)
DKMS_SOURCES := wrappers.def kmod/Kbuild kmod/base/features.in $(wildcard kmod/*.c kmod/*/*.[ch]) \
	$(wildcard include/enx/*)

# $(call fill,MODE,SOURCE,TARGET) installs a file with its @NAMES@ filled in.
fill = sed 's|@BINDIR@|$(BINDIR)|g; s|@LIBDIR@|$(LIBDIR)|g; s|@VERSION@|$(VERSION)|g' $(2) | \
	install -D -m $(1) /dev/stdin "$(DESTDIR)$(strip $(3))"

install: all
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(B)/enx $(B)/enx-disasm
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(B)/libenx.so
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man8" docs/enx.8
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" docs/enx-disasm.1
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/enx" include/enx/seal.h
	install -D -m 644 system/enx.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/enx"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/enx" system/Containerfile system/enx-alerts.yml
	$(call fill,644,system/zz-enx.conf,$(DATADIR)/enx/zz-enx.conf)
	$(call fill,644,system/enx-prepare@.service,$(UNITDIR)/enx-prepare@.service)
	$(call fill,644,system/apparmor/enx,$(SYSCONFDIR)/apparmor.d/abstractions/enx)
	$(call fill,644,system/apparmor/base,$(SYSCONFDIR)/apparmor.d/abstractions/base.d/enx)

install-dkms:
	for file in $(DKMS_SOURCES); do install -D -m 644 $$file "$(DKMSDIR)/$$file" || exit; done
	install -D -m 644 system/modules-load.conf "$(DESTDIR)$(PREFIX)/lib/modules-load.d/enx.conf"
	$(call fill,644,system/dkms.conf,$(PREFIX)/src/enx-$(VERSION)/dkms.conf)
	$(call fill,755,system/build-module,$(LIBDIR)/enx/build-module)
	$(call fill,755,system/kernel-hook,$(SYSCONFDIR)/kernel/postinst.d/enx)
	$(call fill,755,system/kernel-hook,$(SYSCONFDIR)/kernel/header_postinst.d/enx)

# Built from a copy, as Debian's flags are not the tree's, and it writes beside its source.
deb:
	@scripts/deps deb
	rm -rf $(B)/deb
	mkdir -p $(B)/deb/enx
	cp -r $(PACKAGED) debian $(B)/deb/enx
	cd $(B)/deb/enx && env -u MAKEFLAGS dpkg-buildpackage --build=binary --no-sign --no-pre-clean

# Debian's rpmbuild knows of no installed package, so scripts/deps checks for them in its place.
rpm:
	@scripts/deps rpm
	rm -rf $(B)/rpm
	mkdir -p $(B)/rpm/SOURCES
	tar -czf $(B)/rpm/SOURCES/enx-$(VERSION).tar.gz --transform 's|^|enx-$(VERSION)/|' $(PACKAGED)
	sed 's/@VERSION@/$(VERSION)/' system/enx.spec >$(B)/rpm/enx.spec
	env -u MAKEFLAGS rpmbuild -ba --nodeps --define "_topdir $(abspath $(B))/rpm" $(B)/rpm/enx.spec
