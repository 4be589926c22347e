"""What nginx pays for having its paths held to a learned profile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from figures import Figure
from harness import ENX
from rig import DEFAULT, TIMEOUT, Rig, Variant
from servers import Server, batch, running, servers

WORK = "nginx, keep-alive"
MODES = {replace(DEFAULT, name=f"arguments {mode}"): mode for mode in ("off", "enforce")}


def learn(rig: Rig, server: Server) -> str:
    """Three pages, so that the web root becomes one pattern."""
    profile = rig.machine.tmpdir() / "nginx.profile"
    rig.set_up(DEFAULT)
    argv = [str(ENX), "learn", "--output", str(profile), "--", *map(str, server.command.argv)]
    with rig.machine.spawn(argv) as process:
        process.wait_port(server.port, TIMEOUT)
        rig.shell("curl -s {}", f"127.0.0.1:{server.port}/{{index,a,b}}.html")
        process.stop().check()
    return rig.machine.read(profile)


def measure(rig: Rig) -> Iterator[Figure]:
    if not rig.has_module:
        return
    server = next(servers(rig))
    rig.prepare(server.command.argv[0])
    text, profile = learn(rig, server), rig.machine.tmpdir() / "nginx.profile"
    confined = replace(server, command=replace(server.command, env={"ENX_PROFILE": str(profile)}))

    def spend(variant: Variant) -> Sequence[float]:
        rig.machine.write(profile, f"{text}edges off\narguments {MODES[variant]}\n")
        with running(rig, variant, confined) as process:
            return [min(batch(rig, confined, process, WORK) for _ in range(rig.rounds(5) + 2))]

    yield from rig.compare("Under a profile", [WORK], spend, rig.rounds(9), list(MODES))
