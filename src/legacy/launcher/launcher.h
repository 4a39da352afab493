/* texprobe-legacy runs a build, and changes the command line of each compiler that the build starts.
 *
 * Old builds name their compilers by absolute paths, in CMake caches and in scripts, so no PATH or variable
 * reaches them all. Instead main.c has the dynamic loader put a small library into every process of the
 * build. In all but a compiler and CMake it does nothing. In a compiler, preload.c starts the same program
 * again with other arguments: architectures.c has the changes for nvcc, and host.c those for gcc and clang.
 * nvcc runs the host compiler to preprocess and to link, so that is also how CUDA files get the header and
 * the library.
 *
 * These variables are how the launcher tells the library what to do. */
#ifndef TEXPROBE_LEGACY_LAUNCHER_H
#define TEXPROBE_LEGACY_LAUNCHER_H

#define VARIABLE_INCLUDE "TEXPROBE_LEGACY_INCLUDE" /* the folder that holds texprobe/legacy.h */
#define VARIABLE_LIBRARY "TEXPROBE_LEGACY_LIBRARY" /* libtexprobe_legacy.a */
#define VARIABLE_ARCH "TEXPROBE_LEGACY_ARCH"       /* the number of --arch, if it was given */
/* A file that takes a line for each change. A compiler's own stderr would not do: configure scripts hide it,
 * and some take any text there for a failure. */
#define VARIABLE_JOURNAL "TEXPROBE_LEGACY_JOURNAL"

/* The line of a compiler that needed no change. */
#define JOURNAL_UNCHANGED "-"

#endif
