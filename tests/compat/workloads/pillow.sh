#!/bin/bash
# Pillow: plugins with vector code, which read and write images in threads.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

proven python3 -c 'import sys; exec(sys.stdin.read())' <<'EOF'
import hashlib
from concurrent.futures import ThreadPoolExecutor
from PIL import Image, ImageFilter

def round_trip(kind):
    image = Image.effect_mandelbrot((640, 480), (-2, -1, 1, 1), 20).convert("RGB")
    image.filter(ImageFilter.GaussianBlur(2)).resize((800, 600)).save(f"image.{kind}")
    with Image.open(f"image.{kind}") as saved:
        return kind, saved.size, hashlib.sha256(saved.tobytes()).hexdigest()

with ThreadPoolExecutor(2) as pool:
    print(*pool.map(round_trip, ["png", "jpg", "webp", "tiff"]), sep="\n")
EOF
