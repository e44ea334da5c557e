# shellcheck shell=bash disable=SC2154
# The stage of .ci/run that cross-compiles for aarch64 and tests under qemu-user.

aarch64_suites=(kernels filters compound basics cache)
sysroot=$tools/aarch64

# make_sysroot FOLDER PACKAGE...: unpacks Debian's arm64 packages, leaving the system's apt alone.
make_sysroot() {
  local state=$1/apt package
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update || true
  "${apt[@]}" install -y --download-only --no-install-recommends "${@:2}" >/dev/null
  # The cross-compiler brings its own C library to link against.
  rm -f "$state"/archives/libc6-dev_*.deb
  for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$1"; done
  rm -r "$state"
}

stage_aarch64() {
  need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
  local lib=$sysroot/usr/lib/aarch64-linux-gnu suite storage
  once aarch64 make_sysroot "$sysroot" sqlite3 libsqlite3-dev libsqlite3-tcl tcl8.6 \
    libxxhash-dev libzstd-dev liblz4-dev libdeflate-dev libsnappy-dev
  ready
  PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$lib/pkgconfig configure_variant aarch64 \
    --host=aarch64-linux-gnu CPPFLAGS="-I$sysroot/usr/include/aarch64-linux-gnu" \
    LDFLAGS="-L$lib -Wl,-rpath-link,$lib"
  run_make build/aarch64 check TCLSH=true

  for suite in "${aarch64_suites[@]}"; do
    HBLOOM_BUILD=$root/build/aarch64 TCL_LIBRARY=$sysroot/usr/share/tcltk/tcl8.6 \
      TCLLIBPATH=$sysroot/usr/lib/tcltk \
      qemu-aarch64 -L "$sysroot" "$sysroot/usr/bin/tclsh8.6" -encoding utf-8 "test/$suite.test"
  done

  # Each processor reads what the other wrote. integrity-check probes the filters for every key.
  cp build/hbloom.so "$scratch"
  mkdir "$scratch/arm"
  cp build/aarch64/hbloom.so "$scratch/arm"
  cd "$scratch" || return
  for storage in files database; do
    exchange on_x86 on_arm "$storage"
    exchange on_arm on_x86 "$storage"
  done
}

on_x86() {
  sqlite3 -bail -cmd '.load ./hbloom' "$@"
}

on_arm() {
  qemu-aarch64 -L "$sysroot" "$sysroot/usr/bin/sqlite3" -bail -cmd '.load arm/hbloom' "$@"
}

# exchange WRITER READER STORAGE
exchange() {
  local job=$root/test/packages/main_job database=$1-$3.db
  sed "s/hbloom(/&storage=$3, /" "$job.sql" | "$1" "$database"
  "$2" "$database" "INSERT INTO t(t) VALUES ('integrity-check')"
  [[ $("$2" "$database" <"${job}_check.sql") == ok ]]
}
