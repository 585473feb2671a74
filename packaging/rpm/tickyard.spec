Name:           tickyard
Version:        0.2.0
Release:        1%{?dist}
Summary:        Game server runtime with actors, timers and a web console
# Tickyard, Preact and uPlot are MIT. The other two are those of Protobuf-ES, in the arena's page.
# The last is also that of Google's standard .proto files, whose descriptors are built in.
License:        MIT AND Apache-2.0 AND BSD-3-Clause
Group:          System Environment/Daemons
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  cmake >= 3.21
BuildRequires:  gcc
BuildRequires:  gcc-c++
BuildRequires:  make
BuildRequires:  protobuf-c-compiler
BuildRequires:  protobuf-compiler
BuildRequires:  protobuf-devel
BuildRequires:  recastnavigation-devel
BuildRequires:  systemd-rpm-macros
BuildRequires:  pkgconfig(libcrypto)
BuildRequires:  pkgconfig(libssl) >= 3.0
BuildRequires:  pkgconfig(libcurl)
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libsodium)
BuildRequires:  pkgconfig(libutf8proc)
BuildRequires:  pkgconfig(lua) >= 5.4
BuildRequires:  pkgconfig(libnats) >= 3.4
BuildRequires:  pkgconfig(libpq)
BuildRequires:  pkgconfig(libprotobuf-c) >= 1.3
BuildRequires:  pkgconfig(libsystemd)
BuildRequires:  pkgconfig(liburing) >= 2.3
BuildRequires:  pkgconfig(libzip)
BuildRequires:  pkgconfig(expat)
BuildRequires:  pkgconfig(sqlite3) >= 3.33
BuildRequires:  pkgconfig(zlib)
# On EL, these three are in EPEL.
BuildRequires:  civetweb-devel
BuildRequires:  cjson-devel
BuildRequires:  libcsv-devel
# EL 9 has the first in CRB. EPEL has neither: rebuild Fedora's source packages.
BuildRequires:  http-parser-devel
BuildRequires:  wslay-devel

# It reads a Lua module's .proto files.
Requires:       protobuf-compiler
Requires(post): systemd /sbin/ldconfig
Requires(postun): /sbin/ldconfig
Recommends:     tzdata
Suggests:       nats-server
Suggests:       postgresql-server
Provides:       bundled(npm(@bufbuild/protobuf))
Provides:       bundled(npm(preact))
Provides:       bundled(npm(uplot))

# Modules are not libraries that another package could link to.
%global __provides_exclude_from ^%{_libdir}/%{name}/

%description
Tickyard runs a game that is written as modules in C or Lua. A reactor pinned
to each core drives a timing wheel and a shard of actors, and serves clients
over TCP and WebSocket.

This package has the command, the libraries, the example modules, the manual
and a systemd service, which is off until you enable it. A game in Lua needs
nothing more.

%package devel
Summary:        Development files for Tickyard
Group:          Development/Libraries
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       pkgconfig
Requires:       pkgconfig(libprotobuf-c)
Requires:       protobuf-c-compiler
Requires:       protobuf-devel
Recommends:     cmake gcc make

%description devel
The headers, the CMake and pkg-config files, and the TypeScript client, for
writing Tickyard modules and for embedding its runtime.

%prep
%autosetup

%build
%ifarch x86_64
# The switch between coroutines keeps no shadow stack, so the library must not claim one.
export CFLAGS="%{optflags} -fcf-protection=none"
%endif
%cmake -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_SKIP_INSTALL_RPATH=ON
%cmake_build

%install
%cmake_install
install -Dpm 644 packaging/service/server.json %{buildroot}%{_sysconfdir}/%{name}/server.json
install -Dpm 644 packaging/service/tickyard.service %{buildroot}%{_unitdir}/%{name}.service
install -Dpm 644 packaging/service/tickyard.sysusers %{buildroot}%{_sysusersdir}/%{name}.conf

%check
LD_LIBRARY_PATH=%{buildroot}%{_libdir} %{buildroot}%{_bindir}/tickyard check packaging/service/server.json

%post
/sbin/ldconfig
systemd-sysusers %{name}.conf || :
%systemd_post %{name}.service

%preun
%systemd_preun %{name}.service

%postun
/sbin/ldconfig
%systemd_postun_with_restart %{name}.service

# systemd makes the state folder. No package owns it, so it outlasts them.
%files
%license LICENSE web/built/LICENSE.* web/built/Apache-2.0
%doc %{_docdir}/%{name}/
%dir %{_sysconfdir}/%{name}
%config(noreplace) %{_sysconfdir}/%{name}/server.json
%{_bindir}/tickyard
%{_libdir}/libtickyard*.so.%{version}
%{_libdir}/%{name}/
%{_unitdir}/%{name}.service
%{_sysusersdir}/%{name}.conf
%{_mandir}/man1/tickyard.1*
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/tickyard

%files devel
%{_includedir}/%{name}/
%{_libdir}/libtickyard*.so
%{_libdir}/cmake/%{name}/
%{_libdir}/pkgconfig/tickyard*.pc
%{_datadir}/%{name}/

%changelog
* Wed Dec 30 2026 The Tickyard authors <authors@tickyard.invalid> - 0.2.0-1
- See CHANGELOG.md.

* Fri Dec 25 2026 The Tickyard authors <authors@tickyard.invalid> - 0.1.0-1
- First release.
