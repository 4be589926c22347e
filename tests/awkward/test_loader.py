"""Other preloads, and the loader's other ways of working."""

import pytest
from harness import LIBENX
from innocent import AWKWARD, BUILT, SYSTEM, assert_same, protection

JEMALLOC = SYSTEM / "libjemalloc.so.2"
FAKETIME = SYSTEM / "faketime/libfaketime.so.1"
LOADER = "/lib64/ld-linux-x86-64.so.2"
SHAPES = BUILT / "shapes/gcc-O2-bfd/shapes"


@pytest.fixture(params=["before", "after"])
def beside_enx(request, debian):
    """Gives the preload list with another library before ours, or after it."""

    def order(library):
        debian.analyse(library)
        return [library, LIBENX] if request.param == "before" else [LIBENX, library]

    return order


def test_preload_sees_its_calls(root, debian, beside_enx):
    result = assert_same(root, debian, [AWKWARD, "nothing"], preload=beside_enx(BUILT / "spy.so"))
    assert result.stderr == "the spy saw 1 calls\n"


@pytest.mark.parametrize("library", ["allocator.so", "early.so"])
def test_calls_before_any_constructor(root, debian, beside_enx, library):
    assert_same(root, debian, [AWKWARD, "plugin_by_origin"], preload=beside_enx(BUILT / library))


@pytest.mark.parametrize("name", ["fork_from_threads", "plugin_by_origin"])
def test_jemalloc(root, debian, beside_enx, name):
    assert_same(root, debian, [AWKWARD, name], preload=beside_enx(JEMALLOC))


def test_jemalloc_is_the_allocator(root, debian, beside_enx):
    command = [AWKWARD, "name_allocator"]
    result = assert_same(root, debian, command, preload=beside_enx(JEMALLOC))
    assert result.stdout.startswith(f"{JEMALLOC}\n")


def test_vector_registers_outlast_a_glibc_that_is_built_for_avx(root, debian):
    """On 2.34 the walk calls nothing in glibc, so there is nothing to stand in for."""
    preload = [LIBENX] if debian.glibc == "2.34" else [LIBENX, BUILT / "wide.so"]
    assert_same(root, debian, [AWKWARD, "registers_below_plugin"], preload=preload)


def test_faketime(root, debian, beside_enx):
    env = {"FAKETIME": "2001-02-03 04:05:06"}
    result = assert_same(
        root, debian, [AWKWARD, "tell_year"], preload=beside_enx(FAKETIME), env=env
    )
    assert result.stdout.startswith("2001\n")


@pytest.mark.parametrize(
    "setting",
    [
        "LD_BIND_NOW=1",
        "LD_BIND_NOT=1",
        f"LD_AUDIT={BUILT}/audit.so",
        "GLIBC_TUNABLES=glibc.cpu.hwcaps=-XSAVEC,-XSAVE,-AVX2,-ERMS",
    ],
    ids=lambda setting: setting.split("=")[0],
)
def test_loader_setting(root, debian, setting):
    assert_same(root, debian, [SHAPES], env=dict([setting.split("=", 1)]))


def test_started_through_the_loader(root, debian):
    assert_same(root, debian, [LOADER, SHAPES])


def test_preloaded_twice(root, debian):
    assert_same(root, debian, [SHAPES], preload=[LIBENX, LIBENX])


def test_program_and_library_deleted_while_running(debian):
    debian.analyse("sh", "cp", BUILT)
    script = f"cp {AWKWARD} {BUILT}/plugin.so {BUILT}/other.so . && ./awkward files_deleted"
    result = debian.run(script, enx=True, cwd=debian.tmpdir()).check()
    assert result.stdout == protection(debian)
