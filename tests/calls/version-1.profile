enx-profile 1
# Profiles that operators have stored look like this. Never change this file.
programs enforce
edges audit
jit no
exec /bin/true
exec /opt/my\x20app/helper
object libstdc++.so.6@0123abcd
edge libstdc++.so.6@0123abcd+0x2724a server@89abcdef+0x4580
