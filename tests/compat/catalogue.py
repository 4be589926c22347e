"""The software that the compatibility tests run."""

from harness.platforms import VERSIONS
from workload import Workload

LIB = "/usr/lib/x86_64-linux-gnu"
WEB = "curl openssl"
LOGIN = f"id install useradd userdel openssl {LIB}/security"
PYTHON = f"/usr/lib/python{VERSIONS['python']}/lib-dynload"
POSTGRES_HOME = f"/usr/lib/postgresql/{VERSIONS['postgresql']}"
POSTGRES = f"setpriv {POSTGRES_HOME}/bin {POSTGRES_HOME}/lib/plpgsql.so"
JVM = f"/usr/lib/jvm/java-{VERSIONS['java']}-openjdk-amd64"
APACHE = f"{WEB} /usr/lib/apache2/modules"

# These need only the packages in packages.txt.
QUICK = [
    Workload("bash", "bash", "bash"),
    Workload("coreutils", "coreutils", "split sort sha256sum", "chown cp dd ln ls mv stat timeout"),
    Workload("tar-gzip", "tar-gzip", "tar gzip", "diff"),
    Workload("git", "git", "git"),
    Workload("sqlite3", "sqlite3", "sqlite3"),
    Workload("perl", "perl", "perl"),
    Workload("python3", "python3", "python3", PYTHON, warnings="no-pie"),
    Workload("ninja", "ninja", "ninja"),
    Workload("ripgrep", "ripgrep", "rg"),
    Workload("nginx", "nginx", "nginx", f"{WEB} sed /usr/lib/nginx/modules"),
    Workload("redis", "redis", "redis-server", "redis-cli redis-benchmark"),
    Workload("memcached", "memcached", "memcached"),
    Workload(
        "openssh",
        "openssh",
        "sshd",
        f"{LOGIN} sftp ssh ssh-keygen /usr/lib/openssh",
        relaxations="unseen-lookups",
        by_chance="unknown-order",
    ),
    Workload("vsftpd", "vsftpd", "vsftpd", f"{LOGIN} curl", relaxations="unseen-lookups"),
    Workload("luajit", "luajit", "luajit", jit=True),
]

NODE_EXPORTER = Workload(
    "node-exporter",
    "node-exporter",
    "prometheus-node-exporter",
    "curl",
    jit=True,
    warnings="no-pie",
)
PILLOW = Workload(
    "pillow", "pillow", "python3", f"{PYTHON} /usr/lib/python3/dist-packages/PIL", warnings="no-pie"
)

SLOW = [
    Workload("apache-event", "apache event", "apache2", APACHE),
    Workload("apache-prefork", "apache prefork", "apache2", APACHE),
    Workload("named", "named", "named", "dig nsupdate"),
    Workload(
        "php-fpm",
        "php-fpm",
        "php-fpm",
        f"cgi-fcgi php-fpm{VERSIONS['php']} /usr/lib/php",
        relaxations="unseen-lookups",
        with_flow="no-flow",
    ),
    Workload("postgresql", "postgresql", "postgres", POSTGRES),
    Workload(
        "postgresql-jit",
        "postgresql-jit",
        "postgres",
        f"{POSTGRES} {POSTGRES_HOME}/lib/llvmjit.so",
        jit=True,
    ),
    Workload("node", "node", "node", "curl", jit=True),
    Workload("java", "java", "keytool", f"openssl {JVM}/lib/server", jit=True),
    Workload("go", "go", "webhook", "curl", jit=True, warnings="no-pie"),
    NODE_EXPORTER,
    PILLOW,
]


# The outside suites run unprivileged, so that they cannot change the kernel's settings.
def cpython(suite: str, *options: str) -> Workload:
    command = " ".join(["cpython", *options, f"test_{suite}"])
    return Workload(suite, command, "python3", PYTHON, user="nobody", warnings="no-pie")


CPYTHON = [
    cpython("os"),
    cpython("posix"),
    cpython("subprocess"),
    cpython("threading"),
    cpython("signal"),
    # Newer kernels lack UDP-Lite, and the failures of its tests break regrtest's report.
    cpython("socket", "--ignore", "*UDPLITE*"),
    cpython("ssl"),
    cpython("mmap"),
    cpython("ctypes"),
    cpython("multiprocessing_fork"),
]


def stress_ng(
    name: str, stressors: str, *settings: str, user: str | None = "nobody", relaxations: str = ""
) -> Workload:
    """`stressors` holds words of the form NAME=OPERATIONS."""
    job = ["run sequential", "timeout 300", *settings]
    for word in stressors.split():
        stressor, operations = word.split("=")
        job += [f"{stressor} 1", f"{stressor}-ops {operations}"]
    return Workload(
        name, "stress-ng", "stress-ng", "awk", "\n".join([*job, ""]), user, relaxations=relaxations
    )


# sigio is left out: it races with its own child, and overruns its count without enx too.
# So is sockabuse, which now and then stalls until its timeout on Linux 6.1, without enx too.
STRESS_NG = [
    stress_ng(
        "process",
        """clone=50 context=20 daemon=20 dynlib=5 exec=5 exit-group=10 fork=50 kill=100 pidfd=20
        prctl=10 pthread=100 ptrace=200 session=10 spawn=10 vfork=50 wait=50 zombie=20""",
        "exec-max 2",
        "pthread-max 20",
    ),
    stress_ng(
        "signal",
        """alarm=20 bad-altstack=20 itimer=20 longjmp=20 sigabrt=20 sigchld=20 sigfd=100 sigfpe=100
        signal=100 signest=100 sigpending=100 sigpipe=100 sigq=100 sigrt=100 sigsegv=100
        sigsuspend=100 sigtrap=100 timer=100 usersyscall=100""",
        "timer-freq 1000",
    ),
    stress_ng(
        "memory",
        """brk=500 fault=200 madvise=1 malloc=500 memfd=2 mincore=10 mlock=20 mmap=5 mmapaddr=200
        mmapfixed=2 mprotect=500 mremap=2 msync=20 pagemove=1 pkey=200 remap=1 shm=2
        shm-sysv=2 stackmmap=5 vm=20 vm-rw=5 vm-splice=20""",
        *(
            f"{name}-bytes 2M"
            for name in "memfd mmap mremap msync pagemove shm shm-sysv vm vm-rw".split()
        ),
    ),
    stress_ng(
        "file",
        """access=50 chdir=5 chmod=50 chown=50 close=100 copy-file=5 dentry=200 dir=200 dirdeep=100
        dnotify=2 dup=100 fallocate=2 fcntl=20 fifo=100 filename=50 flock=50 fstat=20 getdent=50
        hdd=20 inotify=1 io-uring=20 lease=20 link=1 lockf=100 mknod=100 open=200 pipe=100
        rename=200 sendfile=5 splice=20 symlink=1 touch=200 utime=100 xattr=1""",
        "chdir-dirs 64",
        "fallocate-bytes 1M",
        "hdd-bytes 1M",
        relaxations="io-uring unsure-argument",
    ),
    stress_ng(
        "socket",
        "epoll=100 sock=5 sockfd=100 sockmany=100 sockpair=100 udp=100",
        *(f"{name}-if lo" for name in ("sock", "sockmany", "udp")),
    ),
]

# These break a rule on purpose: they unmap parts of their own process, whatever lies there.
STRESS_NG_UNMAPPING = [
    stress_ng(name, f"{name}=200", "timeout 5") for name in ("munmap", "vm-segv")
]

# The other runs give the walks their variety, and this one their number: about 200 an operation.
STRESS_NG_AT_LENGTH = stress_ng("at-length", "chmod=5000", "timeout 800", "temp-path /dev/shm")

# These need root, so they run only in a guest.
STRESS_NG_AS_ROOT = stress_ng(
    "privileged", "chroot=20 seccomp=20 set=20 unshare=5 userfaultfd=20", user=None
)
