ACLOCAL_AMFLAGS = -I .build-aux

include src/sources.am

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/ext -D_GNU_SOURCE -DHBLOOM_VERSION='"$(VERSION)"' \
  $(SQLITE_CFLAGS) $(XXHASH_CFLAGS) $(CODECS_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR_CFLAGS) -pthread -fvisibility=hidden

# The loadable module. `make hbloom.so` builds it alone, where `.load ./hbloom` finds it.
lib_LTLIBRARIES = hbloom.la
hbloom_la_SOURCES = $(hbloom_sources)
hbloom_la_CFLAGS = $(AM_CFLAGS) $(LTO_CFLAGS)
hbloom_la_LDFLAGS = $(MODULE_LDFLAGS)
hbloom_la_LIBADD = $(CODECS_LIBS) -lm
MODULE_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)

all-local: hbloom.so
hbloom.so: hbloom.la
	$(AM_V_GEN)cp .libs/hbloom.so $@.tmp && mv $@.tmp $@

# The same sources calling SQLite directly, without link-time optimisation. A test program or
# module compiles with $(ENGINE_CPPFLAGS) and links libengine.la, which brings its libraries.
ENGINE_CPPFLAGS = $(AM_CPPFLAGS) -DSQLITE_CORE
noinst_LTLIBRARIES = libengine.la
libengine_la_SOURCES = $(hbloom_sources)
libengine_la_CPPFLAGS = $(ENGINE_CPPFLAGS)
libengine_la_LIBADD = $(SQLITE_LIBS) $(CODECS_LIBS) -lm

# The static library, for sqlite3_auto_extension.
archivedir = $(libdir)
archive_DATA = libhbloom.a
libhbloom.a: libengine.la
	$(AM_V_GEN)cp .libs/libengine.a $@
include_HEADERS = ext/hbloom.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ext/hbloom.pc

# `.load hbloom` is dlopen("hbloom.so"). glibc finds that in /usr/local/lib only through its cache,
# which lists files named lib* under their SONAME: hence the link.
install-exec-hook:
	rm -f $(DESTDIR)$(libdir)/libsqlite3-hbloom.so
	$(LN_S) hbloom.so $(DESTDIR)$(libdir)/libsqlite3-hbloom.so
	$(refresh_loader_cache)
uninstall-hook:
	rm -f $(DESTDIR)$(libdir)/libsqlite3-hbloom.so
	$(refresh_loader_cache)
refresh_loader_cache = if test -z "$(DESTDIR)" && test "`id -u`" = 0; then $(LDCONFIG); fi

check-local: $(check_PROGRAMS) $(check_LTLIBRARIES)
	HBLOOM_BUILD=$(abs_builddir) $(TCLSH) $(srcdir)/test/run.tcl $(TESTFLAGS)

.PHONY: demo
demo: hbloom.so
	$(srcdir)/doc/examples/unihan.sh

EXTRA_DIST = quickstart .ci .clang-format .clang-tidy doc test/packages test/format \
  $(srcdir)/src/*.h $(srcdir)/ext/*.h $(srcdir)/test/*.tcl $(srcdir)/test/*.test \
  $(srcdir)/test/*/*.[ch] $(srcdir)/test/*/*.tcl
CLEANFILES = hbloom.so libhbloom.a

# The fragments below add to these with +=.
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
EXTRA_LTLIBRARIES =

include ext/packages.am
include test/support/local.am
include test/bench/local.am
include test/hbase/local.am
include test/reliability/local.am
include test/fuzz/local.am
include test/coverage.am
