"""What enx-disasm accepts, what it refuses, and which files it covers."""

import os
import shutil
import struct

import pytest
from disasm import LIBC, LOADER, SHAPES, build, complaint, dump, map_name, maps, run, succeed
from harness import LIBENX


def patched(offset, form, *values):
    def make(path):
        data = bytearray(SHAPES.read_bytes())
        struct.pack_into(form, data, offset, *values)
        path.write_bytes(data)

    return make


def sparse(size):
    def make(path):
        shutil.copy(SHAPES, path)
        os.truncate(path, size)

    return make


def far_code(path):
    """Makes the second segment executable too, and moves it 2 GiB away."""
    patched(64 + 56, "<IIQQ", 1, 5, 0, 2 << 30)(path)


BAD_FILES = {
    "No such file or directory": lambda path: None,
    "Too many levels of symbolic links": lambda path: path.symlink_to(path),
    "a directory": lambda path: path.mkdir(),
    "a FIFO": os.mkfifo,
    "a device": lambda path: path.symlink_to("/dev/zero"),
    "the file is empty": lambda path: path.touch(),
    "a script": lambda path: path.write_text("#!/bin/sh\r\ntrue\r\n"),
    "not an ELF file": lambda path: path.write_text("text\n"),
    "header is truncated": lambda path: path.write_bytes(SHAPES.read_bytes()[:40]),
    "file is truncated": lambda path: path.write_bytes(SHAPES.read_bytes()[:1000]),
    "a 32-bit ELF file": patched(4, "B", 1),
    "another architecture": patched(18, "<H", 183),
    "a relocatable object": lambda path: build(path, "-c"),
    "neither a program nor a shared library": patched(16, "<H", 4),
    "larger than 8 GiB": sparse((8 << 30) + 1),
    "more than 1 GiB": far_code,
}


@pytest.mark.parametrize("mode", ["--emit", "--dump", "--store=store"])
@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, cause, mode):
    BAD_FILES[cause](tmp_path / "file")
    result = run(mode, "file", cwd=tmp_path)
    assert complaint(result).startswith("enx-disasm: file: ")
    assert cause in complaint(result)
    assert result.stdout == b""
    assert not list(tmp_path.glob("store/*"))


def test_a_function_past_the_limit_is_refused(tmp_path):
    source = tmp_path / "long.s"
    source.write_text(".cfi_startproc\n.fill 1 << 21, 1, 0xfc\nret\n.cfi_endproc\n")
    library = build(tmp_path / "long.so", "-shared", "-nostdlib", source=source)
    assert "too tangled" in complaint(run("--emit", library))


def test_a_name_cannot_add_a_line():
    assert "a\\x0ab\\x1b%s: No such file" in complaint(run("--emit", "a\nb\x1b%s"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no file"),
        (["--bogus", "f"], "--bogus"),
        (["f", "--store"], "requires an argument"),
        (["--store=", "f"], "needs a directory"),
        (["--emit", "f", "g"], "one file"),
        (["--emit", "--dump", "f"], "--dump"),
        (["--optional-store", "f"], "only with --emit"),
    ],
)
def test_bad_usage(arguments, cause):
    assert cause in complaint(run(*arguments), status=2)


def test_help_and_version():
    assert succeed("--help").startswith(b"Usage: enx-disasm")
    version = dump(SHAPES)[0].split()[1].removeprefix("version=")
    assert succeed("--version").decode().split()[-1] == version


def test_a_bad_file_does_not_stop_the_others(tmp_path):
    result = run("--store", tmp_path, "--no-deps", "/missing", SHAPES)
    assert "/missing" in complaint(result)
    assert maps(tmp_path) == {map_name(SHAPES)}


@pytest.mark.parametrize("mode", ["--emit", "--dump"])
def test_a_failed_write_is_an_error(mode):
    with open("/dev/full", "wb") as full:
        assert "No space left" in complaint(run(mode, SHAPES, stdout=full))


def test_a_map_dumps_like_its_file(tmp_path):
    (tmp_path / "map").write_bytes(succeed("--emit", SHAPES))
    of_map, of_file = dump(tmp_path / "map"), dump(SHAPES)
    assert [line.split()[0] for line in of_map] == [line.split()[0] for line in of_file]
    assert of_map[0] == of_file[0]
    assert any(line.endswith(" caller calls @puts cfa=rsp+16 rbp=[cfa-16]") for line in of_file)


def test_a_damaged_map_is_not_dumped(tmp_path):
    (tmp_path / "map").write_bytes(succeed("--emit", SHAPES)[:-1] + b"\xa5")
    assert "corrupt" in complaint(run("--dump", tmp_path / "map"))


@pytest.fixture
def application(tmp_path):
    """Its library is found through $ORIGIN, and would leave a mark if it ran."""
    home = tmp_path / "my (old) app"
    (home / "lib").mkdir(parents=True)
    source = tmp_path / "mark.c"
    source.write_text(
        "#include <fcntl.h>\n"
        f'__attribute__((constructor)) void mark(void) {{ creat("{tmp_path}/ran", 0600); }}\n'
    )
    library = build(home / "lib/libmark.so", "-shared", "-fPIC", source=source)
    link = ["-Wl,--no-as-needed,-rpath,$ORIGIN/lib", f"-L{library.parent}", "-lmark"]
    return build(home / "program", *link), library


def test_libraries_are_covered_and_nothing_runs(tmp_path, application):
    program, library = application
    (tmp_path / "link").symlink_to(program)
    succeed("--store", "store", "link", cwd=tmp_path)
    expected = [program, library, LIBC, LOADER, "[vdso]", LIBENX]
    assert maps(tmp_path / "store") == {map_name(path) for path in expected}
    assert not (tmp_path / "ran").exists()


def test_a_missing_library_is_named_and_the_rest_are_mapped(tmp_path, application):
    program, library = application
    moved = library.rename(tmp_path / library.name)
    store = tmp_path / "store"
    assert "needs libmark.so" in complaint(run("--store", store, program))
    assert {map_name(program), map_name(LIBC)} <= maps(store)

    succeed("--store", store, program, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert map_name(moved) in maps(store)


def test_the_files_own_interpreter_is_not_run(tmp_path):
    source = tmp_path / "mark.c"
    source.write_text(f'#include <fcntl.h>\nint main(void) {{ creat("{tmp_path}/ran", 0600); }}\n')
    interpreter = build(tmp_path / "interpreter", "-static", source=source)
    program = build(tmp_path / "program", f"-Wl,--dynamic-linker={interpreter}")
    succeed("--store", tmp_path / "store", program, interpreter)
    assert {map_name(interpreter), map_name(LIBC)} <= maps(tmp_path / "store")
    assert not (tmp_path / "ran").exists()
