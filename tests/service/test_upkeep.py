"""`enx prepare`, `enx gc` and `enx doctor`."""

import pytest
from service import FIND_MAP, LAUNCH, MARKER, STEPS, enx, new_unit, refusal, settings, sh

STORE = "/var/cache/enx"


def has_map(machine, file, store=STORE):
    return machine.exists(f"{store}/{sh(machine, f'{FIND_MAP} {file}').strip()}")


def unseen_copy(machine, source, path):
    sh(machine, f"install -D {source} {path}; echo {path} >>{path}")
    return path


def test_a_units_programs_libraries_and_plugins_get_maps(installed):
    home = installed.tmpdir()
    daemon, helper, plugin = (unseen_copy(installed, STEPS, home / n) for n in ["d", "h", "p/x.so"])
    unit = new_unit(installed, f"ExecStart=/usr/bin/env -i {daemon}", f"ExecReload=-{helper}")
    installed.write(settings(unit), f"prepare = {home}/p\n")
    progress = installed.run(["enx", "prepare", unit]).check().stderr
    assert f"enx: {daemon}: analysing, 4 of " in progress
    files = [daemon, helper, plugin, "/lib/x86_64-linux-gnu/libc.so.6", "/usr/lib/libenx.so"]
    assert all(has_map(installed, file) for file in files)
    assert enx(installed, "prepare", unit)["analysed"] == 0
    sh(installed, f"truncate -s 100 {STORE}/$({FIND_MAP} {daemon})")
    assert enx(installed, "prepare", unit)["analysed"] == 1


def test_a_file_that_was_just_installed_is_not_read_at_each_start(installed):
    fresh = unseen_copy(installed, MARKER, installed.tmpdir() / "fresh")
    enx(installed, "prepare", fresh)
    assert sh(installed, f"find {STORE} -name '*.id' -lname $({FIND_MAP} {fresh})")


def test_a_failure_is_named_and_the_rest_is_prepared(installed):
    good = unseen_copy(installed, MARKER, installed.tmpdir() / "good")
    result = installed.run(["enx", "prepare", "--quiet", "/etc/passwd", "/missing", good])
    assert (result.status, result.stdout, result.stderr.count("\n")) == (1, "", 2), result
    assert has_map(installed, good)


def test_a_containers_maps_stay_in_its_root(installed):
    image, outside = installed.tmpdir(), installed.tmpdir()
    inside = unseen_copy(installed, MARKER, image / "bin/server")
    other = unseen_copy(installed, MARKER, outside / "other")
    sh(installed, f"ln -s {outside} {image}/var; ln -s {other} {image}/bin/link")
    assert "symbolic link" in refusal(installed, "prepare", "--root", image, status=2)
    sh(installed, f"rm {image}/var")
    enx(installed, "prepare", "--root", image)
    store = f"{image}{STORE}"
    assert has_map(installed, inside, store) and has_map(installed, "/usr/lib/libenx.so", store)
    assert not has_map(installed, inside) and not has_map(installed, other, store)


def test_gc_keeps_what_is_needed_or_recent(installed):
    home = installed.tmpdir()
    needed, old, recent = (unseen_copy(installed, LAUNCH, home / name) for name in "abc")
    enx(installed, "enable", new_unit(installed, f"ExecStart={needed}"))
    enx(installed, "prepare", old)
    sh(installed, f"cd {STORE}; touch notes; touch -d '40 days ago' notes *.map")
    enx(installed, "prepare", recent)
    planned = enx(installed, "gc", "--dry-run")
    assert has_map(installed, old) and enx(installed, "gc") == planned
    assert [has_map(installed, file) for file in (needed, old, recent)] == [True, False, True]
    enx(installed, "gc", "--days", "0")
    assert [has_map(installed, file) for file in (needed, recent)] == [True, False]
    assert sh(installed, f"find {STORE} -xtype l -o -name notes") == f"{STORE}/notes\n"
    assert "whole number" in refusal(installed, "gc", "--days", "-1", status=2)


def findings(machine, *options):
    checks = enx(machine, "doctor", *options, status=1)["checks"]
    assert all(("cure" in check) == (check["result"] != "ok") for check in checks)
    return {check["check"]: check for check in checks}


FAULTS = {
    "store": (f"chmod o+w {STORE}", f"chmod o-w {STORE}"),
    "library": ("mv /usr/bin/enx-disasm /", "mv /enx-disasm /usr/bin"),
    # These cover the kernel's files in this root's own mount namespace.
    "aslr": (
        "echo 0 >/zero; mount --bind /zero /proc/sys/kernel/randomize_va_space",
        "umount /proc/sys/kernel/randomize_va_space",
    ),
    "secure-boot": (
        "mount -t tmpfs fake /sys/module; mkdir -p /sys/module/module/parameters; "
        "echo Y >/sys/module/module/parameters/sig_enforce",
        "umount /sys/module",
    ),
    "selinux": (
        "mount -t tmpfs fake /sys/fs; mkdir /sys/fs/selinux; echo 1 >/sys/fs/selinux/enforce",
        "umount /sys/fs",
    ),
}


@pytest.mark.parametrize("check", FAULTS)
def test_doctor_finds_each_fault(installed, check):
    before = findings(installed)
    assert before["module"]["result"] == "fail"
    sh(installed, FAULTS[check][0])
    try:
        found = findings(installed)[check]
    finally:
        sh(installed, FAULTS[check][1])
    assert found["result"] == ("warn" if check == "selinux" else "fail")
    assert check not in ("store", "library") or before[check]["result"] == "ok"


@pytest.mark.parametrize(
    ("release", "config", "kernel"),
    [
        ("6.12.9-amd64", "CONFIG_FTRACE_SYSCALLS=y", "is supported"),
        ("6.1.0-9-rt-amd64", "CONFIG_FTRACE_SYSCALLS=y\nCONFIG_PREEMPT_RT=y", "real-time"),
        ("6.1.0-9-tiny", "", "lacks CONFIG_FTRACE_SYSCALLS"),
        ("7.2.13+deb14-amd64", "CONFIG_FTRACE_SYSCALLS=y", "is supported"),
        ("5.10.1", "CONFIG_FTRACE_SYSCALLS=y", "not supported"),
    ],
)
def test_doctor_checks_the_next_kernel(installed, release, config, kernel):
    assert "not installed" in findings(installed, "--kernel", release)["kernel"]["detail"]
    installed.write(f"/boot/config-{release}", f"#\n{config}\n")
    sh(installed, f"mkdir -p /lib/modules/{release}")
    found = findings(installed, "--kernel", release)
    assert kernel in found["kernel"]["detail"]
    assert f"linux-headers-{release}" in found["module"]["cure"]
