#!/bin/bash
# perl: XS modules, threads, fork, sockets, signals and die.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

proven perl <<'EOF'
use strict;
use threads;
use Digest::SHA 'sha256_hex';
use IO::Socket::INET;

my $listener = IO::Socket::INET->new(Listen => 1, LocalAddr => '127.0.0.1') or die $!;
if (!fork) {
	IO::Socket::INET->new('127.0.0.1:' . $listener->sockport)->print(`echo from a child`);
	exit 0;
}
print $listener->accept->getline;
wait;
print "status $?\n";
eval {
	local $SIG{ALRM} = sub { open my $file, '>', 'alarm' or exit 1; die "alarm\n" };
	alarm 1;
	sleep 60;
};
print $@;
print threads->create(sub { open my $file, '<', $^X or die $!; sha256_hex(<$file>) })->join, "\n";
EOF
