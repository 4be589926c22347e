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


def off(name, path, condition, tests):
    """The condition never holds."""
    return Mutant(name, path, condition, f"(0 && ({condition}))", tests)


def on(name, path, condition, tests):
    """The condition always holds."""
    return Mutant(name, path, condition, f"(1 || ({condition}))", tests)


def stopped(words):
    return f"violations test_with_module and ({words})"


def alone(words):
    return f"violations test_without_module and ({words})"


WALK, TRACE, ROOT, GATE = (f"libenx/{name}" for name in ["walk.c", "trace.c", "root.h", "gate.c"])
FLOOR = "libenx/floor.h"
WALKER = [
    on("usual-edge", WALK, "enx_edge_exists(walk, at.object, at.site, below)", "walk"),
    on("usual-callee", WALK, "at->site->callee == (uint32_t)below", "walk"),
    on("usual-taken", WALK, "enx_is_plainly_taken(at->object, below)", "walk"),
    on("usual-syscall", WALK, "at->site->kind == ENX_SITE_SYSCALL", "walk"),
    on("usual-thread-root", WALK, "enx_root_is_thread(walk, at->sp)", "walk"),
    off("usual-upwards", "libenx/trace.h", "cfa < *sp + 8", "walk"),
    off("usual-saved-rbp", WALK, "lag.sp != at.sp", "walk"),
    on("floor-of-main", WALK, "below.id == space->main_frames.main.id", "walk"),
    on("floor-first", WALK, "ip == space->main_frames.ips[0]", "walk"),
    off("floor-rest", FLOOR, "ip != floor->ips[i]", "walk"),
    on(
        "floor-root",
        FLOOR,
        "enx_root_is_entry(walk, walk->space->program, floor->rule, sp)",
        "walk",
    ),
    off("syscall", TRACE, "!site || site->kind != ENX_SITE_SYSCALL", "walk"),
    off("call-precedes", TRACE, "site->kind == ENX_SITE_SYSCALL && !at->below_gate", "walk"),
    Mutant("callee", TRACE, "check_edge(at, object, site);", "(void)check_edge;", "walk"),
    off("upwards", TRACE, "at->regs[ENX_RSP] < sp", "walk"),
    off("delivery", TRACE, "at->walk->root && !delivery", "walk"),
    Mutant("delivery-wins", TRACE, "at->regs[ENX_RIP] = delivery->ip;", "", "walk"),
    Mutant("unknown-code", TRACE, "if (at->below_signal) {", "if (1) {", "walk"),
    Mutant("no-rule", TRACE, "fail(at, ENX_FAULT_NO_RULE, true);", "finish(at);", "walk"),
    Mutant("unreadable", TRACE, "get_lost(at, ENX_FAULT_UNREADABLE);", "finish(at);", "walk"),
    off("stack-bounds", "libenx/trace.h", "address >= limit", "walk"),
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
        "endless-walk", TRACE, "fail(at, ENX_FAULT_TOO_DEEP, false)", "finish(at)", alone("loop")
    ),
    on("context-root", TRACE, "is_context_root(at, true)", alone("context_root")),
    off("mapless-call", TRACE, "kind != ENX_SITE_INDIRECT", alone("no_call_in_plugin")),
    off("map-checksum", "libenx/map.c", "header->checksum != enx_map_checksum(header)", "map"),
    off("map-stamp", "libenx/map.c", "stamp != enx_store_stamp(header)", "map"),
    on("map-tables", "libenx/map.c", "tables_fit(header)", "map"),
]

STORE = "libenx/store.c"
LIBRARY = [
    Mutant(
        "walk-alone",
        GATE,
        "validate_alone(regs, index, number);",
        "(void)validate_alone;",
        alone("far_no_call"),
    ),
    Mutant(
        "walk-first-way",
        GATE,
        "verdict = judge(&walk, target->kinds)",
        "verdict = 0 * judge(&walk, target->kinds)",
        stopped("far_no_call"),
    ),
    off("walk-second-way", GATE, "verdict == FAILED", stopped("far_no_call")),
    off("jit-needs-setting", GATE, "!enx_tables.settings.jit", "violations names_the_jit_setting"),
    off("jit-native-frames", GATE, "!walk->jit_like", "violations jit_still_checks"),
    Mutant("kill-alone", "libenx/report.c", "if (!audit)", "if (0)", alone("far_no_call")),
    off(
        "tables-read-only",
        "libenx/tables.c",
        "enx_sys(SYS_mprotect, &enx_tables, sizeof(enx_tables), PROT_READ)",
        alone("tables_written"),
    ),
    on(
        "update-read-only",
        "libenx/tables.c",
        "!enx_sys(SYS_mprotect, draft, DRAFT_SIZE, PROT_READ)",
        "awkward root and tables_watched",
    ),
    on(
        "tables-sealed",
        "libenx/enrol.c",
        "enx_tables_seal(__ehdr_start, _end - __ehdr_start)",
        stopped("tables_"),
    ),
    on("maps-sealed", STORE, "enx_tables_seal(data, size)", stopped("tables_")),
    on("map-owner", STORE, "enx_store_trusts(&st, enx_tables.user)", "core another_user"),
    on("map-of-this-file", STORE, "describes(map.header, wanted)", "core another_file"),
    off("kernel-required", "libenx/enrol.c", "settings->require_kernel", "core require_kernel"),
    on(
        "allowed-site", "libenx/site.c", "settings->allowed[i] == id", "service exempt_and_no_other"
    ),
    Mutant(
        "allowed-file",
        "libenx/site.c",
        "place->file = object->map.header->content;",
        "place->file.low = object->head;",
        "service content_of_the_file",
    ),
    Mutant(
        "above-allowed-call",
        TRACE,
        "if (!fault || is_allowed(at, fault))",
        "if (!fault)",
        "service above_an_exempt_call",
    ),
]

CHECK, CODE, MEMORY, NONCE, REQUEST, PROBES = (
    f"kmod/{name}.c" for name in ["check", "code", "memory", "nonce", "request", "probes"]
)
NONCE_H, RANGES, SEALS = "kmod/nonce.h", "kmod/ranges.c", "kmod/seals.c"
MODULE = [
    off("32-bit", CHECK, "in_ia32_syscall()", stopped("entry_32_bit")),
    off("x32", CHECK, "number - __X32_SYSCALL_BIT < X32_NUMBERS", stopped("entry_x32")),
    Mutant(
        "origin", CHECK, "outcome = enx_code_check(call);", "(void)0;", stopped("anonymous_code")
    ),
    off("guarded-set", CHECK, "enx_nonce_guards(call)", stopped("far_no_call")),
    off("update-guarded", CHECK, "regs->ip == call->setup->update_site", "module through_the_gate"),
    off("update-ends", CHECK, "regs->ip != call.setup->raw_site", "module ends_an_update"),
    Mutant(
        "call-voids-nonce", CHECK, "thread->nonce.way = ENX_NO_NONCE;", "", stopped("by_short_cut")
    ),
    Mutant(
        "signal-voids-nonce",
        PROBES,
        "thread->nonce.way = ENX_NO_NONCE;",
        "",
        stopped("by_short_cut"),
    ),
    Mutant("signal-ends-update", PROBES, "thread->updating = false;", "", "module ends_an_update"),
    on("children", PROBES, "enrol_child(parent, task, flags)", stopped("in_child or in_thread")),
    Mutant(
        "never-writable",
        CODE,
        "VM_ACCOUNT | VM_NORESERVE | VM_HUGETLB",
        "VM_HUGETLB",
        stopped("code_"),
    ),
    Mutant("private", CODE, "VM_WRITE | VM_MAYSHARE", "VM_WRITE", stopped("shared")),
    off("real-file", CODE, "path->mnt->mnt_flags & MNT_INTERNAL", stopped("memfd")),
    on("loaded-file", CODE, "is_trusted(process, &code, &places)", stopped("file_mapped")),
    on("loaded-place", CODE, "entry->code.base == code->base", stopped("elsewhere")),
    on("both-bytes", CODE, "holds_trusted_code(process, last)", stopped("instruction_")),
    off("short-cut-ends", CODE, "READ_ONCE(process->facts.suspect)", stopped("made_writable")),
    off("shared-mapping", CODE, "fd_file(fd)->f_mode & FMODE_WRITE", stopped("by_shared_mapping")),
    off("userfaultfd", CODE, "may_be_supplied(process, vma)", stopped("userfaultfd")),
    on("sealed", SEALS, "call->thread->updating", stopped("tables_")),
    on("advice", RANGES, "!enx_advice_discards(regs->dx)", stopped("tables_advised")),
    off("own-memory", MEMORY, "reaches_code(range)", stopped("proc_mem")),
    on("segments", RANGES, "!(regs->dx & SHM_REMAP)", stopped("from_below")),
    Mutant("io-uring", MEMORY, "WRITE_ONCE(*cause, true);", "", "violations io_uring_reduces"),
    on(
        "sigreturn",
        "kmod/signals.c",
        "thread->signals[i].frame == call->regs->sp - 8",
        stopped("sigreturn"),
    ),
    on("nonce-value", NONCE_H, "value == nonce->value", stopped("nonce_")),
    on("nonce-call", NONCE_H, "number == nonce->number", stopped("nonce_")),
    on("nonce-site", NONCE, "regs->ip == nonce->ip", stopped("nonce_")),
    on("nonce-position", NONCE, "regs->sp == nonce->sp", stopped("nonce_")),
    on("nonce-reach", NONCE_H, "nonce->sp - regs->sp <= ENX_NONCE_REACH", stopped("nonce_")),
    on(
        "nonce-in-libc",
        NONCE,
        "enx_range_holds(call->process->image.hot[ENX_LIBC], regs->ip)",
        stopped("nonce_"),
    ),
    off("verdict", NONCE, "word & ENX_VERDICT_FAILED", stopped("far_no_call")),
    on("stack-exists", NONCE, "enx_range_holds(stack, sp - 1)", stopped("read_only_memory")),
    on("authorise-site", REQUEST, "regs->ip == call->setup->authorise_site", "module one_site"),
    on("update-site", REQUEST, "regs->ip == call->setup->update_site", "module one_site"),
    on("report-site", REQUEST, "regs->ip == call->setup->raw_site", "module one_site"),
    Mutant("seal-in-update", REQUEST, "if (thread->updating)", "if (1)", "module out_of_turn"),
    off("pid-1", REQUEST, "is_global_init(current)", "module of_the_machine"),
    on("one-thread", REQUEST, "thread_group_empty(current)", "module test_enrolment"),
    Mutant("kill", "kmod/violation.c", "send_sig(SIGKILL, current, 1);", "", stopped("in_sandbox")),
    Mutant(
        "cancel", "kmod/violation.c", "enx_call_answer(regs, -EPERM);", "", stopped("in_sandbox")
    ),
]

POLICY, LINKER = "kmod/policy.c", "libenx/linker.c"
TABLES = [
    Mutant(
        "pins", POLICY, "outcome = check_pin(call, pins);", "(void)check_pin;", "tables stopped"
    ),
    on("table", POLICY, "outcome || test_bit(number, pins->table)", "tables stopped"),
    off("removed", POLICY, "test_bit(number, pins->removed)", "tables removed_call"),
    on("restart-site", POLICY, "site == call->thread->last_ip", "tables restart_syscall"),
    on("lifted-by-stranger", POLICY, "enx_code_has_stranger(process, pins)", "tables stopped"),
    Mutant(
        "pins-of-fork",
        "kmod/state.c",
        "RCU_INIT_POINTER(process->pins, enx_pins_get(&parent->pins));",
        "",
        "tables in_child",
    ),
    on("link-checksum", LINKER, "reach->checksum == checksum(reach)", "tables damaged_one"),
    off(
        "own-references",
        "libenx/reach.c",
        "object->flags & ENX_OBJECT_SELF",
        "tables inspect_shows",
    ),
]

EDGE, ARGUMENTS, GIVEN = "libenx/edge.c", "libenx/arguments.c", "libenx/given.h"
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
        "libenx/edge.h",
        "enx_is_plainly_taken(callee.object, callee.id)",
        "calls root and a_way_to",
    ),
    off("relay", EDGE, "space->relays[i].function == callee.id", "calls guest and a_relay"),
    on("usual-pointer", WALK, "!at.site->constrained", "calls root and given_pointer"),
    on("usual-number", GIVEN, "value == row->value", "calls root and changed_argument"),
    on(
        "usual-address",
        GIVEN,
        "value == object->bias + row->value",
        "calls root and changed_argument",
    ),
    on("usual-handed-down", GIVEN, "!listed", "calls root and handed_down"),
    Mutant(
        "pointer",
        TRACE,
        "fault = ENX_FAULT_WRONG_POINTER;",
        "(void)0;",
        "calls root and given_pointer",
    ),
    on("arguments", GATE, "enx_arguments_check(walk, kinds)", "calls root and changed_argument"),
    off(
        "arguments-first-way",
        GATE,
        "enx_fault_check(walk.fault) == ENX_CHECK_ARGS",
        "calls guest and first_way_alone",
    ),
    Mutant(
        "arguments-of-child",
        GATE,
        "check_arguments(regs, index);",
        "(void)check_arguments;",
        "calls guest and for_the_shell",
    ),
    Mutant("handed-down", ARGUMENTS, "given = row;", "return 0;", "calls root and handed_down"),
    Mutant("fatal-first", GATE, "*walk = strict;", "(void)0;", "calls root and hides_no_other"),
    on(
        "nonce-arguments",
        NONCE,
        "enx_nonce_has_arguments(nonce, regs)",
        stopped("other_arguments"),
    ),
    on(
        "learned-edge",
        "libenx/profile.c",
        "enx_profile_has(edge.key)",
        "calls root and never_took",
    ),
    off(
        "listed-program",
        "libenx/programs.c",
        "try_path(path) == UNLISTED",
        "calls root and never_started",
    ),
    off(
        "listed-program-in-module",
        "kmod/programs.c",
        "!is_listed(programs, path)",
        "calls module_sees",
    ),
]

QUICK, FLOW = "kmod/quick.c", "kmod/flow.c"
ORDER = [
    on(
        "usual-pin",
        QUICK,
        "enx_pins_have(pins, ENX_PIN(ip, number))",
        "tables borrowed_from_the_table",
    ),
    on("usual-table", QUICK, "test_bit(number, pins->table)", "tables unused_function"),
    off("usual-suspect", QUICK, "READ_ONCE(process->facts.suspect)", stopped("libc_made_writable")),
    off("usual-flow", QUICK, "!allowed", "order plain"),
    off("recent-site", QUICK, "recent->ips[slot_of(number)] != ip", stopped("after_genuine_call")),
    off("recent-number", QUICK, "recent->numbers[slot_of(number)] != number", "tables slot_mate"),
    Mutant(
        "recent-ends",
        "kmod/state.h",
        "atomic_long_inc_return(&process->epoch);",
        "",
        stopped("writable_and_left"),
    ),
    off("usual-write", QUICK, "enx_memory_may_be_own(regs->di)", stopped("proc_mem_write")),
    off("usual-way", QUICK, "nonce->way != ENX_BY_WRAPPER", stopped("by_short_cut")),
    Mutant(
        "usual-call-voids-nonce",
        QUICK,
        "thread->nonce.way = ENX_NO_NONCE;",
        "",
        stopped("by_short_cut"),
    ),
    on(
        "usual-authorise-site",
        QUICK,
        "ip == process->image.setup.authorise_site",
        "module one_site",
    ),
    off("flow", FLOW, "progress->state != ENX_FLOW_ANY", "order plain"),
    Mutant(
        "flow-of-handler",
        PROBES,
        ".state = ENX_FLOW_HANDLER",
        ".state = ENX_FLOW_ANY",
        "order first_in",
    ),
    Mutant(
        "flow-restored",
        "kmod/signals.c",
        "call->thread->progress = signal->progress;",
        "",
        "order around",
    ),
    Mutant("flow-under-filter", FLOW, "thread->watched = true;", "", "order under_filter"),
    off("picked", NONCE, "has(call->process->image.picked, call->number)", "order picked_write"),
]

BOUNDS = [
    Mutant(
        "oversized-range",
        RANGES,
        "*ranges = as_far_as_it_goes(",
        "*ranges = whole_or_nothing(",
        stopped("oversized"),
    ),
    Mutant("seals-without-origin", SEALS, " ?: checks & -checks", "", stopped("tables_made")),
    off("seals-bounded", SEALS, "!left--", "module long_to_look"),
    Mutant("overdraft", "kmod/alloc.c", "return over;", "return false;", "module cgroups_limit"),
    Mutant(
        "report-timer", "kmod/echo.c", "mod_timer(", "(void)sizeof mod_timer(", "module never_ends"
    ),
    Mutant(
        "gate-stack-abandoned",
        PROBES,
        "enx_gate_stack_abandon(thread);",
        "",
        "awkward guest and handlers_stay",
    ),
    on("usual-nonce-arguments", QUICK, "enx_nonce_has_arguments(nonce, regs)", "module short_cut"),
    on(
        "usual-late-object", WALK, "enx_space_is_current(space, object, ip)", alone("closed_unseen")
    ),
    on(
        "false-sandbox",
        SEALS,
        "READ_ONCE(call->process->facts.told_of_filter)",
        "relaxations false_note",
    ),
    on(
        "full-in-module",
        "kmod/relax.c",
        "!(call->process->image.extension.flags & ENX_EXTEND_REQUIRE_FULL)",
        "relaxations shown_or_refused and uring",
    ),
    on(
        "full-in-library",
        "libenx/relaxed.c",
        "!enx_tables.settings.require_full",
        "relaxations shown_or_refused and tails",
    ),
    on(
        "findable",
        EDGE,
        "has_flag(callee, ENX_FUNCTION_FINDABLE)",
        "relaxations root and no_lookup",
    ),
    off("own-scope", TRACE, "exact && !at->met_own_scope", "relaxations root and unmarks"),
]

MUTANTS = [*WALKER, *LIBRARY, *MODULE, *TABLES, *CALLS, *ORDER, *BOUNDS]
