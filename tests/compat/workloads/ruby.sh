#!/bin/bash
# Ruby: fibers and external enumerators that use files, sockets, a thread and a subprocess.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

proven ruby -e 'eval STDIN.read' <<'EOF'
require "digest"
require "socket"

server = TCPServer.new("127.0.0.1", 0)
fibers = (1..20).map do |number|
  Fiber.new do
    File.write("part#{number}", number.to_s * 1000)
    Fiber.yield
    client = TCPSocket.new("127.0.0.1", server.addr[1])
    peer = server.accept
    client.puts File.read("part#{number}")
    Fiber.yield
    peer.gets.tap { [client, peer].each(&:close) }
  end
end
2.times { fibers.each(&:resume) }
GC.start
puts Digest::SHA256.hexdigest(fibers.map(&:resume).join)

lines = Enumerator.new { |out| %w[one two].each { |word| out << `echo #{word}` } }
print lines.next, lines.next
puts Thread.new { Fiber.new { File.size("part20") }.resume }.value
begin
  Fiber.new { File.open("missing") }.resume
rescue Errno::ENOENT => error
  puts error.class
end
EOF
