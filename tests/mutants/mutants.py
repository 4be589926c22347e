"""Each check of the library and the module, how to take it out, and a test that then fails."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mutant:
    name: str
    path: str
    old: str
    new: str
    tests: str
    """A cmocka program's name, or a directory of tests/ and then pytest's -k expression."""


def off(name: str, path: str, condition: str, tests: str) -> Mutant:
    """The condition never holds."""
    return Mutant(name, path, condition, f"(0 && ({condition}))", tests)


def on(name: str, path: str, condition: str, tests: str) -> Mutant:
    """The condition always holds."""
    return Mutant(name, path, condition, f"(1 || ({condition}))", tests)


def stopped(words: str) -> str:
    return f"violations test_with_module and ({words})"


def alone(words: str) -> str:
    return f"violations test_without_module and ({words})"


WALK, FULL_WALK, ROOT, STACK_READ, MAIN_FRAMES = (
    f"core/walk/{name}"
    for name in ["walk.c", "full-walk.c", "root.h", "stack-read.h", "main-frames.h"]
)
WALKER = [
    on("usual-edge", WALK, "enx_edge_exists(walk, at.object, at.site, below)", "walk"),
    on("usual-callee", WALK, "at->site->callee == (uint32_t)below", "walk"),
    on("usual-taken", WALK, "enx_is_plainly_taken(at->object, below)", "walk"),
    on("usual-syscall", WALK, "at->site->kind == ENX_SITE_SYSCALL", "walk"),
    on("usual-thread-root", WALK, "enx_root_is_thread(walk, at->sp)", "walk"),
    off("usual-upwards", STACK_READ, "cfa < *sp + 8", "walk"),
    off("usual-saved-rbp", WALK, "lag.sp != at.sp", "walk"),
    on("main-function", WALK, "below.id == space->main_frames.main.id", "walk"),
    on("main-frames-first", WALK, "ip == space->main_frames.ips[0]", "walk"),
    off("main-frames-rest", MAIN_FRAMES, "ip != frames->ips[i]", "walk"),
    on(
        "main-frames-root",
        MAIN_FRAMES,
        "enx_root_is_entry(walk, walk->space->program, frames->rule, sp)",
        "walk",
    ),
    off("syscall", FULL_WALK, "!site || site->kind != ENX_SITE_SYSCALL", "walk"),
    off("call-precedes", FULL_WALK, "site->kind == ENX_SITE_SYSCALL && !at->below_gate", "walk"),
    Mutant("callee", FULL_WALK, "check_edge(at, object, site);", "(void)check_edge;", "walk"),
    off("upwards", FULL_WALK, "at->regs[ENX_RSP] < sp", "walk"),
    off("delivery", FULL_WALK, "at->walk->root && !delivery", "walk"),
    Mutant("delivery-wins", FULL_WALK, "at->regs[ENX_RIP] = delivery->ip;", "", "walk"),
    Mutant("unknown-code", FULL_WALK, "if (at->below_signal) {", "if (1) {", "walk"),
    Mutant(
        "no-rule", FULL_WALK, "fail(at, ENX_FAULT_NO_RULE, ENX_LIKE_SWITCH);", "finish(at);", "walk"
    ),
    Mutant("unreadable", FULL_WALK, "get_lost(at, ENX_FAULT_UNREADABLE);", "finish(at);", "walk"),
    off("stack-bounds", STACK_READ, "address >= limit", "walk"),
    off("entry-object", ROOT, "!(object->flags & ENX_OBJECT_ENTRY)", "walk"),
    off("entry-thread", ROOT, "walk->root && walk->root != entry", "walk"),
    on("entry-position", ROOT, "entry + 8 - sp <= ENX_ENTRY_SLACK", "walk"),
    on("thread-not-first", ROOT, "walk->root != walk->space->entry_sp", "walk"),
    on(
        "thread-position",
        ROOT,
        "walk->root + ENX_THREAD_SLACK - sp <= 2UL * ENX_THREAD_SLACK",
        "walk",
    ),
    Mutant(
        "endless-walk",
        FULL_WALK,
        "fail(at, ENX_FAULT_TOO_DEEP, ENX_LIKE_NOTHING)",
        "finish(at)",
        alone("loop"),
    ),
    on("context-root", FULL_WALK, "is_context_root(at, true)", alone("context_root")),
    off(
        "mapless-call",
        FULL_WALK,
        "at->arrival == BY_RETURN && kind != ENX_SITE_INDIRECT",
        alone("no_call_in_plugin"),
    ),
    off("map-checksum", "core/map/map.c", "header->checksum != enx_map_checksum(header)", "map"),
    off("map-stamp", "core/map/map.c", "stamp != enx_store_stamp(header)", "map"),
    on("map-tables", "core/map/map.c", "tables_fit(header)", "map"),
]

STORE, STACK = "libenx/objects/store.c", "libenx/checks/stack.c"
WRAPPER_PATH, READ_ONLY = "libenx/gate/wrapper-path.c", "libenx/base/read-only.c"
LIBRARY = [
    Mutant(
        "walk-alone",
        WRAPPER_PATH,
        "validate_alone(regs, index, number);",
        "(void)validate_alone;",
        alone("far_no_call"),
    ),
    Mutant(
        "walk-wrapper-path",
        WRAPPER_PATH,
        "verdict = enx_verdict(&walk, target->plan.kinds)",
        "verdict = 0 * enx_verdict(&walk, target->plan.kinds)",
        stopped("far_no_call"),
    ),
    off(
        "walk-redirect-path",
        "libenx/gate/redirect-path.c",
        "verdict == ENX_FAILED",
        stopped("far_no_call"),
    ),
    on(
        "jit-needs-setting",
        STACK,
        "switched && settings->switches",
        "violations names_the_jit_setting",
    ),
    off("jit-native-frames", STACK, "!walk->likeness", "violations jit_still_checks"),
    Mutant(
        "kill-alone",
        "libenx/report/report.c",
        " && !violation.audit)",
        " && 0)",
        alone("far_no_call"),
    ),
    off(
        "tables-read-only",
        READ_ONLY,
        "enx_sys(SYS_mprotect, enx_area_start, AREA_SIZE, PROT_READ)",
        alone("tables_written"),
    ),
    on(
        "update-read-only",
        READ_ONLY,
        "!enx_sys(SYS_mprotect, copy, TABLES_SIZE, PROT_READ)",
        "awkward root and tables_watched",
    ),
    on(
        "tables-sealed",
        "libenx/main.c",
        "backend->seal(__ehdr_start, _end - __ehdr_start)",
        stopped("tables_"),
    ),
    on("maps-sealed", STORE, "enx_backend()->seal(data, size)", stopped("tables_")),
    on("map-owner", STORE, "enx_store_trusts(&st, enx_process()->user)", "core another_user"),
    on("map-of-this-file", STORE, "describes(map.header, wanted)", "core another_file"),
    off(
        "kernel-required",
        "libenx/backend/module.c",
        "settings->require_kernel",
        "core require_kernel",
    ),
    on(
        "allowed-site",
        "libenx/config/profile.c",
        "ids[count] == id",
        "service exempt_and_no_other",
    ),
    Mutant(
        "allowed-file",
        "libenx/report/site.c",
        "place->file = object->map.header->content;",
        "place->file.low = object->head;",
        "service content_of_the_file",
    ),
    Mutant(
        "above-allowed-call",
        FULL_WALK,
        "if (is_allowed(at, fault, likeness))",
        "if (0)",
        "service above_an_exempt_call",
    ),
]

DISPATCH, REQUEST, PROBES = (f"kmod/entry/{name}.c" for name in ["dispatch", "request", "probes"])
CODE, MEMORY, RANGES, SEALS = (
    f"kmod/memory/{name}.c" for name in ["trusted-code", "changes", "ranges", "seals"]
)
NONCE, NONCE_H, ORIGIN_H = (f"kmod/checks/{name}" for name in ["nonce.c", "nonce.h", "origin.h"])
MODULE = [
    off("32-bit", ORIGIN_H, "in_ia32_syscall()", stopped("entry_32_bit")),
    off("x32", ORIGIN_H, "number - __X32_SYSCALL_BIT < ENX_X32_NUMBERS", stopped("entry_x32")),
    Mutant(
        "origin",
        DISPATCH,
        "outcome = enx_origin_check_code(call);",
        "(void)0;",
        stopped("anonymous_code"),
    ),
    off("guarded-set", DISPATCH, "enx_nonce_guards(call)", stopped("far_no_call")),
    off(
        "update-guarded",
        DISPATCH,
        "regs->ip == call->setup->update_site",
        "module through_the_gate",
    ),
    off("update-ends", DISPATCH, "regs->ip != call.setup->raw_site", "module ends_an_update"),
    Mutant(
        "call-voids-nonce",
        DISPATCH,
        "thread->nonce.path = ENX_NO_NONCE;",
        "",
        stopped("nonce_after_another_call"),
    ),
    Mutant(
        "signal-voids-nonce",
        PROBES,
        "thread->nonce.path = ENX_NO_NONCE;",
        "",
        stopped("nonce_in_handler"),
    ),
    Mutant("signal-ends-update", PROBES, "thread->updating = false;", "", "module ends_an_update"),
    on("children", PROBES, "enrol_child(parent, task, flags)", stopped("in_child or in_thread")),
    Mutant(
        "never-writable",
        CODE,
        "(VM_ACCOUNT | VM_NORESERVE)",
        "0",
        stopped("code_"),
    ),
    Mutant("private", CODE, "VM_WRITE | VM_MAYSHARE", "VM_WRITE", stopped("shared")),
    off("real-file", CODE, "path->mnt->mnt_flags & MNT_INTERNAL", stopped("memfd")),
    on("loaded-file", CODE, "is_trusted(process, &code, &places)", stopped("file_mapped")),
    on("loaded-place", CODE, "entry->code.base == code->base", stopped("elsewhere")),
    on("both-bytes", CODE, "enx_code_is_trusted_at(process, last)", stopped("instruction_")),
    off(
        "fast-path-ends",
        "kmod/memory/trusted-code.h",
        "READ_ONCE(process->facts.hot_code_in_doubt)",
        stopped("made_writable"),
    ),
    off("shared-mapping", CODE, "fd_file(fd)->f_mode & FMODE_WRITE", stopped("by_shared_mapping")),
    off("userfaultfd", CODE, "may_be_supplied(process, vma)", stopped("userfaultfd")),
    on("sealed", SEALS, "call->thread->updating", stopped("tables_")),
    on("advice", RANGES, "!enx_advice_discards(regs->dx)", stopped("tables_advised")),
    off("own-memory", MEMORY, "reaches_code(range)", stopped("proc_mem")),
    on("segments", RANGES, "!(regs->dx & SHM_REMAP)", stopped("from_below")),
    Mutant("io-uring", MEMORY, "WRITE_ONCE(*cause, true);", "", "violations io_uring_reduces"),
    on(
        "sigreturn",
        "kmod/call/signal-frames.c",
        "thread->signals[i].frame == frame",
        stopped("sigreturn"),
    ),
    on("nonce-value", NONCE_H, "value == nonce->value", stopped("nonce_")),
    on("nonce-call", NONCE_H, "number == nonce->number", stopped("nonce_")),
    on("nonce-site", NONCE_H, "regs->ip == nonce->ip", stopped("nonce_")),
    on("nonce-position", NONCE_H, "regs->sp == nonce->sp", stopped("nonce_")),
    on("nonce-reach", NONCE_H, "nonce->sp - regs->sp <= ENX_NONCE_REACH", stopped("nonce_")),
    on(
        "nonce-in-libc",
        NONCE,
        "enx_range_holds(call->process->image.hot[ENX_LIBC], regs->ip)",
        stopped("nonce_"),
    ),
    off(
        "verdict",
        "kmod/checks/stack.c",
        "call->verdict & ENX_VERDICT_FAILED",
        stopped("far_no_call"),
    ),
    on("stack-exists", NONCE, "enx_range_holds(stack, sp - 1)", stopped("read_only_memory")),
    on("authorise-site", REQUEST, "regs->ip == call->setup->authorise_site", "module one_site"),
    on("update-site", REQUEST, "regs->ip == call->setup->update_site", "module one_site"),
    on("report-site", REQUEST, "regs->ip == call->setup->raw_site", "module one_site"),
    Mutant("seal-in-update", REQUEST, "if (thread->updating)", "if (1)", "module out_of_turn"),
    off("pid-1", REQUEST, "is_global_init(current)", "module of_the_machine"),
    on("one-thread", REQUEST, "thread_group_empty(current)", "module test_enrolment"),
    Mutant("kill", "kmod/call/call.h", "send_sig(SIGKILL, current, 1);", "", stopped("in_sandbox")),
    Mutant(
        "cancel", "kmod/call/call.h", "enx_call_answer(regs, -EPERM);", "", stopped("in_sandbox")
    ),
]

POLICY, LINKER = "kmod/entry/policy.c", "core/link/linker.c"
TABLES = [
    Mutant(
        "pins",
        POLICY,
        "outcome = enx_origin_check_unpinned(call, pins);",
        "(void)enx_origin_check_unpinned;",
        "tables stopped",
    ),
    on("table", POLICY, "outcome || test_bit(number, pins->table)", "tables stopped"),
    off(
        "removed",
        "kmod/checks/allowlist.c",
        "test_bit(number, pins->removed)",
        "tables removed_call",
    ),
    on("restart-site", POLICY, "site == call->thread->last_ip", "tables restart_syscall"),
    Mutant(
        "lifted-by-unlisted",
        "kmod/memory/unlisted.c",
        "return is_mapped(process, pins);",
        "return 1 || is_mapped(process, pins);",
        "tables stopped",
    ),
    Mutant(
        "pins-of-fork",
        "kmod/state/state.c",
        "RCU_INIT_POINTER(process->pins, enx_pins_get(&parent->pins));",
        "",
        "tables in_child",
    ),
    on("link-checksum", LINKER, "reach->checksum == checksum(reach)", "tables damaged_one"),
    off(
        "own-references",
        "libenx/objects/reach.c",
        "object->flags & ENX_OBJECT_SELF",
        "tables inspect_shows",
    ),
]

EDGE, ARGUMENTS, USUAL_ARGUMENTS = (
    "core/walk/edge.c",
    "core/walk/arguments.c",
    "core/walk/arguments-fastpath.h",
)
CALLS = [
    Mutant(
        "taken",
        EDGE,
        "if (is_taken(space, callee))",
        "if (1 || is_taken(space, callee))",
        "calls root and a_way_to",
    ),
    on(
        "plainly-taken",
        "core/walk/edge.h",
        "enx_is_plainly_taken(callee.object, callee.id)",
        "calls root and a_way_to",
    ),
    Mutant(
        "usual-wrapper-taken",
        EDGE,
        "return !callee.object && target == ENX_MAP_ANY &&",
        "return !callee.object ? 1 : 0 &&",
        "calls root and a_way_to",
    ),
    off("relay", EDGE, "space->relays[i].function == callee.id", "calls guest and a_relay"),
    on("usual-pointer", WALK, "!at.site->constrained", "calls root and given_pointer"),
    on("usual-number", USUAL_ARGUMENTS, "value == row->value", "calls root and changed_argument"),
    on(
        "usual-address",
        USUAL_ARGUMENTS,
        "value == object->bias + row->value",
        "calls root and changed_argument",
    ),
    on(
        "usual-changed-number",
        USUAL_ARGUMENTS,
        "value == ((row->value & keep) | set)",
        "calls root and handed_down",
    ),
    on("usual-name", "core/walk/edge.h", "object->map.names[function] == name", "walk"),
    on("usual-handed-down", USUAL_ARGUMENTS, "!listed", "calls root and handed_down"),
    Mutant(
        "pointer",
        FULL_WALK,
        "ruling.fault = ENX_FAULT_WRONG_POINTER;",
        "(void)0;",
        "calls root and given_pointer",
    ),
    on(
        "arguments",
        "libenx/checks/args.h",
        "enx_arguments_check(walk, kinds)",
        "calls root and changed_argument",
    ),
    off(
        "arguments-wrapper-path",
        WRAPPER_PATH,
        "walk.fault == ENX_FAULT_WRONG_ARGUMENT",
        "calls guest and wrapper_path_alone",
    ),
    Mutant(
        "arguments-of-child",
        WRAPPER_PATH,
        "check_arguments(regs, index);",
        "(void)check_arguments;",
        "calls guest and for_the_shell",
    ),
    Mutant("handed-down", ARGUMENTS, "inherited = row;", "return 0;", "calls root and handed_down"),
    Mutant(
        "fatal-first",
        "libenx/gate/verdict.c",
        "*walk = strict;",
        "(void)0;",
        "calls root and hides_no_other",
    ),
    on(
        "nonce-arguments",
        "kmod/checks/args.h",
        "enx_binding_holds(&call->thread->nonce, call->regs)",
        stopped("other_arguments"),
    ),
    on(
        "learned-edge",
        STACK,
        "enx_profile_has(edge.key)",
        "calls root and never_took",
    ),
    off(
        "listed-program",
        "libenx/checks/args.c",
        "try_path(path) == UNLISTED",
        "calls root and never_started",
    ),
    on(
        "listed-program-in-module",
        "kmod/checks/args.c",
        "enx_programs_have(programs, path)",
        "calls module_sees",
    ),
]

FASTPATH, FLOW = "kmod/entry/fastpath.c", "kmod/checks/flow.c"
ORDER = [
    on(
        "usual-pin",
        FASTPATH,
        "enx_pins_have(pins, ENX_PIN(ip, number))",
        "tables borrowed_from_the_table",
    ),
    on("usual-table", FASTPATH, "test_bit(number, pins->table)", "tables unused_function"),
    off(
        "usual-hot-code",
        FASTPATH,
        "READ_ONCE(process->facts.hot_code_in_doubt)",
        stopped("libc_made_writable"),
    ),
    off("usual-flow", FASTPATH, "!allowed", "order plain"),
    on("cache-site", FASTPATH, "cache->ips[slot_of(number)] == ip", stopped("after_genuine_call")),
    on("cache-number", FASTPATH, "cache->numbers[slot_of(number)] == number", "tables slot_mate"),
    Mutant(
        "cache-ends",
        "kmod/state/state.h",
        "atomic_long_inc_return(&process->epoch);",
        "",
        stopped("writable_and_left"),
    ),
    off("usual-write", FASTPATH, "enx_memory_may_be_own(regs->di)", stopped("proc_mem_write")),
    on("usual-path", FASTPATH, "thread->nonce.path == ENX_WRAPPER_PATH", stopped("by_fast_path")),
    on("usual-pages", FASTPATH, "enx_memory_is_plain(thread, regs)", "module fast_path"),
    on(
        "answered-pages",
        FASTPATH,
        "thread->cache.needs[slot_of(number)] == ENX_NEEDS_NONCE",
        "module fast_path",
    ),
    Mutant(
        "answered-nonce",
        FASTPATH,
        "upper_32_bits(regs->orig_ax)",
        "nonce->value",
        "module fast_path",
    ),
    Mutant("seal-ends-cache", SEALS, "enx_process_changed(process);", "", "module new_seal"),
    off(
        "usual-shared-mapping",
        "kmod/memory/changes-fastpath.c",
        "data_race(file->f_mode) & FMODE_WRITE",
        stopped("by_shared_mapping"),
    ),
    Mutant(
        "usual-call-voids-nonce",
        FASTPATH,
        "thread->nonce.path = ENX_NO_NONCE;",
        "",
        stopped("by_fast_path"),
    ),
    on(
        "usual-authorise-site",
        FASTPATH,
        "ip == process->image.setup.authorise_site",
        "module one_site",
    ),
    off("flow", FLOW, "position->state != ENX_FLOW_ANY", "order plain"),
    Mutant(
        "flow-of-handler",
        PROBES,
        ".state = ENX_FLOW_HANDLER",
        ".state = ENX_FLOW_ANY",
        "order first_in",
    ),
    Mutant(
        "flow-restored",
        FLOW,
        "call->thread->position = signal->position;",
        "",
        "order around",
    ),
    Mutant("flow-under-filter", FLOW, "thread->watched = true;", "", "order under_filter"),
    off("picked", "kmod/checks/mtd.h", "call->setup->checks & ENX_CHECK_MTD", "order picked_write"),
]

BOUNDS = [
    Mutant(
        "oversized-range",
        RANGES,
        "*ranges = enx_range_begun(",
        "*ranges = enx_range_whole(",
        stopped("oversized"),
    ),
    Mutant("seals-without-origin", SEALS, " ?: checks & -checks", "", stopped("tables_made")),
    off("seals-bounded", SEALS, "!left--", "module long_to_look"),
    Mutant(
        "overdraft", "kmod/base/alloc.c", "return over;", "return false;", "module cgroups_limit"
    ),
    Mutant(
        "report-timer",
        "kmod/report/stderr-copy.c",
        "mod_timer(",
        "(void)sizeof mod_timer(",
        "module never_ends",
    ),
    Mutant(
        "gate-stack-abandoned",
        PROBES,
        "enx_gate_stack_abandon(thread);",
        "",
        "awkward guest and handlers_stay",
    ),
    on("usual-nonce-arguments", FASTPATH, "enx_binding_holds(nonce, regs)", "module fast_path"),
    on(
        "usual-late-object", WALK, "enx_space_is_current(space, object, ip)", alone("closed_unseen")
    ),
    on(
        "false-sandbox",
        SEALS,
        "READ_ONCE(call->process->facts.told_of_filter)",
        "relaxations false_note",
    ),
    off(
        "full-in-module",
        "kmod/report/violation.c",
        "call->process->image.extension.flags & ENX_EXTEND_REQUIRE_FULL",
        "relaxations shown_or_refused and uring",
    ),
    on(
        "full-in-library",
        "libenx/report/relaxed.c",
        "!enx_settings()->require_full",
        "relaxations shown_or_refused and tails",
    ),
    on(
        "findable",
        EDGE,
        "has_flag(callee, ENX_FUNCTION_FINDABLE)",
        "relaxations root and no_lookup",
    ),
    off("own-scope", FULL_WALK, "exact && !at->met_own_scope", "relaxations root and unmarks"),
]

# Each is a part of `make test-full`.
SWITCHING = "core/walk/switching.c"
CURES = [
    on("switch-by-pointer", SWITCHING, "!is_about_callee(fault)", "unusual root and an_attack"),
    on("switch-entered", SWITCHING, "seen.entered", "unusual root and less_than_jit"),
    on(
        "switch-injected",
        SWITCHING,
        "space->may_be_injected(walk, below.object)",
        "unusual root and an_attack",
    ),
    off("hook-target", EDGE, "detour->name != name", "unusual root and for_its_slot"),
    on(
        "hook-function",
        EDGE,
        "function_reaches(search, object, row->function, hops - 1)",
        "unusual root and learning_records",
    ),
    off(
        "learns-no-seal",
        "libenx/config/learning.c",
        "undoes && id != enx_exemption_of_wrappers()",
        "unusual user and never_opens",
    ),
    on("exempt-id", "kmod/state/exemptions.c", "entry->id == id", "unusual guest and its_cure"),
    off(
        "relocated-ends",
        "kmod/memory/changes.c",
        "can_alter_code(call)",
        "unusual guest and only_the_loader",
    ),
]
UNITS = "kmod/entry/proc-units.c"
SERVICES = [
    on("switch-by-protected", UNITS, "!has_library()", "module no_protected_process"),
    off("switch-by-opener", UNITS, "file->f_mode & FMODE_WRITE", "module no_protected_process"),
    on(
        "switch-of-one-unit",
        "kmod/state/state.h",
        "READ_ONCE(process->unit->switched)",
        "module and_back",
    ),
    Mutant(
        "own-log-limit",
        "kmod/report/log.c",
        "&unit->log_limit",
        "&enx_no_unit.log_limit",
        "module noisy",
    ),
    on("ids-of-own-file", "libenx/exec/children.c", "is_own_file(path)", "service differing_ids"),
    on(
        "own-settings",
        "libenx/config/per-program.c",
        "is_this_program(word)",
        "service host and of_its_own",
    ),
]
PATTERNS, SEALED = "core/profile/patterns.c", "libenx/checks/sealed-data.c"
VALUES = [
    off("prefix-climbs", PATTERNS, "enx_path_climbs(path + pattern->literal)", "calls a_pattern"),
    off("rest-climbs", PATTERNS, "enx_path_climbs(rest)", "calls root and relative_path"),
    on("wild-in-command", PATTERNS, "kind != ENX_VALUE_COMMAND", "calls a_pattern"),
    on("own-site", "libenx/checks/values.c", "!own && !by_place", "calls root and own_patterns"),
    on(
        "writable-constant",
        "libenx/checks/values.c",
        "!(segments[i].p_flags & PF_W)",
        "calls root and genuine_site",
    ),
    off("seal-changed", SEALED, "has_changed(&seal)", "calls root and stopped_at_its_call"),
    Mutant(
        "seal-validated",
        "libenx/gate/wrapper-path.c",
        "validate_alone(regs, index, SYS_brk);",
        "(void)index;",
        "calls root and needs_a_valid_stack",
    ),
    off(
        "pointer-values",
        "core/walk/edge.c",
        "pointer->values != ENX_MAP_NONE",
        "calls root and from_read_only_data",
    ),
    on(
        "pointer-tags",
        "core/walk/edge.h",
        "site->callee == ENX_MAP_ANY",
        "calls root and (another_type or its_slot)",
    ),
    on(
        "edge-by-name",
        "core/walk/full-walk.c",
        "!at.unlearned_by_name",
        "calls root and survives_a_rebuild",
    ),
]
GROUPS = {
    "walker": WALKER,
    "library": LIBRARY,
    "module": MODULE,
    "tables": TABLES,
    "calls": CALLS,
    "order": ORDER,
    "bounds": BOUNDS,
    "cures": CURES,
    "services": SERVICES,
    "values": VALUES,
}
MUTANTS = [mutant for group in GROUPS.values() for mutant in group]
