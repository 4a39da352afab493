/* clang 21 includes this header, which CUDA 13 no longer has, and uses nothing from it. This folder is
 * searched last, so the empty stand-in is read only where the toolkit has none. */
