/* The toolkit's header, and the three results that CUDA 13's cuFFT never returns and no longer names. Old
 * code has them in the switch that turns a result into text. */
#pragma GCC system_header
#include_next <cufft.h>

#if CUFFT_VER_MAJOR >= 12 && !defined(TEXPROBE_REMOVED_CUFFT_H) && !defined(CUFFT_PARSE_ERROR)
#define TEXPROBE_REMOVED_CUFFT_H
#ifdef __cplusplus
static const cufftResult CUFFT_INCOMPLETE_PARAMETER_LIST = cufftResult(0xA);
static const cufftResult CUFFT_PARSE_ERROR = cufftResult(0xC);
static const cufftResult CUFFT_LICENSE_ERROR = cufftResult(0xF);
#else
enum { CUFFT_INCOMPLETE_PARAMETER_LIST = 0xA, CUFFT_PARSE_ERROR = 0xC, CUFFT_LICENSE_ERROR = 0xF };
#endif
#endif
