#!/bin/bash
# PHP: fibers that use files, sockets and a subprocess, and that are thrown into.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

proven php <<'EOF'
<?php
$server = stream_socket_server('tcp://127.0.0.1:0');
$fibers = array_map(fn($number) => new Fiber(function () use ($number, $server) {
	file_put_contents("part$number", str_repeat($number, 1000) . "\n");
	Fiber::suspend();
	$client = stream_socket_client('tcp://' . stream_socket_get_name($server, false));
	$peer = stream_socket_accept($server);
	fwrite($client, file_get_contents("part$number"));
	try {
		Fiber::suspend();
	} catch (Exception $error) {
		return shell_exec('echo ' . $error->getMessage());
	}
	return fgets($peer);
}), range(1, 20));
array_map(fn($fiber) => $fiber->start(), $fibers);
array_map(fn($fiber) => $fiber->resume(), $fibers);
$fibers[0]->throw(new Exception('thrown'));
array_map(fn($fiber) => $fiber->resume(), array_slice($fibers, 1));
echo $fibers[0]->getReturn();
echo hash('sha256', implode(array_map(fn($fiber) => $fiber->getReturn(), $fibers))), "\n";
EOF
