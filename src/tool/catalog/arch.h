/* GPU architectures by name: "sm_90", and "sm_90a", which has instructions that no later GPU has. */
#ifndef TEXPROBE_CATALOG_ARCH_H
#define TEXPROBE_CATALOG_ARCH_H

#include "catalog/catalog.h"

/* The oldest GPU that any toolkit which texprobe reads compiles for. What it has, every GPU has. */
enum { OLDEST_ARCH = 50 };

/* 90 for "sm_90" or "sm_90a"; 0 if it is not an architecture's name. */
int arch_number(const char *arch);
/* Whether the name ends in a letter. */
bool arch_is_specific(const char *arch);
/* Orders by number, and the plain one first. */
void archs_sort(Strings *archs);

bool wrapper_is_available(const Wrapper *wrapper, const char *arch);
/* The wrapper itself, or the older one whose body that GPU runs. */
const Wrapper *wrapper_for_arch(const Wrapper *wrapper, int arch);
/* Sets min_arch and only_on to say `available`, which is some of `all`. Both are in order. */
void wrapper_set_archs(Wrapper *wrapper, Strings available, Strings all);

enum { OLDEST_PTX = 84 }; /* that of CUDA 12.4, which the PTX bindings ask for */

/* The first PTX from that one on which has the GPU: 86 for sm_100. */
int arch_ptx_version(const char *arch);

#endif
