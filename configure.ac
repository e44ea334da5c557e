AC_INIT([hbloom], [0.1.0])
AC_CONFIG_SRCDIR([ext/entry.c])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_MACRO_DIRS([.build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-g -O2}"
AC_PROG_CC
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])

# The loadable module calls the SQLite that loads it, so it takes only SQLite's headers.
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.40.1])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8.0])
PKG_CHECK_MODULES([CODECS], [libzstd liblz4 libdeflate snappy])

# Only the benchmark uses RocksDB.
PKG_CHECK_MODULES([ROCKSDB], [rocksdb], [have_rocksdb=yes], [have_rocksdb=no])
AM_CONDITIONAL([HAVE_ROCKSDB], [test "$have_rocksdb" = yes])

AC_ARG_ENABLE([lto],
  [AS_HELP_STRING([--disable-lto], [build the module without link-time optimisation])])
AS_IF([test "$enable_lto" != no], [
  AC_MSG_CHECKING([whether $CC supports -flto])
  saved_cflags=$CFLAGS
  CFLAGS="$CFLAGS -flto=auto"
  AC_LINK_IFELSE([AC_LANG_PROGRAM()],
    [AC_MSG_RESULT([yes]); LTO_CFLAGS=-flto=auto], [AC_MSG_RESULT([no])])
  CFLAGS=$saved_cflags
])
AC_SUBST([LTO_CFLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

AC_ARG_VAR([TCLSH], [the Tcl shell that runs the tests])
AC_CHECK_PROGS([TCLSH], [tclsh tclsh8.6], [tclsh])
AC_PATH_PROG([LDCONFIG], [ldconfig], [true], [$PATH:/sbin:/usr/sbin])

AC_CONFIG_FILES([Makefile ext/hbloom.pc ext/node/package.json])
AC_OUTPUT
