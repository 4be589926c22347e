"""The maps of real code."""

import re
import struct
import subprocess

import pytest
from disasm import BUILT, LIBC, LOADER, SHAPES, build, dump
from harness import DISASM, LIBENX, REPO

BUILDS = {
    "bfd": ["gcc"],
    "bfd, not PIE": ["gcc", "-no-pie", "-fno-pie"],
    "bfd, .plt.sec": ["gcc", "-fcf-protection", "-Wl,-z,ibtplt"],
    "bfd, no PLT": ["gcc", "-fno-plt"],
    "gold": ["gcc", "-fuse-ld=gold"],
    "lld": ["clang", "-fuse-ld=lld"],
    "lld, bound now": ["clang", "-fuse-ld=lld", "-fcf-protection", "-Wl,-z,now,-z,force-ibt"],
    "no unwind data": ["gcc", "-fno-asynchronous-unwind-tables"],
}


def drop_section_headers(path):
    data = bytearray(path.read_bytes())
    struct.pack_into("<Q", data, 40, 0)
    struct.pack_into("<HH", data, 60, 0, 0)
    path.write_bytes(data)


def grep(pattern, lines):
    return [line for line in lines if re.search(pattern, line)]


@pytest.mark.parametrize("way", BUILDS)
def test_each_toolchain(tmp_path, way):
    compiler, *flags = BUILDS[way]
    program = build(tmp_path / "program", "-O2", "-s", "-rdynamic", *flags, compiler=compiler)
    with_sections = dump(program)
    drop_section_headers(program)
    for lines in with_sections, dump(program):
        # Without a PLT, relay is one jump through the GOT, and so a stub itself.
        relay = "@puts" if "-fno-plt" in flags else "relay"
        assert grep(r"^function \S+ relay( plt)? reaches @puts$", lines)
        assert grep(r"^function \S+ choose(?! open)", lines)
        assert len(grep(rf"^site \S+ choose calls {relay} cfa=rsp\+16", lines)) == 2
        assert grep(r"^site \S+ choose calls @printf cfa=rsp\+16", lines)
        assert grep(r"^site \S+ \S+ calls @abort cfa=rsp\+16", lines)
        assert grep(r"^site .* calls @__libc_start_main unknown entry$", lines)


def test_thousands_of_stubs_without_unwind_data(tmp_path):
    source = tmp_path / "stubs.s"
    source.write_text(".rept 20000\n.p2align 5\nmov %fs:0, %r11\njmp *8(%r11)\n.endr\n")
    library = build(tmp_path / "stubs.so", "-shared", "-nostdlib", source=source)
    assert len(grep(r"^function .* open$", dump(library))) == 20000


def test_the_c_library_has_its_roots():
    sites = grep("^site", dump(LIBC))
    assert len(grep(" sigreturn unknown signal$", sites)) == 1
    assert len(grep(" context unknown context$", sites)) == 1
    assert len(grep(" calls any unknown thread$", sites)) == 2
    assert grep(r" syscall 58 cfa=rsp\+0 rip=rdi\+0", sites)


def test_only_the_loader_binds():
    assert grep("^function .* binder", dump(LOADER))
    assert not grep("^function .* binder", dump(LIBC))


def test_the_vdso():
    assert grep("^export @__vdso_clock_gettime ", dump("[vdso]"))


def test_an_import_of_makecontext_is_noted():
    assert dump(BUILT / "tour-plain")[0].endswith(" makes-contexts")
    assert not dump(SHAPES)[0].endswith(" makes-contexts")


def figures(text):
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", text)}


@pytest.mark.parametrize("program", ["/bin/ls", "/bin/tar", "/usr/bin/git"])
def test_inference_agrees_with_the_compiler(host, program):
    found = figures(host.run([BUILT / "blind", program]).check().stdout)
    assert found["sites_same"] > 1000
    assert found["sites_wrong"] + found["sites_missing"] <= found["sites_same"] // 1000
    assert (
        found["instructions_wrong"] + found["instructions_missing"]
        <= found["instructions_same"] // 1000
    )


@pytest.mark.parametrize("build", ["optimised", "plain"])
@pytest.mark.parametrize(
    "trip", ["libc", "jumps", "contexts", "children", "plugin", "exceptions", "assembly"]
)
@pytest.mark.sampled
def test_a_signal_may_land_on_any_instruction(host, build, trip):
    preload = f"LD_PRELOAD={LIBENX} {BUILT / 'stepper.so'}"
    result = host.run(["env", preload, BUILT / f"tour-{build}", trip], enx=True).check()
    assert figures(result.stderr)["steps"] > 1000


def test_stepping_notices_a_missing_rule(host):
    preload = f"LD_PRELOAD={LIBENX} {BUILT / 'stepper.so'}"
    result = host.run(["env", preload, BUILT / "tour-plain", "unknowable"], enx=True)
    assert [report.reason for report in result.reports] == ["no-rule"]


@pytest.mark.parametrize("seed", [SHAPES, BUILT / "tour-plain"], ids=lambda path: path.name)
def test_damaged_files_are_mapped_or_refused(host, seed):
    found = figures(host.run([BUILT / "mutate", seed, 1500]).check().stdout)
    assert found["mapped"] > 500 and found["refused"] > 50


@pytest.mark.full
def test_the_fuzzer_finds_nothing(tmp_path):
    subprocess.run(["make", "-s", BUILT.relative_to(REPO) / "fuzz"], cwd=REPO, check=True)
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    (corpus / "shapes").write_bytes(SHAPES.read_bytes())
    for way, (compiler, *flags) in BUILDS.items():
        # Padding wastes mutations. gold adds none, and lacks the option.
        compact = [] if way == "gold" else ["-Wl,-z,noseparate-code"]
        build(corpus / way, "-O2", "-s", *compact, *flags, compiler=compiler)
    limits = ["-max_total_time=600", "-timeout=60", "-rss_limit_mb=4096", "-max_len=32768"]
    result = subprocess.run(
        [BUILT / "fuzz", *limits, corpus], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr[-6000:]


@pytest.mark.full
def test_every_file_in_the_root_is_mapped(root):
    """With -s, prints the slowest files and the largest maps."""
    script = REPO / "tests/disasm/survey.py"
    result = root.run(["python3", script, DISASM, "/usr", "/opt"], timeout=3000).check()
    print(result.stdout)
    assert figures(result.stdout)["files"] > 500
