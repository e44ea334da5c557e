"""Compiles the module from the project's source list, and carries those sources in an sdist."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
SDIST_FOLDER = "native"
ROOT = HERE / SDIST_FOLDER if (HERE / SDIST_FOLDER).is_dir() else HERE.parent.parent


def find_all(file: str, pattern: str) -> list[str]:
    return re.findall(pattern, (ROOT / file).read_text(encoding="utf-8"), re.MULTILINE)


[VERSION] = find_all("configure.ac", r"^AC_INIT\(\[hbloom\], \[(.+?)\]")
[CODECS] = find_all("configure.ac", r"^PKG_CHECK_MODULES\(\[CODECS\], \[(.+?)\]")
SOURCES = [ROOT / name for name in find_all("src/sources.am", r"^hbloom_sources \+= (\S+)")]
HEADERS = [header for folder in {s.parent for s in SOURCES} for header in folder.glob("*.h")]


def pkg_config(option: str, packages: str) -> list[str]:
    return shlex.split(subprocess.check_output(["pkg-config", option, packages], text=True))


class BuildModule(build_ext):
    """Builds a library for SQLite to load, which Python never imports."""

    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + ".so"

    def build_extension(self, ext: Extension) -> None:
        flags = ["-O2", "-flto=auto", "-pthread", "-fvisibility=hidden"]
        cflags = pkg_config("--cflags", f"sqlite3 libxxhash {CODECS}")
        ext.sources = [str(source) for source in SOURCES]
        ext.depends = [str(header) for header in HEADERS]
        ext.include_dirs = [str(ROOT / "src"), str(ROOT / "ext")]
        ext.define_macros = [("_GNU_SOURCE", None), ("HBLOOM_VERSION", f'"{VERSION}"')]
        ext.extra_compile_args = ["-std=gnu11", *flags, *cflags]
        ext.extra_link_args = [*flags, *pkg_config("--libs", CODECS), "-lm"]
        super().build_extension(ext)


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class SdistWithSources(sdist):
    def make_release_tree(self, base_dir: str | os.PathLike[str], files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        for file in [ROOT / "configure.ac", ROOT / "src/sources.am", *SOURCES, *HEADERS]:
            copy = Path(base_dir, SDIST_FOLDER, file.relative_to(ROOT))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


setup(
    version=VERSION,
    ext_modules=[Extension("hbloom.hbloom", sources=[])],
    cmdclass={
        "build_ext": BuildModule,
        "bdist_wheel": WheelForAnyPython,
        "sdist": SdistWithSources,
    },
)
