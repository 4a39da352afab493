/* What changes in a compiler's command line. Each function gets the arguments without the program's name,
 * gives the new ones, and adds a line to `changes` for each thing that it did. */
#ifndef TEXPROBE_LEGACY_COMPILERS_H
#define TEXPROBE_LEGACY_COMPILERS_H

#include "words.h"

/* 0 if nvcc cannot say. Those that cannot, before CUDA 11.1, have references and need nothing from us. */
int oldest_architecture(const char *nvcc);

/* Raises the architectures that this nvcc no longer has to `wanted`, or, if that is 0, to its oldest. Takes
 * -abi=no out of -Xptxas. */
Words change_for_nvcc(const char *nvcc, Words arguments, int wanted, Words *changes);

/* For gcc and clang: the header if CUDA's are in reach, and the library if the link has CUDA code. */
Words add_header_and_library(const char *include, const char *library, Words arguments, Words *changes);

#endif
