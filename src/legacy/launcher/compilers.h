/* What changes in a compiler's command line. Each function gets the arguments without the program's name,
 * gives the new ones, and adds a line to `changes` for each thing that it did. */
#ifndef TEXPROBE_LEGACY_COMPILERS_H
#define TEXPROBE_LEGACY_COMPILERS_H

#include "words.h"

/* Raises the architectures that this nvcc no longer has to `wanted`, or, if that is 0, to its oldest. */
Words raise_architectures(const char *nvcc, Words arguments, int wanted, Words *changes);

/* Takes -abi=no out of nvcc's -Xptxas. */
Words drop_abi_flag(Words arguments, Words *changes);

/* For gcc and clang: the header if CUDA's are in reach, and the library if the link has CUDA code. */
Words add_header_and_library(const char *include, const char *library, Words arguments, Words *changes);

#endif
