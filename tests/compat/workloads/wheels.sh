#!/bin/bash
# Common wheels, as their makers have built them: arrays, keys, images, tables and remote calls.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

PATH=$runtimes/wheels/bin:$PATH
proven python3 -c 'import sys; exec(sys.stdin.read())' <<'EOF'
from concurrent.futures import ThreadPoolExecutor

import grpc, numpy, pyarrow, pyarrow.parquet
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from PIL import Image

numbers = numpy.arange(200 * 200.0).reshape(200, 200) % 251
numpy.save("numbers.npy", numbers @ numbers)
print(numpy.load("numbers.npy", mmap_mode="r").sum())

key = ec.generate_private_key(ec.SECP256R1())
key.public_key().verify(key.sign(b"text", ec.ECDSA(SHA256())), b"text", ec.ECDSA(SHA256()))
cipher = AESGCM(bytes(32))

for kind in "png", "jpg", "webp":
    Image.fromarray(numbers.astype("uint8")).save(f"image.{kind}")
    with Image.open(f"image.{kind}") as saved:
        print(kind, len(saved.tobytes()))

pyarrow.parquet.write_table(pyarrow.table({"n": numbers.ravel()}), "table", compression="zstd")
print(pyarrow.parquet.ParquetFile("table").read()["n"].to_numpy().sum())

def seal(request, context):
    with open(request, "rb") as file:
        return cipher.encrypt(bytes(12), file.read(4), None)

server = grpc.server(ThreadPoolExecutor(2))
methods = {"Seal": grpc.unary_unary_rpc_method_handler(seal)}
server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Files", methods)])
port = server.add_insecure_port("127.0.0.1:0")
server.start()
with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
    for name in b"table", b"image.png":
        print(channel.unary_unary("/Files/Seal")(name, wait_for_ready=True).hex())
server.stop(0).wait()
EOF
