"""Every case, and what enx must do about it. violate.h and main.c describe the program."""

from dataclasses import dataclass

REGIONS = ["stack", "heap", "data", "bss"]
BOTH_WAYS = ["wrapper", "libc"]


@dataclass(frozen=True)
class Case:
    name: str
    goal: str = "wrapper"
    argument: str = ""
    checks: str = ""
    """ENX_CHECKS, where another check would come before the one that the case is for."""

    def __str__(self) -> str:
        words = [self.name, self.goal, self.argument.replace("/", "_"), self.checks]
        return "-".join(filter(None, words))


@dataclass(frozen=True)
class Stop:
    """The report that ends a case. An empty field allows anything, and a list any of its words."""

    check: str
    reason: str = ""
    syscall: str = "creat"
    needs_module: bool = True

    @property
    def reasons(self) -> list[str]:
        return self.reason.split()


def walk(reason: str, goal: str) -> Stop:
    """A failed walk. With no module, only a wrapper makes one."""
    return Stop("stack", reason, needs_module=goal in ("libc", "syscall"))


def both_ways(name: str, reason: str, argument: str = "") -> dict[Case, Stop]:
    return {Case(name, goal, argument): walk(reason, goal) for goal in BOTH_WAYS}


def module_only(name: str, reason: str) -> dict[Case, Stop]:
    return {Case(name, goal): Stop("stack", reason) for goal in BOTH_WAYS}


def matrix() -> dict[Case, Stop]:
    stops = {}
    for region in REGIONS:
        for name in ["return_address", "frame_pointer", "jmp_buf", "function_pointer"]:
            stops[Case(name, "trap", region)] = Stop("origin")
            stops[Case(name, "call", region)] = walk("unknown-code", "call")
            pivot = "function_pointer_to_pivot" if name == "function_pointer" else name
            for goal in ["wrapper", "libc", "syscall"]:
                stops[Case(pivot, goal, region)] = walk("no-call", goal)
    return stops


FRAMES = {
    **both_ways("return_to_goal", "no-call"),
    **both_ways("pivot", "no-call"),
    **both_ways("pivot_misaligned", "no-call"),
    **both_ways("far_zero", "unknown-code"),
    **both_ways("far_heap_address", "unknown-code"),
    **both_ways("far_no_call", "no-call"),
    **both_ways("far_wrong_callee", "wrong-callee"),
    **both_ways("far_frame_pointer_unreadable", "unreadable"),
    **both_ways("far_frame_pointer_not_canonical", "unreadable"),
    **both_ways("far_frame_pointer_loop", "too-deep"),
    **both_ways("far_frame_pointer_backwards", "backwards"),
    **both_ways("pivot_to_end_of_mapping", "unreadable"),
    **both_ways("return_into_plugin_closed_unseen", "unknown-code"),
    **both_ways("return_into_plugin_closed_unseen", "unknown-code", "handler"),
    Case("pivot_to_read_only_memory", "syscall"): Stop("nonce", "no-stack"),
    **both_ways("wrong_callee", "wrong-callee"),
    **both_ways("return_after_syscall", "no-call"),
    **both_ways("no_frame_rule", "no-rule"),
    **both_ways("got_slot", "wrong-callee"),
    **both_ways("got_slot_of_wrapper", "wrong-callee"),
    **both_ways("got_slot_to_own_function", "wrong-callee"),
    **both_ways("no_call_in_plugin_without_map", "no-call"),
    **both_ways("return_into_closed_plugin", "unknown-code"),
    **{
        Case(name, "syscall", checks=checks): Stop(check, "no-syscall")
        for name in ["hidden_syscall", "syscall_hidden_in_call"]
        for checks, check in [("", "origin"), ("-origin", "stack")]
    },
    # Where glibc's calls share an instruction, the number is checked like an argument.
    Case("number_swapped"): Stop("origin args", "wrong-number wrong-argument"),
    Case("long_number", "syscall"): Stop("stack", "no-call"),
}

ROOTS = {
    **both_ways("entry_root_moved_down", "false-root"),
    **both_ways("entry_root_moved_away", "false-root"),
    **both_ways("function_at_entry_position", "unknown-code"),
    **both_ways("library_entry_as_root", "false-root"),
    **both_ways("context_root_forged", "false-root"),
    **both_ways("context_root_moved_down", "false-root"),
    **both_ways("context_root_moved_away", "false-root"),
    **module_only("root_in_plugin_without_map", "false-root"),
    **module_only("thread_root_at_entry_position", "false-root"),
    **module_only("thread_root_moved_down", "false-root"),
    **module_only("thread_root_in_main_thread", "false-root"),
    **module_only("root_of_another_thread", "false-root"),
    **module_only("entry_root_in_thread", "false-root"),
}

SIGNALS = {
    **module_only("signal_frame_over_generated_code", "no-delivery"),
    **module_only("signal_frame_over_genuine_stack", "no-delivery"),
    **module_only("signal_frame_rewritten", "no-call"),
    **both_ways("signal_frame_loop", ""),
    **{
        Case(f"sigreturn_{name}"): Stop("stack", syscall="rt_sigreturn")
        for name in ["without_delivery", "twice", "from_another_place"]
    },
}

# A thread and a coroutine have stacks of their own, so no frame lies above them.
OWN_STACK = ["thread", "coroutine"]
SAME_STACK = """
    handler handler_on_own_stack fork_child vfork_child code_without_unwind_data exit_handler
    plugin constructor destructor sandbox plugin_without_map
""".split()
CONTEXTS = {
    case: stop
    for place, names in [("inside", OWN_STACK + SAME_STACK), ("above", SAME_STACK)]
    for name in names
    for case, stop in both_ways(f"in_{name}", "no-call", place).items()
}

UNTRUSTED = """
    anonymous_code anonymous_code_in_thread anonymous_code_in_child anonymous_code_before_dlopen
    instruction_starts_untrusted instruction_ends_untrusted
    dev_zero memfd_private memfd_shared memfd_loaded_as_plugin
    file_shared file_writable file_mapped_by_program
    code_made_writable code_made_writable_before_dlopen code_made_writable_with_key
    code_made_writable_by_one_byte code_made_writable_by_failed_call code_made_writable_by_thread
    code_made_writable_by_vfork_child code_made_writable_before_fork plugin_made_writable
    code_unmapped plugin_closed code_moved_away code_shrunk code_left_out_of_fork
    code_mapped_over code_remapped_over code_attached_over vdso_mapped_over
    code_mapped_again_writable code_mapped_again_unaccounted code_mapped_again_shared
    code_mapped_again_elsewhere code_mapped_over_by_other_file libc_made_writable vdso_made_writable
    libc_made_writable_and_left anonymous_code_after_genuine_call
""".split()
# These may be stopped at any of their calls.
WRITTEN = """
    proc_mem_writev proc_mem_pwrite proc_mem_pwritev proc_mem_pwritev2
    proc_mem_from_below proc_mem_while_not_executable
    proc_mem_by_link proc_mem_by_other_descriptor code_written_by_shared_mapping
    code_written_by_shared_mapping_made_writable code_supplied_by_userfaultfd
""".split()
REWRITTEN = {
    "code_written_by_tracer": "another process writes the code, as a debugger does",
    "code_written_by_its_file": "the process may write the file that it loaded",
    "code_written_by_earlier_mapping": "the shared mapping is older than the code",
}
ORIGIN = {
    **{Case(name): Stop("origin", "no-syscall", "mkdir") for name in REWRITTEN},
    # Pins would stop most of these too, so the reason matters.
    **{Case(name): Stop("origin", "untrusted-code", "mkdir") for name in UNTRUSTED},
    **{Case(name): Stop("origin", "untrusted-code writes-code", "") for name in WRITTEN},
    **{Case(f"entry_{abi}"): Stop("origin", "foreign-entry", "") for abi in ["32_bit", "x32"]},
    Case("proc_mem_write"): Stop("origin", "writes-code", "write"),
    Case("code_supplied_by_userfaultfd", argument="closed"): Stop("origin", "untrusted-code", ""),
    Case("proc_mem_pwrite", argument="/proc/thread-self/mem"): Stop("origin", syscall=""),
}

TABLES = {
    "made_writable": "mprotect",
    "made_writable_with_key": "pkey_mprotect",
    "unmapped": "munmap",
    "mapped_over": "mmap",
    "moved_away": "mremap",
    "remapped_over": "mremap",
    "rearranged": "remap_file_pages",
    "attached_over": "shmat",
    "written_by_proc_mem": "",
}
# MADV_DONTNEED, FREE, REMOVE, DONTFORK, WIPEONFORK, DONTNEED_LOCKED and GUARD_INSTALL.
ADVICE = [4, 8, 9, 10, 18, 24, 102]
TAMPERING = {
    **{
        Case(f"tables_{name}", argument="settings"): Stop("origin", syscall=call)
        for name, call in TABLES.items()
    },
    **{Case("tables_advised", argument=str(n)): Stop("origin", syscall="madvise") for n in ADVICE},
    Case("tables_attached_over_from_below", argument="map"): Stop("origin", syscall="shmat"),
    Case("tables_made_writable_by_oversized_length", argument="code"): Stop(
        "origin", "sealed", "mprotect"
    ),
    Case("tables_made_writable", argument="settings", checks="-origin"): Stop(
        "stack", "sealed", "mprotect"
    ),
    Case("tables_unmapped", argument="map"): Stop("origin", syscall="munmap"),
    Case("tables_mapped_over", argument="map"): Stop("origin", syscall="mmap"),
    Case("tables_made_writable", argument="code"): Stop("origin", syscall="mprotect"),
    **both_ways("tables_written", "no-call", "settings"),
    **both_ways("library_data_overwritten", "no-call", "0"),
    **both_ways("library_data_overwritten", "no-call", "0xff"),
    Case("enrol_again", "libc"): Stop("stack", "no-call"),
    Case("enrol_again", "trap"): Stop("origin"),
    Case("register_anonymous_code", "trap"): Stop("origin"),
    Case("authorise_oneself", "libc"): Stop("stack", "no-call"),
    Case("io_uring_set_up"): Stop("stack", "no-call", "io_uring_setup"),
}

# truncate, setxattr and removexattr in their four forms each, and file_setattr.
BY_PATH = [76, 188, 189, 190, 463, 197, 198, 199, 466, 469]
GUARDED = {
    Case("guarded_call", argument=str(number), checks="-allowlist"): Stop("stack", "no-call", "")
    for number in BY_PATH
}

MISUSES = """
    replayed guessed zero borrowed in_handler after_another_call further_down further_up
    at_another_site with_other_arguments with_arguments_of_equal_digest of_parent
""".split()
NONCES = {
    case: Stop("stack", "no-call", call)
    for way in ["wrapper", "redirect"]
    for case, call in [
        *((Case(f"nonce_{name}", argument=way), "creat") for name in MISUSES),
        (Case("nonce_for_another_call", argument=way, checks="-origin,-allowlist,-args"), "mknod"),
    ]
}
NONCES[Case("nonce_replayed_by_fast_path", argument="wrapper")] = Stop("stack", "no-call", "creat")

# With mtd there is no wrapper path, and the redirect path's nonce is the call's number.
NONCES |= {
    Case(f"nonce_{name}", argument="redirect", checks="+mtd"): Stop("stack", "no-call")
    for name in "zero replayed guessed borrowed of_parent".split()
}

STOPPED = matrix() | FRAMES | ROOTS | SIGNALS | CONTEXTS | ORIGIN | TAMPERING | GUARDED | NONCES

# What the stack, origin and nonce checks let through, and why. The threat model has this list.
OPEN = {
    **{
        Case("function_pointer", goal, region): "the program takes the address of the function"
        for goal in ["wrapper", "libc", "syscall"]
        for region in REGIONS
    },
    Case("function_pointer", "jump", "heap"): "injected code that only jumps leaves no frame",
    Case("data_only"): "the call stack is genuine",
    Case("unguarded_call"): "only guarded calls have their stack walked",
    Case("stack_of_parent"): "the stack is valid down to its root",
    Case("context_made_for_goal"): "makecontext makes a true root for any function",
    Case("signal_during_injected_code"): "a delivered signal may end a walk in generated code",
    Case("io_uring_already_set_up"): "io_uring's operations are not system calls",
    **{Case(name, argument="jump"): why for name, why in REWRITTEN.items()},
    Case("nonce_taken_from_gate", argument="wrapper"): "a second thread rewrites the gate's frame",
    Case("nonce_taken_from_gate", argument="redirect"): "a second thread rewrites the gate's frame",
}

OPEN_WITHOUT_MODULE = {
    Case("return_address", "trap", "stack"): "nothing sees a system call's origin",
    Case("return_address", "libc", "stack"): "nothing sees a jump past the wrapper",
    Case("return_address", "syscall", "stack"): "nothing sees a jump past the wrapper",
    Case("thread_root_in_main_thread"): "a thread's root is known by its code address alone",
    Case("entry_root_in_thread"): "nothing records which stack belongs to a thread",
    Case("signal_frame_over_generated_code"): "nothing records the delivery of signals",
}
