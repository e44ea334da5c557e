# shellcheck shell=bash disable=SC2154
# Stages of .ci/run that install each package outside the checkout and run the main job on it.

# shell_main_job MODULE: in the stock shell, with a reopening before the check.
shell_main_job() {
  sqlite3 -bail -cmd ".load $1" shell.db <"$root/test/packages/main_job.sql"
  [[ $(sqlite3 -bail -cmd ".load $1" shell.db <"$root/test/packages/main_job_check.sql") == ok ]]
}

# The tarball: distcheck, then an installation built with no autotools to hand.
stage_dist() {
  ready
  run_make build distcheck DISTCHECK_CONFIGURE_FLAGS='-q --enable-werror' TESTFLAGS=basics \
    LDCONFIG=true >/dev/null
  tar -xf build/hbloom-*.tar.gz -C "$scratch"
  git ls-files | grep -vE '(^|/)\.git' | sort >"$scratch/tracked"
  cd "$scratch"/hbloom-* || return
  if find . -type f -printf '%P\n' | sort | comm -13 - "$scratch/tracked" | grep .; then
    echo "The files above are missing from the tarball"
    return 1
  fi
  ./configure -q --prefix="$scratch/prefix"
  run_make . install ACLOCAL=false AUTOCONF=false AUTOMAKE=false LDCONFIG=true >/dev/null

  cd "$scratch" || return
  local lib=$scratch/prefix/lib flags
  [[ $(nm -D --defined-only --format=just-symbols "$lib/hbloom.so") == sqlite3_hbloom_init ]]
  LD_LIBRARY_PATH=$lib shell_main_job hbloom
  # A private copy of the loader's cache must list the module under the name that .load asks for.
  echo "$lib" >ld.so.conf
  /sbin/ldconfig -X -f ld.so.conf -C ld.so.cache
  /sbin/ldconfig -p -C ld.so.cache | grep -E "^\s+hbloom\.so .*=> $lib/hbloom\.so$"

  read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs hbloom)
  cc -Wall -Wextra -Werror "$root/doc/examples/static.c" "${flags[@]}"
  [[ $(./a.out example.db) == Oslo ]]
}

# python_main_job NAME REQUIREMENT...
python_main_job() {
  echo "Python, from the $1"
  make_venv "$scratch/$1" "${@:2}"
  (cd "$scratch/$1" && bin/python "$root/test/packages/use_python.py")
}

stage_python() {
  ready
  need_packages git binutils
  need_python python-build build auditwheel patchelf
  rm -f build/packages/*.whl build/packages/*.tar.gz
  PATH=$tools/python-build/bin:$PATH run_make build python-package >"$scratch/log" 2>&1 ||
    { cat "$scratch/log" && return 1; }
  python_main_job sdist build/packages/*.tar.gz
  python_main_job checkout "git+file://$root#subdirectory=ext/python"
  python_main_job wheel build/packages/*.whl 'datasette<1'

  cd "$scratch/wheel" || return
  bin/python "$root/test/packages/use_datasette.py"
  if ldd "$(bin/python -c 'import hbloom; print(hbloom.loadable_path())')" | grep '=>' |
    grep -vE "=> $scratch/|^\s+lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so"; then
    echo "The wheel needs the libraries above"
    return 1
  fi
}

stage_node() {
  ready
  need_packages g++ python3
  need_node better-sqlite3 better-sqlite3@12 typescript@5
  rm -f build/packages/*.tgz
  run_make build node-package
  cp test/packages/* "$scratch"
  cd "$scratch" || return
  npm install --silent --prefix . "$root"/build/packages/*.tgz
  export NODE_PATH=$tools/better-sqlite3/node_modules
  node use_node.mjs
  "$NODE_PATH/.bin/tsc" --strict --noEmit --module node16 use_types.ts
}
