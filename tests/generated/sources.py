"""Writes a chain of functions, each of which reaches the next in a way chosen at random."""

import random
from itertools import pairwise
from string import Template

LENGTH = 12

# In these, $this is the function, $next is the one to reach, and $work is a guarded call.
LINKS = {
    "direct": "KEEP long $this(long x) { $work; return $next(x) + 1; }",
    "tail call": "KEEP long $this(long x) { $work; return $next(x + 1); }",
    "constant table": """
        static KEEP long ${this}_other(long x) { return -x; }
        static step *const ${this}_table[] = { ${this}_other, $next };
        KEEP long $this(long x) { $work; return ${this}_table[one](x) + 1; }""",
    "tail call by a pointer": """
        static step *volatile ${this}_pointer = $local;
        KEEP long $this(long x) { $work; return ${this}_pointer(x); }""",
    "local pointer": """
        KEEP long $this(long x) { step *volatile p = $local; $work; return p(x) + 1; }""",
    "unaligned pointer": """
        static volatile struct __attribute__((packed)) { char c; step *p; } ${this}_packed = {
            1, $local };
        KEEP long $this(long x) { $work; return ${this}_packed.p(x) + 1; }""",
    "thread-local pointer": """
        static __thread step *volatile ${this}_pointer = $local;
        KEEP long $this(long x) { $work; return ${this}_pointer(x) + 1; }""",
    "pointer in a section": """
        static step *volatile ${this}_pointer __attribute__((section("steps"))) = $local;
        KEEP long $this(long x) { $work; return ${this}_pointer(x) + 1; }""",
    "switch": """
        KEEP long $this(long x) {
            switch (one + 2) {
            case 0: return puts("a") + 2; case 1: return getpid() * x;
            case 2: return x / one; case 3: $work; return $next(x) + 1;
            case 4: return $next(x * 3); case 5: return atol(getenv("A"));
            }
            return 0;
        }""",
    "computed goto": """
        KEEP long $this(long x) {
            static void *const labels[] = { &&wrong, &&right, &&other };
            goto *labels[one];
        wrong: return x / one;
        other: return puts("a");
        right: $work; return $next(x) + 1;
        }""",
    "variable frame": """
        KEEP long $this(long x) {
            volatile char room[100 * one]; room[0] = 1; $work; return $next(x) + room[0];
        }""",
    "aligned frame": """
        KEEP long $this(long x) {
            _Alignas(128) volatile char aligned[8] = { 1 }; volatile char room[one];
            room[0] = 1; $work; return $next(x) + aligned[0] + room[0];
        }""",
    "large frame": """
        KEEP long $this(long x) {
            volatile char room[70000]; room[one] = 1; $work; return $next(x) + room[1];
        }""",
    "arguments on the stack": """
        static KEEP long ${this}_sum(int count, ...) {
            va_list list; long sum = 0;
            va_start(list, count);
            while (count--) sum += va_arg(list, long);
            va_end(list); $work; return $next(sum) + 1;
        }
        KEEP long $this(long x) { return ${this}_sum(8, x, x, x, x, x, x, x, x) + 1; }""",
    "callback": """
        static long ${this}_result;
        static int ${this}_compare(const void *a, const void *b) {
            $work; ${this}_result = $next(*(const long *)a); return a != b;
        }
        KEEP long $this(long x) {
            long pair[] = { x, x };
            qsort(pair, 2, sizeof(x), ${this}_compare); return ${this}_result;
        }""",
    "alias": """
        static KEEP long ${this}_body(long x) { $work; return $next(x) + 1; }
        long $this(long) __attribute__((weak, alias("${this}_body")));""",
    "cold part": """
        static KEEP __attribute__((cold)) long ${this}_cold(long x) { $work; return $next(x); }
        KEEP long $this(long x) { return one ? ${this}_cold(x) * 3 + x : x; }""",
    "longjmp": """
        static jmp_buf ${this}_back;
        static KEEP void ${this}_leave(void) { $work; longjmp(${this}_back, 1); }
        KEEP long $this(long x) {
            if (!setjmp(${this}_back)) ${this}_leave();
            return $next(x) + 1;
        }""",
}
# A function that only a pointer leads to.
LOCAL = "static KEEP long $local(long x) { $work; return $next(x) + 1; }\n"
WORK = [
    'close(open("/dev/null", O_RDONLY))',
    'fclose(fopen("/dev/null", "r"))',
    "close(socket(AF_UNIX, SOCK_STREAM, 0))",
    "munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1)",
    "{ __typeof__(socket) *volatile f = socket; close(f(AF_UNIX, SOCK_DGRAM, 0)); }",
]


def sources(choose: random.Random) -> tuple[str, str]:
    """The program's part of the chain, and the library's."""
    names = [*(f"step{index}" for index in range(LENGTH)), "last_step"]
    head = f'#include "chain.h"\nstep {", ".join(names)};\n'
    parts = [head, head + "volatile int one = 1;\n"]
    for this, following in pairwise(names):
        kind = choose.choice(sorted(LINKS))
        text = (LOCAL if "$local" in LINKS[kind] else "") + LINKS[kind]
        words = {"this": this, "next": following, "local": f"{this}_local"}
        parts[choose.randrange(2)] += f"/* {kind} */\n" + Template(text + "\n").substitute(
            words, work=choose.choice(WORK)
        )
    return parts[0], parts[1]
