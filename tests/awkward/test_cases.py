"""Every case in cases/ and exceptions.cc behaves under enx as it does without."""

import pytest
from innocent import AWKWARD, EXCEPTIONS, assert_same, cases_of

# The analyser must not or cannot be started, so the plugin is walked by its unwind data.
MAPLESS = {
    "plugin_after_unshare",
    "plugin_at_resource_limits",
    "plugin_in_chroot",
    "plugin_under_filter",
}
# These run a plugin's code before the library can know of it.
EARLY = {
    "coroutine_in_new_namespace",
    "plugin_in_new_namespace",
    "plugin_whose_resolver_calls",
    "plugin_without_start_files",
    "timer_while_threads_load",
}
# The signal interrupted no object's code.
UNROOTED = {"call_to_null", "signal_during_generated_code"}


def assert_innocent(root, machine, program, name, **env):
    assert_same(
        root,
        machine,
        [program, name],
        env=env,
        mapless=name in MAPLESS,
        unrooted=name in UNROOTED,
        early=name in EARLY,
    )


@pytest.mark.parametrize("name", cases_of(AWKWARD))
@pytest.mark.sampled
def test_c(root, debian, name):
    assert_innocent(root, debian, AWKWARD, name)


@pytest.mark.parametrize("name", cases_of(EXCEPTIONS))
def test_cxx(root, debian, name):
    assert_innocent(root, debian, EXCEPTIONS, name)


@pytest.mark.full
@pytest.mark.parametrize(
    ("program", "name"),
    [
        pytest.param(program, name, id=name)
        for program in (AWKWARD, EXCEPTIONS)
        for name in cases_of(program)
    ],
)
def test_with_flow_and_mtd(root, guest, program, name):
    assert_innocent(root, guest, program, name, ENX_CHECKS="+flow,+mtd")
