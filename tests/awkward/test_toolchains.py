"""One program and its library, from each compiler, option and linker in rules.mk."""

import pytest
from innocent import BUILT, assert_same

BUILDS = sorted(path.name for path in (BUILT / "shapes").iterdir())


def test_matrix_is_built():
    compilers, options, linkers = map(set, zip(*(name.split("-") for name in BUILDS), strict=True))
    assert (compilers, linkers) == ({"gcc", "clang"}, {"bfd", "gold", "lld"})
    assert options >= {"O0", "O2", "Os", "lto", "noplt", "cet", "nopie", "now"}


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.sampled
def test_build(root, debian, build):
    assert_same(root, debian, [BUILT / "shapes" / build / "shapes"])


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.sampled
def test_signal_at_every_instruction(root, host, build):
    assert_same(root, host, [BUILT / "shapes" / build / "shapes", "step"])


@pytest.mark.full
@pytest.mark.parametrize("build", ["gcc-O2-bfd", "clang-O0-lld"])
def test_signal_at_every_instruction_with_module(root, guest, build):
    """Each takes a minute, and the module's part is the same whatever the build."""
    assert_same(root, guest, [BUILT / "shapes" / build / "shapes", "step"])
