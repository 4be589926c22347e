import pytest
from harness import Root

pytest.register_assert_rewrite("service")


@pytest.fixture(scope="module")
def installed():
    """A root with no running systemd, in which enx is installed and has a store of its own."""
    from service import install

    with Root() as root:
        root.run("mount -t tmpfs -o mode=755 store /var/cache/enx").check()
        install(root)
        yield root
