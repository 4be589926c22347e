Name:           enx
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Run-time defence against hijacked daemons
License:        MIT
Source0:        enx-%{version}.tar.gz
ExclusiveArch:  x86_64

BuildRequires:  elfutils-devel
BuildRequires:  gcc
BuildRequires:  glib2-devel
BuildRequires:  inih-devel
BuildRequires:  json-c-devel
BuildRequires:  kmod-devel
BuildRequires:  libseccomp-devel
BuildRequires:  make
BuildRequires:  systemd-devel
BuildRequires:  xxhash-devel
BuildRequires:  zydis-devel
Recommends:     enx-dkms

# Debian's rpm neither strips nor compresses, so the packages do that themselves.
%global debug_package %{nil}
%global _build_id_links none
%global places PREFIX=%{_prefix} BINDIR=%{_bindir} LIBDIR=%{_libdir}
%global drop_ins %{_sysconfdir}/systemd/system/*.service.d/zz-enx.conf

%description
A preloaded library validates the whole call stack behind each sensitive
system call against the program's disassembly. It needs no source, no
recompile and no policy.

This package has the library, the analyser and the command that protects a
systemd service. Protection is reduced without the module in enx-dkms.

%package dkms
Summary:        Kernel module of the enx run-time defence
License:        GPL-2.0-only AND MIT
BuildArch:      noarch
Requires:       dkms
Recommends:     enx
Recommends:     kernel-devel

%description dkms
The module lets a protected process make a sensitive system call only after
its stack has been validated, and any system call only from code that the
loader has mapped.

This package has its source, which DKMS builds for each installed kernel.

%prep
%autosetup

%build
%make_build %{places}

%install
%make_install %{places}
chmod 755 %{buildroot}%{_libdir}/libenx.so
strip %{buildroot}%{_bindir}/* %{buildroot}%{_libdir}/libenx.so
gzip -9n %{buildroot}%{_mandir}/man?/*
make install-dkms DESTDIR=%{buildroot} PREFIX=%{_prefix} LIBDIR=%{_prefix}/lib
# AppArmor's files and Debian's kernel hooks. A file trigger does the hooks' job.
rm -r %{buildroot}%{_sysconfdir}

%check
ENX_STORE=$PWD/store build/enx run true

%posttrans
for file in %{drop_ins}.removed; do
    [ ! -e "$file" ] || mv -n "$file" "${file%%.removed}"
done
systemctl daemon-reload 2>/dev/null || :

# Set aside, so that every service starts without enx until it is installed again.
%preun
if [ "$1" = 0 ]; then
    for file in %{drop_ins}; do
        [ ! -e "$file" ] || mv "$file" "$file.removed"
    done
    systemctl daemon-reload 2>/dev/null || :
fi

# A program or library may have changed, and with it the map that it needs.
%transfiletriggerin -- %{_bindir} %{_sbindir} %{_libdir} %{_libexecdir} /opt
timeout 600 enx prepare --quiet || :

%transfiletriggerin dkms -- /lib/modules %{_prefix}/lib/modules %{_usrsrc}
for modules in /lib/modules/*; do
    [ ! -d "$modules" ] || %{_prefix}/lib/enx/build-module "${modules##*/}"
done
[ ! -d /run/systemd/system ] || systemd-detect-virt --quiet --container ||
    systemd-detect-virt --quiet --chroot || modprobe --use-blacklist enx || :

%preun dkms
dkms remove -m enx -v %{version} --all || :

%files
%license LICENSE
%doc README.md docs/*.md docs/*.svg
%{_bindir}/enx
%{_bindir}/enx-disasm
%{_libdir}/libenx.so
%{_prefix}/lib/systemd/system/enx-prepare@.service
%{_datadir}/bash-completion/completions/enx
%{_datadir}/enx
%{_includedir}/enx
%{_mandir}/man1/enx-disasm.1*
%{_mandir}/man8/enx.8*

%files dkms
%license LICENSE kmod/COPYING
%doc README.md
%{_usrsrc}/enx-%{version}
%{_prefix}/lib/enx
%{_prefix}/lib/modules-load.d/enx.conf

%changelog
* Wed Dec 30 2026 enx maintainers <maintainers@enx.invalid> - @VERSION@-1
- First release.
