#!/bin/bash
# java: keytool makes a key pair, and signs a request from OpenSSL.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

keytool=(keytool -keystore keys.p12 -storepass password -alias test)
"${keytool[@]}" -genkeypair -keyalg EC -dname CN=localhost
make_certificate
openssl req -new -key key.pem -subj /CN=client | proven "${keytool[@]}" -gencert -rfc >signed.pem
openssl x509 -in signed.pem -noout -subject -issuer
