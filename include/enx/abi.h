/* SPDX-License-Identifier: MIT */
/*
 * What the library and the module say to each other.
 *
 * A request is brk(0) with ENX_REQUEST in rax, an operation in rsi and its
 * arguments in rdx, r10 and r8. The kernel ignores the upper half of rax, so
 * with no module the result is the program break. The module's result is 0 or
 * a negative errno unless stated; an unknown operation gets -EOPNOTSUPP.
 *
 * A "site" is the address just after a syscall instruction. docs/design.md
 * explains the other terms.
 */
#ifndef ENX_ABI_H
#define ENX_ABI_H

#define ENX_ABI_VERSION 1

#define ENX_REQUEST 0x21786e650000000c /* "enx!", then __NR_brk */

/*
 * (struct enx_enrolment *, its size). An update is open afterwards.
 * -EEXIST   enrolled already
 * -EPERM    the machine's PID 1
 * -EBUSY    the caller has other threads
 * -EPROTO   another ABI version or size
 * -EINVAL   unknown bits, or an address that is not in trusted code
 * -EFAULT   the enrolment is not in present memory
 * -E2BIG    more than ENX_MAX_MAPPINGS mappings or ENX_MAX_RANGES of code
 * -ENOSYS   this kernel does not let the module cancel a call
 * -ENOMEM
 */
#define ENX_OP_ENROL 1
/*
 * (system call number). The wrapper path; only from authorise_site, or -EPERM.
 * Returns a nonce in rax, the thread's root in r8 and the stack's end in r9.
 * The nonce is presented, with the verdict in its low bits, in the word that
 * rsp points at now, to that call made from libc at most ENX_NONCE_REACH bytes
 * further down the stack. With ENX_CHECK_ARGS, the call must have the four
 * values of enx_arguments_pick() that are now in r10, r8, r9 and the number's
 * upper half. Without ENX_OP_EXTEND, that half is their enx_arguments_digest().
 */
#define ENX_OP_AUTHORISE 2
/*
 * (). Only from update_site, or -EPERM, and guarded itself. Opens an update:
 * the thread's calls from raw_site need no nonce and may change sealed memory.
 * A signal, or a call from anywhere else, ends it.
 */
#define ENX_OP_UPDATE 3
/*
 * (start, size). The range can never again be unmapped, mapped over or have its
 * protection changed. -EPERM outside an update, -EINVAL, -E2BIG, -ENOMEM.
 */
#define ENX_OP_SEAL 4
/*
 * (objects, those of them without a map, whether the loader has one that is
 * still not listed). Ends an update, or -EPERM.
 */
#define ENX_OP_COMMIT 5
/*
 * (text, ENX_REPORT(), system call number). A failed walk. Only from raw_site.
 * Returns 1 if root has switched the unit of an extended process to audit.
 */
#define ENX_OP_REPORT 6
/*
 * (buffer of ENX_LINE_SIZE bytes). Returns the size of the report, or
 * -EFAULT. -EPERM unless the module has sent the thread to `echo`.
 */
#define ENX_OP_FETCH 7
/* (). Ends the copy to stderr: the process dies or, in audit mode, resumes. Or
 * -EPERM. */
#define ENX_OP_ECHOED 8
/*
 * (struct enx_policy *, its size with the pins, struct enx_flow * or 0).
 * Replaces the process's pins, table and order of calls. Until the first, it
 * has none. -EPERM outside an update, -EINVAL, -E2BIG, -EFAULT, -ENOMEM.
 */
#define ENX_OP_POLICY 9
/*
 * (paths, each ending in a NUL; their size; whether only to report). The
 * process dies if it becomes a program that was named otherwise. -EPERM outside
 * an update, -EEXIST the second time, -EINVAL, -E2BIG, -EFAULT, -ENOMEM.
 */
#define ENX_OP_PROGRAMS 10
/*
 * (bitmap of ENX_FLOW_CALLS bits). With ENX_CHECK_MTD, these calls run only
 * with a nonce from the redirect path. It only ever adds. -EPERM outside an
 * update, -EBUSY once there is a policy, -EFAULT.
 */
#define ENX_OP_PICK 11
/*
 * (struct enx_extension *, its size). Turns on all that this file says of an
 * "extended" process; the first releases of the library and the module have
 * none of it. -EPERM outside an update, -EBUSY once there is a policy or
 * another thread, -EEXIST the second time, -EPROTO, -EINVAL, -EFAULT.
 */
#define ENX_OP_EXTEND 12
/*
 * (struct enx_loaded *, its size). Says which object lies at an address, until
 * another is said to. -EPERM outside an update, -EPROTO, -EINVAL, -EFAULT,
 * -E2BIG, -ENOMEM.
 */
#define ENX_OP_OBJECT 13
/*
 * (IDs as <enx/exemptions.h> has them, how many, ENX_EXEMPT_* flags). Those
 * violations pass from now on. It only ever adds. -EPERM outside an update,
 * -EBUSY once there is a policy, -EINVAL, -EFAULT, -E2BIG, -ENOMEM.
 */
#define ENX_OP_EXEMPT 14
#define ENX_OP_LAST ENX_OP_EXEMPT

#define ENX_CHECK_STACK 0x1
#define ENX_CHECK_ORIGIN 0x2
#define ENX_CHECK_NONCE 0x4
#define ENX_CHECK_ALLOWLIST 0x8
#define ENX_CHECK_CALLTYPE 0x10
#define ENX_CHECK_ARGS 0x20
#define ENX_CHECK_FLOW 0x40
#define ENX_CHECK_MTD 0x80
#define ENX_CHECKS_ALL 0xff
#define ENX_CHECKS_DEFAULT 0x3f
/* Every release of the module has these. */
#define ENX_CHECKS_BASIC 0x7

#define ENX_ENROL_JIT 0x1

/* A nonce's low bits are 0. The gate puts what the walk found there. */
#define ENX_VERDICT_UNROOTED 0x1 /* passed, but not at a true root */
#define ENX_VERDICT_MAPLESS 0x2 /* crossed an object that has no map */
#define ENX_VERDICT_FAILED                                 \
	0x4 /* on the redirect path; see enx_answer.report \
	     */
#define ENX_VERDICT_MASK 0x7
/*
 * The same bit, from an extended process's wrapper: the walk passed by a set of
 * relaxations, which lies ENX_RELAXED_OFFSET bytes above the nonce.
 */
#define ENX_VERDICT_RELAXED 0x4
#define ENX_RELAXED_OFFSET 148

/* A report's size, and its check. A check of 0 is ENX_CHECK_STACK. */
#define ENX_REPORT(size, check) ((size) | (check) << 16)
#define ENX_REPORT_ONLY 0x1000000 /* even if that check enforces */
/*
 * In place of an ENX_REPORT(), from an extended process: the walk did not fail,
 * but passed by the set of relaxations in enx_answer.report.
 */
#define ENX_REPORT_RELAXED 0x2000000

#define ENX_NONCE_REACH 1024
#define ENX_RED_ZONE 128
#define ENX_MAX_DELIVERIES 100 /* struct enx_delivery, for one thread */
#define ENX_MAX_RANGES 16384 /* trusted, and again sealed, per process */
#define ENX_MAX_PINS 16384
#define ENX_MAX_EXEMPTIONS 1024
#define ENX_MAX_PROGRAMS 32768 /* bytes of their paths */
#define ENX_MAX_MAPPINGS 32768 /* at enrolment */
#define ENX_MAX_GATE_STACKS 64
#define ENX_MIN_GATE_STACK 8192 /* bytes; the largest answer takes 4.5 KiB */
#define ENX_REPORT_SIZE 512 /* the library's part of a violation's line */
#define ENX_LINE_SIZE 960

/* Offsets in struct enx_answer, for the gate. */
#define ENX_ANSWER_FLAGS 0
#define ENX_ANSWER_IP 8
#define ENX_ANSWER_SP 16

#ifndef __ASSEMBLER__
#include <linux/types.h>

struct enx_enrolment {
	__u32 version;
	__u32 flags; /* ENX_ENROL_* */
	__u32 checks; /* ENX_CHECK_* that run */
	__u32 audit; /* those that only report */
	__u64 entry_sp; /* the stack pointer that the process began with */
	/* These six lie in one mapping of trusted code. */
	__u64 gate; /* entered with rsp at a struct enx_answer */
	__u64 touch; /* writes to (r11), then runs the call before rcx again */
	__u64 echo; /* copies a violation to standard error, on echo_sp */
	__u64 authorise_site;
	__u64 update_site;
	__u64 raw_site;
	__u64 echo_sp;
	__u64 libc; /* an address in libc's code */
	__u64 loader; /* and one in the loader's */
};

/* Any relaxation that the module would make is a violation. */
#define ENX_EXTEND_REQUIRE_FULL 0x1
/*
 * Each struct enx_answer is followed, after its deliveries, by a string. For a
 * call that opens or executes a relative path, that is the directory from which
 * the path starts. It is empty if that does not fit ENX_DIRECTORY_SIZE.
 */
#define ENX_EXTEND_DIRECTORIES 0x2
#define ENX_EXTEND_FLAGS 0x3
#define ENX_DIRECTORY_SIZE 512

struct enx_extension {
	__u32 flags; /* ENX_EXTEND_* */
	/*
	 * Writable memory, in which the gate runs for a redirected call.
	 * The module lends a thread one of these stacks until its next call. If
	 * a signal comes first, the thread is put back before the cancelled
	 * call, so no handler ever runs there.
	 */
	__u32 stack_count;
	__u64 stacks, stack_size; /* the first's lowest byte; multiples of 16 */
	/* In the gate's mapping. Runs the call before rcx again, as r11. */
	__u64 retry;
	/*
	 * A 32-bit word that the gate sets when it is sent a call that installs
	 * a seccomp filter, or 0. For it to be set any sooner is a violation.
	 */
	__u64 sandbox_flag;
};

/* The loader has written to its code, to apply text relocations. */
#define ENX_LOADED_RELOCATED 0x1

/* The code of a loaded object. */
struct enx_loaded {
	__u64 start;
	__u32 size;
	__u32 flags; /* ENX_LOADED_* */
	__u64 key; /* the same for that file in every process */
};

/* The process switches stacks, so a signal's frame may outlive its record. */
#define ENX_EXEMPT_SWITCHES 0x1
/*
 * A violation that has an ID and is only reported goes to `echo` even if it is
 * a repeat, and is exempt afterwards.
 */
#define ENX_EXEMPT_LEARNS 0x2
#define ENX_EXEMPT_FLAGS 0x3

/* The process can reach dlsym, which under its own filter widens nothing. */
#define ENX_POLICY_LOOKS_UP 0x1
/* These two are for an extended process, as the relaxations of these names. */
#define ENX_POLICY_UNSEEN_LOOKUPS 0x2
#define ENX_POLICY_ANY_NUMBER 0x4
#define ENX_POLICY_FLAGS 0x7

/* A pin is a site, and below it a call's number or one of these. */
#define ENX_PIN(site, what) ((__u64)(site) << 16 | (what))
#define ENX_PIN_OPEN 0xffff /* any call in the table */
#define ENX_PIN_SHARED 0xfffe /* the same, while the table is lifted */
/*
 * The address is in an object that the policy describes. While the process has
 * trusted code that is in none, its table is lifted.
 */
#define ENX_PIN_OBJECT 0xfffd
/* Beside that: the object has no pins, so its own code may make any call. */
#define ENX_PIN_MAPLESS 0xfffc

#define ENX_POLICY_CALLS 1024

struct enx_policy {
	__u64 table[ENX_POLICY_CALLS / 64];
	/* These are refused even while the table is lifted. */
	__u64 removed[ENX_POLICY_CALLS / 64];
	__u32 error; /* for a removed call, or 0 to kill */
	__u32 flags;
	__u64 pins[];
};

/* A thread's state is its last call, or one of these. */
#define ENX_FLOW_CALLS 512
#define ENX_FLOW_HANDLER 510 /* a signal handler has just begun */
#define ENX_FLOW_ANY 511 /* it is not known */
/* Not a state: the calls in this row may come anywhere, and change nothing. */
#define ENX_FLOW_FREE 509

struct enx_flow {
	__u64 next[ENX_FLOW_CALLS][ENX_FLOW_CALLS / 64];
	/* If set, other steps pass too, and set this byte for each:
	 * [state][call]. */
	__u64 learning;
};

struct enx_range {
	__u64 start, end;
};

/*
 * A signal that the module saw delivered. Or, if `sp` is 0, a return address
 * that a tracer's uretprobe has replaced: the word at `frame` was `ip`, and is
 * now `stack.start`.
 */
struct enx_delivery {
	__u64 frame; /* the handler's return address lies here */
	__u64 ip, sp; /* what it interrupted */
	struct enx_range stack; /* what can be read from there upwards */
};

/* The process has asked for a seccomp filter. */
#define ENX_ANSWER_SANDBOXED 0x80000000
/* If it is extended: the loader has mapped code since the last update. */
#define ENX_ANSWER_UNLISTED 0x40000000
/* A signal handler has returned to another stack position than it came from. */
#define ENX_ANSWER_REROUTED 0x20000000

/*
 * For the redirect path. The module puts this at the top of a gate stack, or
 * below the red zone if the process is not extended. The gate runs the call
 * again with nonce and verdict in the upper half of rax, and every other
 * register as it was.
 */
struct enx_answer {
	__u64 flags, ip, sp; /* at the cancelled call */
	__u64 root; /* the stack pointer that the thread began with */
	__u64 stack_end;
	union {
		__u64 stack_start; /* if the process is extended, or else 0 */
		__u64 report; /* set by the gate: its text for a failed walk */
	};
	__u32 number;
	__u32 nonce;
	/* Comes as ENX_ANSWER_* flags. The gate sets an ENX_REPORT(). */
	__u32 report_size;
	__u32 delivery_count;
	struct enx_delivery deliveries[];
};

_Static_assert(sizeof(struct enx_enrolment) == 96, "ABI layout");
_Static_assert(sizeof(struct enx_extension) == 40, "ABI layout");
_Static_assert(sizeof(struct enx_loaded) == 24, "ABI layout");
_Static_assert(sizeof(struct enx_policy) == 264, "ABI layout");
_Static_assert(sizeof(struct enx_answer) == 64, "ABI layout");
_Static_assert(__builtin_offsetof(struct enx_answer, ip) == ENX_ANSWER_IP &&
		       __builtin_offsetof(struct enx_answer, sp) ==
			       ENX_ANSWER_SP,
	       "ABI layout");
#endif

#endif
