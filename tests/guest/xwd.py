"""Xvfb's frame buffer as a PNG file."""
import struct
import zlib


def _chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def to_png(xwd):
    header = struct.unpack_from(">25I", xwd)
    width, height, big_endian, bits, stride = (header[field] for field in (4, 5, 7, 11, 12))
    assert (big_endian, bits) == (0, 32), "the screen is not little-endian with 24-bit colour"
    start = header[0] + 12 * header[19]
    rows = bytearray()
    for top in range(start, start + height * stride, stride):
        row = bytearray(3 * width)
        for channel in range(3):
            row[channel::3] = xwd[top + 2 - channel:top + 4 * width:4]
        rows += b"\0" + row
    return (b"\x89PNG\r\n\x1a\n"
            + _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
            + _chunk(b"IDAT", zlib.compress(rows, 9)) + _chunk(b"IEND", b""))
