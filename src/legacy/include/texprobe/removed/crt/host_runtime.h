/* nvcc's last pass over a file, for the host, takes cudaDeviceProp afresh from this header, and gets no -D.
 * The fields do no harm to a file that was compiled without them. */
#pragma GCC system_header

#define TP_LEGACY_LAST_PASS
#include "../../legacy/properties.h"

#include_next <crt/host_runtime.h>
