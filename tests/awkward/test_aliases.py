"""wrappers.def against what libc exports."""

import re
from collections import defaultdict

import pytest
from harness import LIBENX, REPO
from innocent import AWKWARD, SYSTEM, run_protected

LINES = re.findall(
    r"^(DIRECT|VALIDATE|VERSIONS|HOOK)\((\w+), (.*)\)", (REPO / "wrappers.def").read_text(), re.M
)
WRAPPED = {function for _, function, _ in LINES if not function.startswith("enx_")}


def exports(host, library):
    """Each name's versions, with their addresses."""
    found = defaultdict(dict)
    for line in host.run(["nm", "-D", "--defined-only", library]).check().stdout.splitlines():
        address, _, symbol = line.split()
        name, _, version = symbol.partition("@")
        found[name][version.lstrip("@")] = address
    return dict(found)


@pytest.fixture(scope="module")
def libc(host):
    return exports(host, SYSTEM / "libc.so.6")


def test_every_alias_is_wrapped(libc):
    addresses = {address for name in WRAPPED for address in libc[name].values()}
    aliases = {name for name, versions in libc.items() if addresses & set(versions.values())}
    assert aliases == WRAPPED


def test_every_sibling_is_wrapped(libc):
    """Large-file, fortified and uncancellable forms are functions of their own."""
    names = "|".join(WRAPPED)
    sibling = re.compile(rf"(__|__libc_)?({names})(64)?(_2|_chk|_nocancel)?")
    assert {name for name in libc if sibling.fullmatch(name)} == WRAPPED


def test_every_behaviour_has_its_own_version(host, libc):
    library = exports(host, LIBENX)
    for name in WRAPPED:
        differs = len(set(libc[name].values())) > 1
        assert set(library[name]) == (set(libc[name]) if differs else {""}), name


def test_every_direct_wrapper_takes_the_wrapper_path(guest):
    def walks(case):
        before = guest.counters()["by_wrapper"]
        run_protected(guest, [AWKWARD, case], {})
        return guest.counters()["by_wrapper"] - before

    direct = [function for kind, function, _ in LINES if kind == "DIRECT"]
    assert walks("every_direct_wrapper") - walks("nothing") == len(direct)
