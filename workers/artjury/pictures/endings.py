"""The endings of picture files. They say what a file was meant to be; its content decides."""

ENDINGS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".jp2", ".j2k", ".jpx", ".jpf", ".jxl", ".gif", ".bmp"),
}
UNREAD_ENDINGS = {
    *(".pdf", ".psd", ".psb", ".svg", ".eps", ".ai", ".xcf", ".kra", ".procreate", ".clip"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".tga", ".exr", ".ppm"),
}
"""Pictures in formats that are not read."""
