"""scripts/deps on a distribution that it does not install for."""

import pytest
from harness import REPO, Root

OTHERS = {
    "apt": ("", "libzydis-dev"),
    "dnf": (
        """cd /usr/bin; rm apt-get; echo '[ "$3" != zydis-devel ]' >rpm; chmod +x rpm""",
        "install zydis-devel\n",
    ),
}


@pytest.mark.own_guest
@pytest.mark.parametrize("manager", OTHERS)
def test_it_names_what_is_missing(manager):
    disguise, expected = OTHERS[manager]
    with Root() as root:
        root.write("/etc/os-release", "ID=other\n")
        root.run(f"mkdir /enx; cp -r {REPO}/scripts /enx; {disguise}").check()
        said = root.run(["/enx/scripts/deps", "build"]).check().stderr
    assert f"Run: {manager} install" in said and expected in said
