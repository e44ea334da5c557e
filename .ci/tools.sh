# shellcheck shell=bash
# Installs what quickstart and the CI scripts need. Tools that Debian lacks go under $tools.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/hbloom-tools

# need_packages NAME...: installs those of the Debian packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here; assuming the equivalents of these are installed: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=600)
  # One unreachable third-party source fails the update but not the install.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# run_make FOLDER ARGUMENT...: prints only what the compiler and the target itself have to say.
run_make() {
  make -s V=1 LIBTOOLFLAGS=--silent -j "$(getconf _NPROCESSORS_ONLN)" -C "$@"
}

# once FOLDER COMMAND...: runs the command unless it has already filled $tools/FOLDER.
once() {
  local folder=$tools/$1
  shift
  [[ -f $folder/.made-by && $(<"$folder/.made-by") == "$*" ]] && return
  rm -rf "$folder"
  mkdir -p "$tools"
  "$@"
  echo "$*" >"$folder/.made-by"
}

# make_venv FOLDER REQUIREMENT...: uses Debian's Python, whose sqlite3 module can load extensions.
make_venv() {
  need_packages python3-venv
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install -q "${@:2}"
}

# need_python, need_node, need_conda FOLDER PACKAGE...: install into $tools/FOLDER.
need_python() {
  once "$1" make_venv "$tools/$1" "${@:2}"
}

need_node() {
  command -v npm >/dev/null || need_packages nodejs npm
  once "$1" npm install --silent --prefix "$tools/$1" "${@:2}"
}

need_conda() {
  once "$1" micromamba create -q -y -p "$tools/$1" -c conda-forge "${@:2}"
}
